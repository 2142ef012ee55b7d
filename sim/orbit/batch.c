#include "sim/orbit/batch.h"

ep_conic_batch *ep_conics_with_lanes(int lanes)
{
#ifdef __x86_64__
    if (lanes == 8 && __builtin_cpu_supports("avx512f")) {
        return ep_conics_by_avx512;
    }
    if (lanes == 4 && __builtin_cpu_supports("avx2")) {
        return ep_conics_by_avx2;
    }
#endif
    return lanes == 2 ? ep_conics_by_baseline : NULL;
}

void ep_conics_at(const ep_conic *const *conics, const double *seconds, ep_point *points, size_t count)
{
    int lanes = 8;
    while (ep_conics_with_lanes(lanes) == NULL) {
        lanes /= 2;
    }
    ep_conics_with_lanes(lanes)(conics, seconds, points, count);
}
