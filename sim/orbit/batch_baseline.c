#define EP_LANES 2
#include "sim/orbit/batch_lanes.h"

void ep_conics_by_baseline(const ep_conic *const *conics, const double *seconds, ep_point *points, size_t count)
{
    ep_solve_batch(conics, seconds, points, count);
}
