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

/// Checks a request, empties the plan, and finds where it starts.
bool ep_start_plan(ep_world *world, const ep_plan_request *request, ep_plan *plan, ep_planner *planner,
                   ep_error *error);

/// The instant as a plan will state it, in seconds, and as the world will then read it back.
ep_instant ep_stated_instant(const ep_planner *planner, ep_instant at);

static inline ep_point ep_planner_point(const ep_planner *planner, ep_instant at)
{
    return ep_course_at(&planner->course, ep_state_clock(planner->state), at);
}

/// Where the target will be at an instant, in the frame of the plan.
bool ep_target_point(ep_planner *planner, ep_instant at, ep_point *point);

/// Appends a burn, unless it is past the limits of time or speed.
bool ep_add_burn(ep_plan *plan, ep_instant at, int tick_hz, ep_vec3 delta_v, ep_error *error);

/// The velocity of the circular orbit through `position` in the conic's plane.
ep_vec3 ep_circular_velocity(const ep_conic *conic, ep_vec3 position);

/// Appends a burn. The first must come while the ship is still on its course.
bool ep_plan_burn(ep_planner *planner, ep_instant at, ep_vec3 delta_v);

/// When the request's trigger, or else `fallback`, next comes true on the course.
bool ep_planner_trigger(ep_planner *planner, ep_trigger fallback, ep_instant *at);

double ep_seconds_until(const ep_planner *planner, ep_instant at);

/// What a burn makes of a course.
ep_course ep_course_after(const ep_planner *planner, const ep_course *course, ep_planned_burn burn);

/// Appends the burn that takes the target's velocity, and sets the miss. It comes at `at` on `course`, or if the ship
/// is within the request's standoff by then, when it came within that after `from`.
bool ep_stop_at_target(ep_planner *planner, const ep_course *course, ep_instant from, ep_instant at);

/// Warns if the ship is within reach of a hull that the asker can see, since the least bump would spoil the plan.
void ep_warn_of_neighbour(ep_planner *planner);

/// Refuses a finished plan that the ship would not live to start, and adds its warnings.
bool ep_review_plan(ep_planner *planner);

/// Counts Lambert problems among the work that the world has been made to do.
static inline void ep_count_solves(ep_world *world, uint64_t solves)
{
    enum {
        VISITS_A_SOLVE = 15
    };
    world->universe.visits += VISITS_A_SOLVE * solves;
}

// The planners themselves.
bool ep_plan_circularize(ep_planner *planner);
bool ep_plan_plane_change(ep_planner *planner);
bool ep_plan_match_velocity(ep_planner *planner);
bool ep_plan_hohmann(ep_planner *planner);
bool ep_plan_intercept(ep_planner *planner);
