// Whose an entity is, and who may see it: past the walls of cabins, and within the range of sensors.
#pragma once

#include "sim/state/state.h"

bool ep_is_owned_by(const ep_entity *entity, const char *account);

/// Whether the account is on the entity's access list.
bool ep_is_granted(const ep_entity *entity, const char *account);

/// A character of this account, or of any if that is NULL, in one of the entity's pilot seats. NULL if there is none.
const ep_entity *ep_pilot_of(const ep_entity *entity, const char *account);

/// Whether one of the account's characters is within a few steps of a ball in `frame`.
bool ep_is_beside(const ep_state *state, const char *account, ep_frame *frame, ep_vec3 position, double radius);

/// Whether the account owns the entity, or owns a character in its pilot's seat.
bool ep_is_commanded_by(const ep_entity *entity, const char *account);

/// Whether the account may look into `frame`, as it always may outdoors. NULL may look into any. All that is in an open
/// cabin is shown, but outdoors each entity has still to be sensed.
bool ep_is_open_to(const ep_state *state, const char *account, ep_frame *frame);

/// Whether the account may know of the entity at all. Whatever tells a client of one asks this. A docked hull is on the
/// outside of its host. It is not for the middle of a tick.
bool ep_is_shown_to(const ep_state *state, const char *account, const ep_entity *entity);

/// Whether it may also know what the entity is going to do: its maneuvers, its hold and its target.
bool ep_are_plans_shown_to(const ep_state *state, const char *account, const ep_entity *entity);
