#define EP_LANES 2
#include "sim/contact/substeps.h"

void ep_substeps_by_baseline(ep_solver *solver, const ep_scene *scene, double seconds)
{
    take_substeps(solver, scene, seconds);
}
