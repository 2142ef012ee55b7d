// What a server asks about weapons, to pull a player's triggers and to meter them.
#pragma once

#include "epicycle/world.h"

typedef struct ep_triggered_weapon {
    ep_id entity; ///< That carries it.
    const char *name;
    bool is_seated;     ///< It is a turret of the character's seat.
    int64_t ready_tick; ///< The first at which it can fire.
} ep_triggered_weapon;

/// The weapon that an entity's trigger fires: its own with that index or, for a character in a seat that has turrets,
/// the turret with that index among those. False if there is none.
bool ep_weapon_on_trigger(const ep_world *world, ep_id entity, size_t trigger, ep_triggered_weapon *weapon);

/// Seconds that the shot would fly for if it hit nothing. It is 0 for a beam, or if there is no such weapon.
double ep_flight_time(const ep_world *world, const ep_weapon_fire *fire);

size_t ep_world_shots_in_flight(const ep_world *world);
