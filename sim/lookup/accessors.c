// What a world says of itself.
#include "sim/lookup/lookup.h"

const ep_world_def *ep_world_definition(const ep_world *world)
{
    return &world->definition;
}

int ep_world_tick_hz(const ep_world *world)
{
    return world->definition.tick_hz;
}

int64_t ep_world_tick(const ep_world *world)
{
    return world->state.tick;
}

double ep_world_time(const ep_world *world)
{
    return ep_instant_seconds(ep_now(&world->state), ep_world_tick_hz(world));
}

uint64_t ep_world_hash(ep_world *world)
{
    return ep_game_records_hash(&world->records, ep_state_hash(&world->state));
}
