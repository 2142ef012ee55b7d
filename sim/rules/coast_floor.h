// How low a ship can coast.
#pragma once

#include "sim/state/state.h"

/// The distance from a frame's centre below which a hull of this class has to be flown, or 0.
double ep_floor_for(const ep_class_def *class, const ep_frame *frame);
/// The same for an entity, whose flight assist may raise it.
double ep_coast_floor(const ep_entity *entity);
