// Aiming turrets. One turns at once, as a character's head does. Directions are unit vectors in the hull's axes.
#pragma once

#include "sim/state/state.h"

/// The way that a hull's weapon points at present.
ep_vec3 ep_aim_of(const ep_entity *hull, size_t weapon);

/// The rotation that takes a weapon from rest to an aim, with no roll.
ep_quat ep_turret_turn(const ep_weapon_model *weapon, ep_vec3 aim);

/// Turns a turret, and its part, as far toward `direction` as its arc allows.
void ep_aim_turret(ep_state *state, ep_entity *hull, size_t weapon, ep_vec3 direction);

/// Aims the turrets of a character's seat by its pitch and a yaw in the cabin. Without a yaw they keep their heading.
void ep_aim_from_seat(ep_state *state, const ep_entity *gunner, const double *yaw_deg);

/// Whoever is in the seat of a weapon that has one, or NULL.
const ep_entity *ep_gunner_of(const ep_entity *hull, size_t weapon);
