// What the probe plays. A step depends on nothing but its world and its number, so a run can resume at any of them.
#pragma once

#include "epicycle/world.h"

/// In the order in which tools/check-determinism packs them.
typedef enum source_world {
    SOL,
    FRAMES_IN_ANGER,
    BUSY_WORLD,
    SHAPES,
    AUTOPILOTS,
    SOURCE_COUNT,
} source_world;

typedef struct scenario {
    const char *name;
    source_world source;
    int variants; ///< It is played once with each.
    int steps;    ///< The checkpoint is taken half way.
    /// NULL to take the definition as it is.
    ep_world *(*create)(const ep_world_def *definition, int variant);
    void (*step)(ep_world *world, int variant, int step);
} scenario;

extern const scenario moon_scenario, anger_scenario, shapes_scenario, autopilot_scenario, extreme_scenario;

/// Ends the probe, so that builds cannot agree by all failing alike.
void insist(bool holds, const char *why);
