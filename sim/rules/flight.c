#include "sim/rules/flight.h"

#include "sim/base/assert.h"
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
    ep_vec3 push;         ///< The same in the frame's axes, at the course's epoch.
    bool is_watching;     ///< For the first maneuver's trigger, which may fire once in a tick.
} flight;

EP_INLINE ep_vec3 push_at(const flight *trip, ep_instant at)
{
    const ep_entity *entity = trip->entity;
    if (ep_is_zero(trip->acceleration)) {
        return EP_ZERO;
    }
    return ep_rotate(ep_instant_equal(at, entity->attitude_epoch) ? entity->attitude.orientation
                                                                  : ep_pose_at(trip->state, entity, at).orientation,
                     trip->acceleration);
}

EP_INLINE ep_vec3 kicked(const flight *trip, ep_point point, ep_vec3 push, double seconds)
{
    return ep_add_scaled(
        point.velocity, trip->body != NULL ? ep_add(ep_body_gravity(trip->body, point.position), push) : push, seconds);
}

EP_INLINE bool is_in_air(const ep_body *body, ep_vec3 position)
{
    double top = body != NULL && body->def->atmosphere != NULL ? body->def->radius + body->air_ceiling : 0;
    return ep_dot(position, position) < top * top;
}

/// The exact solution of quadratic drag by itself, which unlike a kick stays stable in any air at any speed.
static ep_vec3 dragged(const flight *trip, ep_point point, double seconds)
{
    double density = ep_body_air(trip->body, ep_length(point.position));
    ep_vec3 wind = ep_body_wind(trip->body, point.position);
    ep_vec3 airflow = ep_sub(point.velocity, wind);
    double per_metre = density * trip->entity->class->drag_area / (2 * ep_entity_mass(trip->entity));
    return ep_add_scaled(wind, airflow, 1 / (1 + per_metre * ep_length(airflow) * seconds));
}

/// Half kick, drift, half kick. Without the symmetry a ship would stray 240 m in one low orbit.
EP_INLINE ep_point integrated(const flight *trip, ep_instant until)
{
    const ep_course *course = &trip->entity->course;
    double half = ep_seconds_between(course->epoch, until, ep_state_hz(trip->state)) / 2;
    ep_point point = course->point;
    point.velocity = kicked(trip, point, trip->push, half);
    if (is_in_air(trip->body, point.position)) {
        point.velocity = dragged(trip, point, half);
    }
    point.position = ep_add_scaled(point.position, point.velocity, 2 * half);
    if (is_in_air(trip->body, point.position)) {
        point.velocity = dragged(trip, point, half);
    }
    point.velocity = kicked(trip, point, push_at(trip, until), half);
    point.velocity = ep_limited(point.velocity, EP_MAX_SPEED);
    return point;
}

/// If the step to `after` passes the first maneuver's trigger, moves `until` back to where it does.
static ep_maneuver *triggered_within(flight *trip, ep_point after, ep_instant *until)
{
    const ep_entity *entity = trip->entity;
    ep_maneuver *first = entity->maneuvers.count > 0 ? &entity->maneuvers.items[0] : NULL;
    if (!trip->is_watching || first == NULL || trip->body == NULL || first->id == entity->cold->burn.maneuver ||
        !ep_trigger_is_on_orbit(&first->armed) || !ep_trigger_applies_in(&first->armed, entity->course.frame)) {
        return NULL;
    }
    double part = ep_trigger_crossing(&first->armed, trip->body, entity->course.point, after);
    if (part == 0) {
        return NULL;
    }
    int hz = ep_state_hz(trip->state);
    ep_instant from = entity->course.epoch;
    *until = ep_earlier(*until, ep_instant_after(from, part * ep_seconds_between(from, *until, hz), hz));
    trip->is_watching = false;
    return first;
}

/// A rough test with no square root, which rules out nearly every stretch.
EP_INLINE bool may_reach_ground(const flight *trip, ep_vec3 from, ep_vec3 to)
{
    const ep_class_def *class = trip->entity->class;
    if (trip->body == NULL) {
        return false;
    }
    double reach = 2 * (ep_largest(class->size) + ep_largest(*class->gear) + ep_largest(ep_sub(to, from)));
    double top = trip->body->def->radius + trip->body->terrain.highest + reach;
    return ep_dot(to, to) < top * top;
}

/// Flies to the next burn or to the end of the tick, and says whether there is more of the tick to fly.
static bool fly_stretch(flight *trip)
{
    ep_state *state = trip->state;
    ep_entity *entity = trip->entity;
    ep_instant until;
    ep_maneuver *next = ep_next_maneuver(state, entity, &until);
    if (ep_instant_before(ep_now(state), until)) {
        next = NULL;
    }
    until = next != NULL ? ep_later(until, entity->course.epoch) : ep_now(state);
    ep_point after = integrated(trip, until);
    ep_maneuver *triggered = triggered_within(trip, after, &until);
    if (triggered != NULL) {
        next = triggered;
        after = integrated(trip, until);
    }
    ep_instant from = entity->course.epoch;
    ep_vec3 before = entity->course.point.position;
    entity->course.epoch = until;
    entity->course.point = after;
    ep_mark_dirty(state, entity);
    if ((may_reach_ground(trip, before, after.position) && ep_meet_ground(state, entity, from, before)) ||
        next == NULL) {
        return false;
    }
    ep_fire(state, entity, next, until);
    trip->push = push_at(trip, until);
    return true;
}

void ep_fly(ep_state *state, ep_entity *entity, const ep_pose *start)
{
    // Flight is integrated only in frames that do not turn.
    assert(entity->motion == EP_MOTION_FLYING && !ep_has_contact(entity->course.frame));
    flight trip = {.state = state, .entity = entity, .body = ep_centre_of(entity->course.frame), .is_watching = true};
    ep_edit_cold(entity)->departure = ep_point_at(state, entity, ep_at_tick(state->tick - 1)).position;
    trip.acceleration = ep_run_engines(state, entity, *start);
    trip.push = ep_rotate(start->orientation, trip.acceleration);
    while (fly_stretch(&trip)) {
    }
}
