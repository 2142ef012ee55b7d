// What is saved of an entity's weapons: when each is ready, what it has spent, and where a turret is aimed.
#pragma once

#include "sim/state/entity.h"

/// All zeros for one that has never been used.
static inline ep_weapon_state ep_weapon_state_of(const ep_entity *entity, size_t weapon)
{
    return weapon < entity->cold->weapons.count ? entity->cold->weapons.items[weapon] : (ep_weapon_state){0};
}

ep_weapon_state *ep_edit_weapon(ep_entity *entity, size_t weapon);

static inline const ep_weapon_model *ep_weapon_of(const ep_entity *entity, size_t weapon)
{
    return &ep_model_of(entity->class)->weapons[weapon];
}

/// For a class that has been retuned: drops what it no longer has, and sends its turrets back to rest.
void ep_refit_weapons(ep_entity *entity);
