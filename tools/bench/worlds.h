// What several rows put in their worlds.
#pragma once

#include "sim/base/hash.h"
#include "tools/bench/bench.h"

/// Something of this class on an orbit of any tilt and phase, between two altitudes.
ep_id bench_scatter(ep_world *world, ep_random *random, const char *class, const char *body, double lowest,
                    double highest);

/// A shuttle in low Earth orbit, thrusting and turning.
ep_id bench_launch(ep_world *world, ep_random *random);
