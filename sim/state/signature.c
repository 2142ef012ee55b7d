#include "sim/state/signature.h"

static double strength_of(const ep_entity *entity)
{
    double strength = ep_class_signature(entity->class);
    if (entity->interior != NULL) {
        EP_LIST_EACH (link, &ep_occupants_of(&entity->interior->frame)->hulls) {
            if (ep_hull_of(link)->motion == EP_MOTION_DOCKED) {
                strength = ep_max(strength, strength_of(ep_hull_of(link)));
            }
        }
    }
    return strength;
}

ep_signature ep_signature_of(const ep_entity *entity)
{
    return (ep_signature){.strength = strength_of(entity), .extent = ep_entity_extent(entity)};
}
