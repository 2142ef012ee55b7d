// Many conics at once, with the widest vectors that the processor has. Every width gives the bits of `ep_conic_at`.
#pragma once

#include "sim/orbit/conic.h"

#include <stddef.h>

/// Sets each of `points` to its conic's state, its `seconds` after the epoch.
typedef void ep_conic_batch(const ep_conic *const *conics, const double *seconds, ep_point *points, size_t count);

ep_conic_batch ep_conics_at;

/// The version with 2, 4 or 8 lanes, or NULL if this processor cannot run it.
ep_conic_batch *ep_conics_with_lanes(int lanes);

// The versions themselves, for the function above. The first is SSE2 or NEON.
ep_conic_batch ep_conics_by_baseline, ep_conics_by_avx2, ep_conics_by_avx512;
