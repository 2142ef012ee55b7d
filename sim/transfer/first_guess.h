// Turning a window's estimate into the variables of a trajectory, from which the search can go downhill.
#pragma once

#include "sim/transfer/estimate.h"
#include "sim/transfer/trajectory.h"

/// Sets the values for a form in which no level below the cruise is locked. False if it finds none that make sense.
bool ep_guess_trajectory(const ep_route *route, const ep_estimate *window, const ep_trajectory_form *form,
                         double *values);
