// The table behind a porkchop plot: a transfer's estimated cost by its departure and its flight time.
#pragma once

#include "sim/plan/itinerary.h"
#include "sim/plan/plan_schemas.h"

typedef struct ep_porkchop {
    ep_itinerary itinerary;
    int departures, flight_times;
    double shortest, longest;
} ep_porkchop;

bool ep_lay_out_porkchop(ep_world *world, const ep_porkchop_request *request, ep_porkchop *table, ep_error *error);

// The axes, each evenly spaced. A departure is a world time.
double ep_porkchop_departure(const ep_porkchop *table, int index);
double ep_porkchop_flight_time(const ep_porkchop *table, int index);

/// NaN if there is no such transfer. Adds the Lambert problems that it solved to `solves`.
double ep_porkchop_cell(const ep_porkchop *table, int departure, int flight_time, int *solves);
