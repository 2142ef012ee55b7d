#include "sim/contact/solver.h"

#ifdef __x86_64__
#include <immintrin.h>

#define EP_LANES 4
#define EP_LANE_TARGET __attribute__((target("avx2")))
#define EP_LANE_SQRT _mm256_sqrt_pd
#define EP_LANE_MAX _mm256_max_pd
#include "sim/contact/substeps.h"

EP_LANE_TARGET void ep_substeps_by_avx2(ep_solver *solver, const ep_scene *scene, double seconds)
{
    take_substeps(solver, scene, seconds);
}
#endif
