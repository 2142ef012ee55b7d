#include "sim/orbit/batch.h"

#ifdef __x86_64__
#include <immintrin.h>

#define EP_LANES 4
#define EP_LANE_TARGET __attribute__((target("avx2")))
#define EP_LANE_SQRT _mm256_sqrt_pd
#include "sim/orbit/batch_lanes.h"

EP_LANE_TARGET void ep_conics_by_avx2(const ep_conic *const *conics, const double *seconds, ep_point *points,
                                      size_t count)
{
    ep_solve_batch(conics, seconds, points, count);
}
#endif
