// Two boxes, by separating axes and clipping.
#pragma once

#include "sim/contact/manifold.h"

ep_manifold ep_collide_boxes(const ep_figure *first, const ep_figure *second, double margin);
