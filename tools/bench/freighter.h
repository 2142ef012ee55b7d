// A world with the class "freighter", which `epicycle import` makes of tests/import/three_decks.glb.
#pragma once

#include "tools/bench/bench.h"

ep_world *bench_freighter_world(void);

/// The same with 60,000 more triangles, as a crumpled sheet that hangs over the upper deck.
ep_world *bench_cluttered_freighter_world(void);
