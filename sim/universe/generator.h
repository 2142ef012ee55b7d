// The planets and moons of a star that nobody authored.
#pragma once

#include "epicycle/definition.h"
#include "sim/universe/galaxy.h"

/// The system of `star`, in `arena`. It depends on nothing but the seed and the star.
ep_system_def ep_generate_system(uint64_t seed, const ep_star *star, ep_arena *arena);
