// What is within range of an account's sensors: of all that it owns, pilots or is given access to.
//
// This is half of `ep_is_shown_to`, which is what to ask. Each function here is only for a world that has sensors, and
// for between its ticks.
#pragma once

#include "sim/state/signature.h"
#include "sim/state/state.h"

/// Where each account's sensors are, worked out when first asked and kept until the world changes.
typedef struct ep_sensors ep_sensors;

ep_sensors *ep_sensors_create(const struct ep_world *world);

/// `sensors` may be NULL.
void ep_sensors_destroy(ep_sensors *sensors);

/// For when something may have moved, or changed hands, within a tick.
void ep_sensors_forget(ep_sensors *sensors);

/// What is aboard a hull is sensed just when the outermost hull is.
bool ep_senses(const ep_state *state, const char *account, const ep_entity *entity);

/// The same for something that is no longer an entity.
bool ep_senses_at(const ep_state *state, const char *account, ep_place place, ep_signature signature);

/// Nothing is sensed whose bounding sphere is farther than this from a place.
double ep_sensed_radius(const ep_state *state, const char *account, ep_place place);

/// Fills the empty `found` with at least all that coasts in a frame and is sensed, each once.
void ep_find_sensed_coasts(const ep_state *state, const char *account, ep_frame *frame, ep_entities *found);
