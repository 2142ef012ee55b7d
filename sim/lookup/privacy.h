// Whose an entity is, and who can see into a cabin.
#pragma once

#include "sim/state/state.h"

bool ep_is_owned_by(const ep_entity *entity, const char *account);

/// Whether the account is on the entity's access list.
bool ep_is_granted(const ep_entity *entity, const char *account);

/// A character of this account, or of any if that is NULL, in one of the entity's pilot seats. NULL if there is none.
const ep_entity *ep_pilot_of(const ep_entity *entity, const char *account);

/// Whether one of the account's characters is within a few steps of a ball in `frame`.
bool ep_is_beside(const ep_state *state, const char *account, ep_frame *frame, ep_vec3 position, double radius);

/// Whether what is in `frame` is shown to the account. Everything is, if that is NULL.
bool ep_is_open_to(const ep_state *state, const char *account, ep_frame *frame);

/// The same for one entity. A docked hull is on the outside of its host.
bool ep_is_shown_to(const ep_state *state, const char *account, const ep_entity *entity);
