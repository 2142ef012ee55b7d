// Lambert's problem: the conic that joins two points in a given time.
#pragma once

#include "sim/orbit/conic.h"

typedef struct ep_transfer {
    ep_vec3 departure, arrival; ///< Velocities.
} ep_transfer;

/// Which of the conics that join two points is meant.
typedef struct ep_lambert_branch {
    ep_vec3 pole;    ///< Unit. The transfer turns anticlockwise about it.
    int revolutions; ///< Whole ones, on top of the angle between the points.
    bool is_right;   ///< With whole revolutions there are two ellipses or none: the left branch and the right.
} ep_lambert_branch;

/// Between opposite points, which leave the plane open, it takes the plane nearest to the pole's. False if the points
/// coincide, or if the time is too short for so many revolutions.
bool ep_solve_lambert_branch(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_lambert_branch branch,
                             ep_transfer *transfer);

/// The same for the transfer of less than one revolution.
bool ep_solve_lambert(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_vec3 pole, ep_transfer *transfer);

/// A trip from one moving point to another.
typedef struct ep_rendezvous {
    double gm;
    ep_point from, to; ///< The ship as it leaves, and its target as it arrives.
    double seconds;
    double floor;  ///< The transfer must stay above this radius.
    bool is_flyby; ///< Nothing is spent on arriving.
} ep_rendezvous;

typedef struct ep_cheapest_transfer {
    ep_transfer transfer;
    ep_lambert_branch branch;
    double delta_v; ///< Infinite if every transfer dips below the floor, or there is none.
    int solves;     ///< Of Lambert's problem, for whoever meters the work.
} ep_cheapest_transfer;

/// The transfer whose burns add up to least, of either sense and any number of revolutions. If the trip ends where it
/// began, that is a phasing orbit.
ep_cheapest_transfer ep_find_cheapest_transfer(const ep_rendezvous *trip);
