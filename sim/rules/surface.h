// Which surface frame to use. Things that could touch share one: their oldest landed hull's, or else their oldest's.
#pragma once

#include "sim/state/state.h"

/// The surface frame that already serves a point of the body's fixed frame, or else a new one right beneath it.
ep_frame *ep_surface_beneath(const ep_state *state, ep_body *body, ep_vec3 position);

/// After an entity has moved on the ground: the frame to which `group`, which starts empty, must now go, or NULL. That
/// is either a neighbour's, or a new one because the group has come too far from the origin of its own.
ep_frame *ep_regroup(ep_state *state, ep_entity *entity, ep_entities *group);
