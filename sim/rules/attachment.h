// Being held: docked at a port, seated, or carried. Whatever is caught is drawn in to its place, and never jumps.
#pragma once

#include "sim/state/state.h"

/// Whether the entity is held, and not yet still in its place.
bool ep_is_berthing(const ep_entity *entity);

/// Draws it in through the tick that is just ending.
void ep_draw_in(ep_state *state, ep_entity *entity);

/// A port's pose on a hull that is at `pose`.
ep_pose ep_port_pose(const ep_port_def *port, ep_pose pose);

/// Where a hull is, in its host's frame, when the two ports meet.
ep_pose ep_docked_pose(const ep_port_def *own, const ep_port_def *hosts);

/// The entity in `host` that has this motion and this seat or port, or NULL.
ep_entity *ep_holder_of(const ep_entity *host, ep_motion motion, size_t berth);

/// Whether the hull is docked by this port, or another is docked to it there.
bool ep_is_port_taken(const ep_entity *hull, size_t port);
