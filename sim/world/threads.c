#include "sim/world/threads.h"

#include "sim/rules/scene_builder.h"
#include "sim/world/internal.h"

void ep_world_use_threads(ep_world *world, ep_thread_pool pool)
{
    ep_workspace_of(&world->state)->pool = pool;
}
