// Seeded commands and definitions, drawn from the same tables that check them, so that a new field is drawn too.
//
// It needs only the simulation, and draws the same on every machine.
#pragma once

#include "epicycle/world.h"
#include "sim/base/hash.h"
#include "sim/base/memory.h"

typedef struct schema_fuzzer {
    ep_random random;
    double wildness; ///< The share of numbers that are drawn from the ends of their range and the middle of nowhere.
    ep_arena arena;  ///< Holds all that is drawn. Its owner frees it.
    ep_world *world; ///< Commands name what is in it.
} schema_fuzzer;

/// Those that move things are the likeliest.
ep_method any_method(schema_fuzzer *source);

/// Draws commands of one kind until the world accepts one, or it has tried enough. Says whether one was accepted.
bool wreak(schema_fuzzer *source, ep_method method);

/// A world at any tick rate, in which each number of the definition's systems and classes has had the given chance of
/// being drawn anew.
ep_world *open_twisted(schema_fuzzer *source, const ep_world_def *definition, double chance);
