// The journeys: from a pad to the Moon's ground by the planners, through every kind of frame, among every shape, and by
// autopilot.
#include <string.h>

#include "epicycle/plan.h"
#include "epicycle/query.h"
#include "sim/math/vector.h"
#include "tests/determinism/scenario.h"

#define SHIP "shuttle"

static void apply(ep_world *world, ep_command command)
{
    ep_error error;
    insist(ep_world_apply(world, &command, NULL, &error), error.message);
}

static void run_to(ep_world *world, double seconds)
{
    ep_world_advance(world, (int64_t)(seconds * ep_world_tick_hz(world)), SIZE_MAX);
}

static void run_for(ep_world *world, double seconds)
{
    run_to(world, ep_world_time(world) + seconds);
}

static ep_entity_info first_entity(ep_world *world, const char *frame)
{
    ep_error error;
    ep_entity_info info;
    insist(ep_world_get_entity(world, 1, frame, &info, &error), error.message);
    return info;
}

static void lift(ep_world *world, double thrust)
{
    apply(world, (ep_command){EP_ENTITY_CONTROL, .params.control = {SHIP, &(ep_vec3){0, thrust, 0}}});
}

static void climb(ep_world *world)
{
    apply(world, (ep_command){EP_ENTITY_SPAWN,
                              .params.spawn = {SHIP, "shuttle", {.surface = &(ep_surface_def){"Earth", "Cape"}}}});
    apply(world, (ep_command){EP_ENTITY_CONTROL, .params.control = {SHIP, .hold = EP_HOLD_SURFACE_UP}});
    lift(world, 1);
    for (int second = 0; second < 1000 && first_entity(world, "Earth").orbit.apoapsis < 6971000; second++) {
        run_for(world, 1);
    }
    lift(world, 0);
}

/// Flies a plan's burn with the engine.
static void fly(ep_world *world, ep_plan_request request)
{
    ep_error error;
    ep_plan plan;
    request.entity = SHIP;
    insist(ep_world_plan(world, &request, &plan, &error), error.message);
    const ep_planned_burn *burn = &plan.burns[0];
    apply(world,
          (ep_command){EP_MANEUVER_ADD, .params.maneuver_add = {SHIP, {.time = &burn->time}, {&burn->delta_v}, true}});
    run_to(world, burn->time);
    while (ep_world_get_maneuver(world, 1, 0, &(ep_maneuver_info){0})) {
        run_for(world, 1);
    }
}

static void come_down(ep_world *world)
{
    apply(world, (ep_command){EP_ENTITY_CONTROL, .params.control = {SHIP, .assist = &(bool){true}}});
    for (int second = 0; second < 2000 && first_entity(world, NULL).motion != EP_MOTION_LANDED; second++) {
        ep_error error;
        ep_ground ground;
        ep_vec3 position = first_entity(world, "Moon/fixed").pose.position;
        ep_vec3 up = ep_unit(position);
        insist(ep_world_get_ground(world, "Moon", &up, &ground, 1, &error), error.message);
        double altitude = ep_length(position) - ground.radius;
        lift(world, altitude < 28000 ? -ep_min(0.02 + (altitude - ground.height) / 1000, 1) : 0);
        run_for(world, 1);
    }
    insist(first_entity(world, NULL).motion == EP_MOTION_LANDED, "the shuttle did not land on the Moon");
}

static void fly_to_the_moon(ep_world *world, int variant, int step)
{
    (void)variant;
    double altitude = 6e4;
    double later = ep_world_time(world) + 1e4;
    double soon = ep_world_time(world) + 600;
    const ep_plan_request plans[] = {
        {EP_PLAN_CIRCULARIZE, .trigger = &(ep_trigger){EP_AT_APOAPSIS}},
        {EP_PLAN_CIRCULARIZE, .trigger = &(ep_trigger){EP_AT_APOAPSIS}},
        {EP_PLAN_INTERCEPT, .target = "Moon", .altitude = &altitude, .flight_time = 3e5},
        {EP_PLAN_INTERCEPT, .trigger = &(ep_trigger){.time = &later}, "Moon", &altitude, .flight_time = 2.9e5},
        {EP_PLAN_CIRCULARIZE, .body = "Moon"},
        {EP_PLAN_MATCH_VELOCITY, .trigger = &(ep_trigger){.time = &soon}, "Moon"},
    };
    if (step == 0) {
        climb(world);
    } else if ((size_t)step <= sizeof plans / sizeof plans[0]) {
        fly(world, plans[step - 1]);
    } else {
        come_down(world);
    }
}

const scenario moon_scenario = {"earth_to_moon", SOL, 1, 8, NULL, fly_to_the_moon};

/// At the checkpoint, Ada is walking across a cabin that is turning under thrust.
static void go_through_frames(ep_world *world, int variant, int step)
{
    static const double TIMES[] = {10, 30, 250, 880, 905, 915, 925, 940, 2000, 3 * 86400};
    (void)variant;
    run_to(world, TIMES[step]);
    insist(step < 9 || strcmp(first_entity(world, NULL).frame, "s:SOL") == 0, "the ship did not escape");
}

const scenario anger_scenario = {"frames_in_anger", FRAMES_IN_ANGER, 1, 10, NULL, go_through_frames};

static void go_among_shapes(ep_world *world, int variant, int step)
{
    (void)variant;
    run_to(world, 2 * (step + 1));
    ep_entity_info mill = first_entity(world, NULL);
    insist(step < 5 || (mill.part_count == 1 && mill.parts[0].phase == EP_PART_AT_STOP), "the lift did not arrive");
}

const scenario shapes_scenario = {"shapes", SHAPES, 1, 6, NULL, go_among_shapes};

static void let_autopilots_fly(ep_world *world, int variant, int step)
{
    static const double ENDS[] = {30, 100, 1500, 3000, 4500, 9000, 20000, 60000};
    (void)variant;
    run_to(world, ENDS[step]);
    for (ep_id id = ep_world_next_entity(world, 0); step == 7 && id != 0; id = ep_world_next_entity(world, id)) {
        ep_entity_info info;
        insist(ep_world_get_entity(world, id, NULL, &info, &(ep_error){0}) && info.autopilot.mode == EP_AUTOPILOT_UNSET,
               "an autopilot is still flying");
        insist(strcmp(info.name, "ferry") != 0 || info.motion == EP_MOTION_DOCKED, "the ferry did not dock");
    }
}

const scenario autopilot_scenario = {"autopilot", AUTOPILOTS, 1, 8, NULL, let_autopilots_fly};
