// Lending threads to a world. No outcome depends on whether it has any, or how many.
#pragma once

#include "epicycle/world.h"
#include "sim/base/thread_pool.h"

/// The world uses them only while it is being advanced, and keeps them until it is given others, or a zeroed pool.
void ep_world_use_threads(ep_world *world, ep_thread_pool pool);
