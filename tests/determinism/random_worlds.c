// The busy world under seeded commands of every kind. Every other variant has extreme values, bodies and classes.
#include "tests/determinism/scenario.h"
#include "tests/support/random_from_schema.h"

static ep_world *create(const ep_world_def *definition, int variant)
{
    schema_fuzzer source = {{(uint64_t)variant}, 0.7};
    ep_world *world = open_twisted(&source, definition, variant % 2 * 0.04);
    ep_arena_free(&source.arena);
    return world;
}

static void step(ep_world *world, int variant, int number)
{
    schema_fuzzer source = {{ep_hash_mix((uint64_t)variant, (uint64_t)number)}, variant % 2 * 0.7, .world = world};
    int accepted = 0;
    for (int i = 0; i < 12; i++) {
        accepted += wreak(&source, any_method(&source));
        ep_world_advance(world, ep_world_tick(world) + 4, SIZE_MAX);
    }
    insist(accepted > 0, "no random command was accepted");
    ep_arena_free(&source.arena);
}

const scenario extreme_scenario = {"random", BUSY_WORLD, 16, 8, create, step};
