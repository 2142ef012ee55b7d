#include "sim/rules/volume.h"

ep_frame *ep_volume_below(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    ep_frame *volume = NULL;
    ep_id oldest = UINT64_MAX;
    EP_LIST_EACH (link, &ep_occupants_of(frame)->hulls) {
        const ep_entity *hull = ep_hull_of(link);
        bool is_near =
            hull->id < oldest && ep_distance(position, hull->course.point.position) <= ep_entity_extent(hull);
        ep_frame *found = is_near ? ep_volume_of(state, hull, frame, position) : NULL;
        if (found != NULL) {
            volume = found;
            oldest = hull->id;
        }
    }
    return volume;
}

ep_frame *ep_volume_of(const ep_state *state, const ep_entity *hull, ep_frame *frame, ep_vec3 position)
{
    if (hull->interior == NULL || hull->is_destroyed) {
        return NULL;
    }
    ep_frame *interior = &hull->interior->frame;
    position = ep_reframe_position(position, frame, interior, ep_now(state));
    ep_frame *deeper = ep_volume_below(state, interior, position);
    return deeper != NULL ? deeper : ep_model_holds(ep_model_of(hull->class), position, 0) ? interior : NULL;
}

bool ep_stands_outside(const ep_entity *hull)
{
    const ep_entity *host = ep_host_of(hull->course.frame);
    return hull->motion == EP_MOTION_LANDED && host != NULL && ep_is_structure(host) &&
           (ep_is_structure(hull) || !ep_model_holds(ep_model_of(host->class), hull->course.point.position, 0));
}
