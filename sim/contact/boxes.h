// Two boxes, by separating axes and clipping.
#pragma once

#include "sim/contact/manifold.h"

void ep_collide_boxes(ep_manifold *manifold, const ep_placed_shape *first, const ep_placed_shape *second,
                      double margin);
