#include "sim/rules/flight.h"

#include "sim/rules/engine.h"
#include "sim/rules/landing.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/trigger.h"

/// One tick of one hull.
typedef struct flight {
    ep_state *state;
    ep_entity *entity;
    const ep_body *body;  ///< NULL between the stars.
    ep_vec3 acceleration; ///< Of the engines, in the hull's axes.
    bool is_watching;     ///< For the first maneuver's trigger, which may fire once in a tick.
} flight;

static ep_vec3 kicked(const flight *trip, ep_point point, ep_instant at, double seconds)
{
    ep_vec3 total = trip->body != NULL ? ep_body_gravity(trip->body, point.position) : EP_ZERO;
    if (!ep_is_zero(trip->acceleration)) {
        total = ep_add(total, ep_rotate(ep_pose_at(trip->state, trip->entity, at).orientation, trip->acceleration));
    }
    return ep_add_scaled(point.velocity, total, seconds);
}

/// The exact solution of quadratic drag by itself, which unlike a kick stays stable in any air at any speed.
static ep_vec3 dragged(const flight *trip, ep_point point, double seconds)
{
    double density = trip->body != NULL ? ep_body_air(trip->body, ep_length(point.position)) : 0;
    if (density == 0) {
        return point.velocity;
    }
    ep_vec3 wind = ep_body_wind(trip->body, point.position);
    ep_vec3 airflow = ep_sub(point.velocity, wind);
    double per_metre = density * trip->entity->class->drag_area / (2 * ep_entity_mass(trip->entity));
    return ep_add_scaled(wind, airflow, 1 / (1 + per_metre * ep_length(airflow) * seconds));
}

/// Half kick, drift, half kick. Without the symmetry a ship would stray 240 m in one low orbit.
static ep_point integrated(const flight *trip, ep_instant until)
{
    const ep_course *course = &trip->entity->course;
    double half = ep_seconds_between(course->epoch, until, ep_state_hz(trip->state)) / 2;
    ep_point point = course->point;
    point.velocity = kicked(trip, point, course->epoch, half);
    point.velocity = dragged(trip, point, half);
    point.position = ep_add_scaled(point.position, point.velocity, 2 * half);
    point.velocity = dragged(trip, point, half);
    point.velocity = kicked(trip, point, until, half);
    point.velocity = ep_limited(point.velocity, EP_MAX_SPEED);
    return point;
}

/// If the step to `after` passes the first maneuver's trigger, moves `until` back to where it does.
static ep_maneuver *triggered_within(flight *trip, ep_point after, ep_instant *until)
{
    const ep_entity *entity = trip->entity;
    ep_maneuver *first = entity->maneuvers.count > 0 ? &entity->maneuvers.items[0] : NULL;
    if (!trip->is_watching || first == NULL || trip->body == NULL || first->id == entity->burn.maneuver ||
        !ep_cue_is_on_orbit(&first->cue) || !ep_cue_applies_in(&first->cue, entity->course.frame)) {
        return NULL;
    }
    double part = ep_cue_crossing(&first->cue, trip->body, entity->course.point, after);
    if (part == 0) {
        return NULL;
    }
    int hz = ep_state_hz(trip->state);
    ep_instant from = entity->course.epoch;
    *until = ep_earlier(*until, ep_instant_after(from, part * ep_seconds_between(from, *until, hz), hz));
    trip->is_watching = false;
    return first;
}

/// Flies to the next burn or to the end of the tick, and says whether there is more of the tick to fly.
static bool fly_stretch(flight *trip)
{
    ep_state *state = trip->state;
    ep_entity *entity = trip->entity;
    ep_instant until;
    ep_maneuver *next = ep_next_maneuver(state, entity, &until);
    next = ep_instant_before(ep_now(state), until) ? NULL : next;
    until = next != NULL ? ep_later(until, entity->course.epoch) : ep_now(state);
    ep_point after = integrated(trip, until);
    ep_maneuver *triggered = triggered_within(trip, after, &until);
    if (triggered != NULL) {
        next = triggered;
        after = integrated(trip, until);
    }
    ep_course before = entity->course;
    ep_set_course(state, entity, EP_MOTION_FLYING, before.frame, until, after);
    if (ep_meet_ground(state, entity, &before) || next == NULL) {
        return false;
    }
    ep_fire(state, entity, next, until);
    return true;
}

void ep_fly(ep_state *state, ep_entity *entity)
{
    flight trip = {state, entity, ep_centre_of(entity->course.frame), .is_watching = true};
    entity->departure = ep_point_at(state, entity, ep_at_tick(state->tick - 1)).position;
    trip.acceleration = ep_run_engines(state, entity, ep_pose_at(state, entity, entity->course.epoch));
    while (fly_stretch(&trip)) {
    }
}
