// Planning a transfer, in steps between which the world may go on.
//
// The search offers its trajectories, the cheapest first. Each is flown by the world's own rules, and the first that
// arrives becomes the plan. It is for the course that the ship had when it was asked for.
#pragma once

#include "sim/plan/itinerary.h"
#include "sim/transfer/search.h"

/// A trajectory that is being flown.
typedef struct ep_trial_flight {
    ep_trajectory trajectory;
    int impulse, frame; ///< The next burn, and the index of the frame that the ship is in.
    ep_instant epoch;   ///< With `point`, its course.
    ep_point point;
    ep_instant reached;
} ep_trial_flight;

/// It holds no memory of its own.
typedef struct ep_transfer_planner {
    ep_itinerary itinerary;
    ep_transfer_search search;
    bool is_flying;
    ep_trial_flight flight;
    ep_error obstacle;      ///< Why the last trajectory would not do.
    double obstacle_period; ///< If that was a body, how long it takes to go round.
    int restarts, looks;
    uint64_t solves; ///< All its work so far, in Lambert problems. It is the same on any machine.
    ep_plan plan;
} ep_transfer_planner;

typedef enum ep_planning_status {
    EP_PLANNING_GOING_ON,
    EP_PLANNING_DONE,
    EP_PLANNING_FAILED,
} ep_planning_status;

bool ep_begin_transfer(ep_world *world, const ep_plan_request *request, ep_transfer_planner *planner, ep_error *error);

/// Does a fraction of a millisecond more. The world's definition must be the one with which it began.
ep_planning_status ep_continue_transfer(ep_world *world, ep_transfer_planner *planner, ep_error *error);
