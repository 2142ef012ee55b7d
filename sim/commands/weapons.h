// What the command that fires a weapon shares with whoever judges a beam in its place.
#pragma once

#include "sim/lookup/lookup.h"
#include "sim/rules/sweep.h"

/// A weapon that is about to fire. Both vectors are in its entity's axes.
typedef struct ep_muzzle {
    ep_entity *entity;
    size_t weapon;
    ep_vec3 position, direction;
} ep_muzzle;

/// Refuses a weapon that is not ready, has run out, or cannot point that way.
bool ep_find_muzzle(ep_world *world, const ep_weapon_fire *fire, ep_muzzle *muzzle, ep_error *error);

/// A beam passes through its shooter, and all that is aboard that.
static inline ep_sweep_rules ep_beam_rules(const ep_muzzle *muzzle)
{
    return (ep_sweep_rules){.ignored = muzzle->entity->id, .spares_crew = true};
}
