// The cheapest transfer of two burns between two circular orbits, by trying every point of a fine grid.
//
// It is the textbook's model: spheres of no size, and one Lambert arc between them.
#pragma once

#include "tests/support/test_world.h"

typedef struct brute_trip {
    const char *from, *to;
    double from_altitude, to_altitude;
    double inclination_deg; ///< Of the first orbit, whose node is on +X.
    bool is_plane_free;     ///< The first orbit is taken to be in whichever plane suits an escape.
} brute_trip;

/// Over two synodic periods from time 0, or one turn of a moon that is the target.
double brute_force_transfer(test_world *place, brute_trip trip);
