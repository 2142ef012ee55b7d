#include "sim/state/weapons.h"

ep_weapon_state *ep_edit_weapon(ep_entity *entity, size_t weapon)
{
    assert(weapon < entity->class->weapon_count);
    ep_entity_cold *cold = ep_edit_cold(entity);
    while (cold->weapons.count <= weapon) {
        EP_PUSH(&cold->weapons, (ep_weapon_state){0});
    }
    return &cold->weapons.items[weapon];
}

void ep_refit_weapons(ep_entity *entity)
{
    ep_entity_cold *cold = ep_edit_cold(entity);
    if (cold->weapons.count > entity->class->weapon_count) {
        cold->weapons.count = entity->class->weapon_count;
    }
    for (size_t i = 0; i < cold->weapons.count; i++) {
        ep_weapon_state *weapon = &cold->weapons.items[i];
        weapon->aim = EP_ZERO;
        if (weapon->spent > entity->class->weapons[i].ammunition) {
            weapon->spent = entity->class->weapons[i].ammunition;
        }
    }
    EP_EACH (part, &cold->parts) {
        if (part->phase == EP_PART_AIMED) {
            *part = (ep_part_state){.part = part->part, .phase = EP_PART_AT_STOP};
        }
    }
}
