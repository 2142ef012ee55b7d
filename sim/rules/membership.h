// The one resolver of which frame an entity is in. Changing the frame that describes an entity never moves it.
#pragma once

#include "sim/state/state.h"

/// Metres over the ground below which a prop or a character joins a surface frame.
#define EP_NEAR_GROUND 40.0

/// One step toward where a loose prop or character at a point of `frame` belongs: the deepest volume around it, else
/// the surface frame beneath it, else its sphere. `hull` is one from another frame that may hold it, or NULL.
ep_frame *ep_home_of_thing(const ep_state *state, ep_frame *frame, ep_point point, const ep_entity *hull);

/// Moves an entity to the frame where it belongs at the present tick, with all that follows from a change: the
/// events, and the maneuvers that waited for it.
void ep_resolve(ep_state *state, ep_entity *entity);

/// The same for one that has just been spawned, with no event of its own.
void ep_resolve_newcomer(ep_state *state, ep_entity *entity);

/// Takes an entity aboard a host, as a touchdown, a docking or a character's hands ask. It is then at rest there.
void ep_take_aboard(ep_state *state, ep_entity *entity, ep_motion motion, const ep_entity *host);

/// Lets go of an entity that is held or landed, and resolves it.
void ep_let_go(ep_state *state, ep_entity *entity);

/// Releases all that an entity holds, each with the velocity that it had, and frees the entity.
void ep_retire(ep_state *state, ep_entity *entity);

/// Whether `guest`, with all that it holds, can go aboard `host` with no cycle and within the limit on nesting.
/// A NULL guest is a new hull.
bool ep_can_board(const ep_entity *guest, const ep_entity *host);
