// Sampling the terrain beneath all that is awake in a surface frame at once, which threads can share.
#pragma once

#include "sim/rules/scene_builder.h"

/// Readies the ground for the next step of the builder's workspace. It changes no outcome. It uses the workspace's
/// threads if it `may_share`, which it may not while they are at other work.
void ep_sample_ground(const ep_scene_builder *builder, bool may_share);
