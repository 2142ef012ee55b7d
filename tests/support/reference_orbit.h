// Two-body motion in 256 bits, by a method that shares nothing with the product's.
#pragma once

#include "sim/orbit/conic.h"

/// The state `seconds` after `start`, correct to the last bit of a double.
ep_point reference_orbit(double gm, ep_point start, double seconds);
