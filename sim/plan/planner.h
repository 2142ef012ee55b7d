// What the planners share: where a plan starts, where its target is, and how its burns are written down.
#pragma once

#include "sim/plan/forecast.h"

typedef struct ep_planner {
    ep_world *world;
    const ep_state *state;
    const ep_plan_request *request;
    const ep_entity *ship;
    ep_course course; ///< Where the queued burns leave the ship.
    ep_instant start; ///< No burn comes before this.
    ep_instant limit; ///< The ship leaves `course` here, or never.
    ep_target target;
    int work;
    ep_plan *plan;
    ep_error *error;
} ep_planner;

/// The instant as a plan will state it, in seconds, and as the world will then read it back.
ep_instant ep_stated_instant(const ep_planner *planner, ep_instant at);

static inline ep_point ep_planner_point(const ep_planner *planner, ep_instant at)
{
    return ep_course_at(&planner->course, ep_state_clock(planner->state), at);
}

/// Where the target will be at an instant, in the frame of the plan.
bool ep_target_point(ep_planner *planner, ep_instant at, ep_point *point);

/// Appends a burn. The first must come while the ship is still on its course.
bool ep_plan_burn(ep_planner *planner, ep_instant at, ep_vec3 delta_v);

/// When the request's trigger, or else `fallback`, next comes true on the course.
bool ep_planner_trigger(ep_planner *planner, ep_trigger fallback, ep_instant *at);

double ep_seconds_until(const ep_planner *planner, ep_instant at);

// The planners themselves.
bool ep_plan_circularize(ep_planner *planner);
bool ep_plan_plane_change(ep_planner *planner);
bool ep_plan_match_velocity(ep_planner *planner);
bool ep_plan_hohmann(ep_planner *planner);
bool ep_plan_intercept(ep_planner *planner);
