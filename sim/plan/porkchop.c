#include "sim/plan/porkchop.h"

#include "sim/base/error.h"
#include "sim/transfer/estimate.h"

enum {
    DEFAULT_SIDE = 40
};

bool ep_lay_out_porkchop(ep_world *world, const ep_porkchop_request *request, ep_porkchop *table, ep_error *error)
{
    ep_plan_request transfer = request->transfer;
    transfer.kind = EP_PLAN_TRANSFER;
    if (!ep_lay_out_transfer(world, &transfer, &table->itinerary, error)) {
        return false;
    }
    ep_route_scales scales = ep_scales_of(&table->itinerary.route);
    double least = request->min_flight_time;
    double most = request->max_flight_time;
    table->departures = request->departures > 0 ? request->departures : DEFAULT_SIDE;
    table->flight_times = request->flight_times > 0 ? request->flight_times : DEFAULT_SIDE;
    table->longest = most > 0 ? most : ep_max(scales.longest, 2 * least);
    table->shortest = least > 0 ? least : ep_min(scales.shortest, table->longest / 2);
    return table->shortest <= table->longest ||
           EP_INVALID(error, "max_flight_time", "it is less than \"min_flight_time\"");
}

static double spaced(double first, double last, int index, int count)
{
    return first + (last - first) * index / ep_max(count - 1, 1);
}

static double route_departure(const ep_porkchop *table, int index)
{
    return spaced(table->itinerary.route.earliest, table->itinerary.route.latest, index, table->departures);
}

double ep_porkchop_departure(const ep_porkchop *table, int index)
{
    return ep_world_time_of(&table->itinerary, route_departure(table, index));
}

double ep_porkchop_flight_time(const ep_porkchop *table, int index)
{
    return spaced(table->shortest, table->longest, index, table->flight_times);
}

double ep_porkchop_cell(const ep_porkchop *table, int departure, int flight_time, int *solves)
{
    ep_estimate estimate = ep_estimate_transfer(&table->itinerary.route, route_departure(table, departure),
                                                ep_porkchop_flight_time(table, flight_time), solves);
    return isfinite(estimate.delta_v) ? table->itinerary.opening.delta_v + estimate.delta_v : NAN;
}
