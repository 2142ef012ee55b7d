// What is solid of a hull to something that meets it in open space.
#pragma once

#include "sim/rules/scene_builder.h"

/// The pieces of a hull at rest, and of all that is fixed to it, that overlap the bounds. They last until the builder
/// is freed.
const ep_pieces *ep_hull_pieces(ep_scene_builder *builder, const ep_entity *hull, ep_bounds bounds);
