// REBOUND, behind the two things that the rows ask of it.
#pragma once

#include "sim/orbit/conic.h"

/// Its Kepler solver, for each point.
void rebound_propagate(double gm, const ep_point *from, const double *seconds, ep_point *to, size_t count);

/// A planet, and massless particles around it.
typedef struct rebound_fleet rebound_fleet;

rebound_fleet *rebound_fleet_create(double gm, const ep_point *points, size_t count, double step_seconds);
/// Whole steps of WHFast.
void rebound_fleet_step(rebound_fleet *fleet, int steps);
ep_point rebound_fleet_point(const rebound_fleet *fleet, size_t index);
void rebound_fleet_destroy(rebound_fleet *fleet);
