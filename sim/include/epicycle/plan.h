// Questions about a ship's future, none of which change the world. Each does a bounded amount of work.
//
// A prediction runs the world's own rules on a copy of the ship, so a coasting ship arrives exactly where it says.
// It takes the engines to be off from now on, and a finite burn to be an impulse.
#pragma once

#include "epicycle/world.h"

typedef enum ep_segment_end {
    EP_END_BURN,
    EP_END_FRAME_CHANGE,
    EP_END_DESCENT,  ///< It meets the air, the highest ground or the star, and stops coasting.
    EP_END_DURATION, ///< The time that was asked for is up.
    EP_END_SETTLED,  ///< Nothing is left to happen within one more orbit.
    EP_END_LIMIT,    ///< The query's work or segments ran out.
    EP_END_COUNT,
} ep_segment_end;

/// A stretch of one conic in one frame.
typedef struct ep_segment {
    char frame[EP_FRAME_ID_SIZE];
    double start_time, end_time;
    ep_vec3 position, velocity;
    ep_vec3 end_position, end_velocity; ///< Before any burn.
    bool has_orbit;
    ep_orbit orbit;
    ep_segment_end end;
    ep_id maneuver; ///< The burn that ends it.
} ep_segment;

typedef struct ep_path {
    size_t count;
    ep_segment segments[EP_MAX_PATH_SEGMENTS];
} ep_path;

/// The path through the queued burns and future spheres, for `duration` seconds or, if that is 0, until it settles.
EP_API bool ep_world_get_path(ep_world *world, const char *entity, double duration, ep_path *path, ep_error *error);

typedef struct ep_approach {
    double time, distance, speed;
    double searched_until; ///< Earlier than was asked for if a path ended or the work ran out.
    bool is_complete;      ///< False if the work ran out, so that a closer approach may come later.
} ep_approach;

/// The nearest that an entity comes to `target`, an entity or a body, over the span that `ep_world_get_path` covers.
EP_API bool ep_world_get_approach(ep_world *world, const char *entity, const char *target, double duration,
                                  ep_approach *approach, ep_error *error);

typedef enum ep_plan_kind {
    EP_PLAN_CIRCULARIZE,
    EP_PLAN_HOHMANN,
    EP_PLAN_PLANE_CHANGE,
    EP_PLAN_INTERCEPT,
    EP_PLAN_MATCH_VELOCITY,
    EP_PLAN_TRANSFER,
    EP_PLAN_KIND_COUNT,
} ep_plan_kind;

/// A plan starts where the ship's queued burns leave it. docs/methods.md says which members each kind takes.
typedef struct ep_plan_request {
    ep_plan_kind kind;
    const char *entity;
    const char *body; ///< Start once the ship is in this body's sphere.
    double after;     ///< Start no earlier than this time.
    const ep_trigger *trigger;
    const char *target;
    const double *altitude, *radius, *inclination_deg;
    double flight_time;
    double before;   ///< A transfer starts no later than this time, unless it is 0.
    double standoff; ///< Metres short of a target entity at which to stop.
} ep_plan_request;

/// An impulse by time, in the axes of the frame that the ship will then be in.
typedef struct ep_planned_burn {
    double time;
    ep_vec3 delta_v;
} ep_planned_burn;

typedef enum ep_warning_kind {
    EP_WARNING_DESCENT,   ///< The ship meets the air or the highest ground.
    EP_WARNING_SPHERE,    ///< It passes into a sphere that the plan is not about.
    EP_WARNING_HULL,      ///< It comes within reach of its target's hull.
    EP_WARNING_UNCHECKED, ///< The query's work ran out before the plan had been flown to its end.
    EP_WARNING_KIND_COUNT,
} ep_warning_kind;

/// Something that a pilot should know before flying a plan.
typedef struct ep_plan_warning {
    ep_warning_kind kind;
    double time;
    char message[2 * EP_MAX_NAME_BYTES];
} ep_plan_warning;

typedef struct ep_plan {
    ep_planned_burn burns[EP_MAX_PLAN_BURNS];
    size_t burn_count;
    double delta_v;      ///< In all.
    double arrival_time; ///< Of the last burn, or of the periapsis at a target body.
    double miss;         ///< From the target entity, or from the altitude over the target body. Otherwise NaN.
    ep_plan_warning warnings[EP_WARNING_KIND_COUNT]; ///< The first of each kind.
    size_t warning_count;
} ep_plan;

EP_API bool ep_world_plan(ep_world *world, const ep_plan_request *request, ep_plan *plan, ep_error *error);
