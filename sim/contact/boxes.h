// Two boxes, by separating axes and clipping.
#pragma once

#include "sim/contact/manifold.h"

void ep_collide_boxes(ep_manifold *manifold, const ep_figure *first, const ep_figure *second, double margin);
