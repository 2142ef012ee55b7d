// Lambert's problem: the conic that joins two points in a given time.
#pragma once

#include "sim/orbit/conic.h"

typedef struct ep_transfer {
    ep_vec3 departure, arrival; ///< Velocities.
} ep_transfer;

/// The transfer of less than one revolution that turns anticlockwise about the unit vector `pole`. Between opposite
/// points, which leave the plane open, it takes the plane nearest to the pole's. False if the points coincide.
bool ep_solve_lambert(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_vec3 pole, ep_transfer *transfer);
