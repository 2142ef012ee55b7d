// Laying out a transfer's route through the spheres of a system, from where a plan starts to its target.
#pragma once

#include "sim/plan/planner.h"
#include "sim/transfer/route.h"

/// It points only to a class, so it outlasts ticks, the ship, and the frames of a generated system.
typedef struct ep_itinerary {
    ep_route route;
    ep_instant origin; ///< The route's time 0.
    const ep_class_def *class;
    char frames[2 * EP_MAX_BODY_DEPTH + 1][EP_FRAME_ID_SIZE]; ///< In the order in which the ship passes through them.
    ep_instant epoch;                                         ///< With `point`, the ship's course in the first frame.
    ep_point point;
    ep_instant since;  ///< From when it is on that course.
    bool has_deadline; ///< The route's `latest` is no mere default.
    ep_plan opening;   ///< The burn that parks the ship, if its own path does not last long enough to wait on.
} ep_itinerary;

/// Checks a request for a transfer, and lays it out.
bool ep_lay_out_transfer(ep_world *world, const ep_plan_request *request, ep_itinerary *itinerary, ep_error *error);

/// The world time of one of the route's, and back.
double ep_world_time_of(const ep_itinerary *itinerary, double route_time);
double ep_route_time_of(const ep_itinerary *itinerary, double world_time);
