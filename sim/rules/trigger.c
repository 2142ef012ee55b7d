#include "sim/rules/trigger.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/orbit/elements.h"

#include <string.h>

/// Radians. Rounding must not make a ship arrive again at the point where it just burned.
static const double ALREADY_THERE = 1e-9;

bool ep_trigger_is_on_orbit(const ep_armed_trigger *armed)
{
    return armed->kind != EP_BY_TIME && armed->kind != EP_BY_SPHERE_ENTRY && armed->kind != EP_BY_SPHERE_EXIT;
}

bool ep_trigger_applies_in(const ep_armed_trigger *armed, const ep_frame *frame)
{
    return armed->body == NULL || strcmp(armed->body, frame->id) == 0;
}

/// The wait from `now` until `phase`, which is at about `radius`. Infinite if an escape has passed it.
static double wait_for_phase(const ep_conic *conic, double now, double phase, double radius)
{
    double rate = ep_max(ep_conic_speed_at(conic, radius), sqrt(conic->gm / radius)) / radius;
    double wait = phase - now;
    for (int turns = 0; turns < 2 && wait * rate <= ALREADY_THERE; turns++) {
        wait += conic->period;
    }
    return wait;
}

/// The armed trigger's angle from the conic's `major`.
static double angle_of(const ep_armed_trigger *armed, const ep_conic *conic)
{
    bool is_node = armed->kind == EP_BY_ASCENDING_NODE || armed->kind == EP_BY_DESCENDING_NODE;
    ep_vec3 origin = is_node ? ep_conic_node(conic) : ep_conic_anomaly_origin(conic);
    double past = armed->kind == EP_BY_ANOMALY                                            ? fmod(armed->value, 360)
                  : armed->kind == EP_BY_APOAPSIS || armed->kind == EP_BY_DESCENDING_NODE ? 180
                                                                                          : 0;
    return ep_angle_about(ep_conic_normal(conic), conic->major, origin) + ep_radians(past);
}

static bool wait_for_angle(const ep_armed_trigger *armed, const ep_conic *conic, double now, double *wait,
                           ep_error *error)
{
    if (conic->momentum == 0) {
        return EP_FAIL(error, EP_UNREACHABLE, "", "a radial path has no periapsis, nodes or anomaly");
    }
    double angle = angle_of(armed, conic);
    double phase;
    if (!ep_conic_phase_at_angle(conic, angle, &phase)) {
        return EP_FAIL(error, EP_UNREACHABLE, "",
                       "that point is past the asymptote of an escape with eccentricity %.6g",
                       conic->focal / conic->gm);
    }
    *wait = wait_for_phase(conic, now, phase, ep_conic_radius_at_angle(conic, angle));
    return true;
}

static bool wait_for_apoapsis(const ep_conic *conic, double now, double *wait, ep_error *error)
{
    if (conic->beta <= 0) {
        return EP_FAIL(error, EP_UNREACHABLE, "", "an escape has no apoapsis");
    }
    *wait = wait_for_phase(conic, now, conic->period / 2, ep_conic_apoapsis(conic));
    return true;
}

static bool wait_for_altitude(const ep_armed_trigger *armed, const ep_course *course, double now, double *wait,
                              ep_error *error)
{
    const ep_conic *conic = &course->conic;
    double datum = ep_centre_of(course->frame)->def->radius;
    double radius = datum + armed->value;
    double phase;
    if (radius <= 0 || !ep_conic_phase_at_radius(conic, radius, &phase)) {
        return EP_FAIL(error, EP_UNREACHABLE, "", "the orbit never passes an altitude of %.10g m; its %s is at %.10g m",
                       armed->value, radius <= conic->periapsis ? "periapsis" : "apoapsis",
                       (radius <= conic->periapsis ? conic->periapsis : ep_conic_apoapsis(conic)) - datum);
    }
    *wait = ep_min(armed->direction != EP_FALLING ? wait_for_phase(conic, now, phase, radius) : INFINITY,
                   armed->direction != EP_RISING ? wait_for_phase(conic, now, -phase, radius) : INFINITY);
    return true;
}

static bool wait_for(const ep_armed_trigger *armed, const ep_course *course, double now, double *wait, ep_error *error)
{
    const ep_conic *conic = &course->conic;
    if (armed->kind == EP_BY_ALTITUDE) {
        return wait_for_altitude(armed, course, now, wait, error);
    }
    bool is_circular = conic->focal < EP_DEGENERATE * conic->gm;
    return armed->kind == EP_BY_APOAPSIS && !is_circular ? wait_for_apoapsis(conic, now, wait, error)
                                                         : wait_for_angle(armed, conic, now, wait, error);
}

bool ep_trigger_solve(const ep_armed_trigger *armed, const ep_course *course, int tick_hz, ep_instant from,
                      ep_instant *arrival, ep_error *error)
{
    assert(ep_trigger_is_on_orbit(armed));
    if (!ep_course_is_conic(course)) {
        return EP_FAIL(error, EP_UNREACHABLE, "", "there is no orbit between the stars; name a \"body\" to wait for");
    }
    double now = ep_conic_phase(&course->conic, ep_seconds_between(course->epoch, from, tick_hz));
    double wait = 0;
    if (!wait_for(armed, course, now, &wait, error)) {
        return false;
    }
    *arrival = ep_instant_after(from, wait, tick_hz);
    return arrival->tick != EP_NEVER || EP_FAIL(error, EP_UNREACHABLE, "", "%s",
                                                isfinite(wait) ? "that point comes after the end of time"
                                                               : "the escape has already passed that point");
}

/// A value that rises through zero as a ship passes the armed trigger.
static double gauge(const ep_armed_trigger *armed, const ep_body *centre, ep_point point)
{
    switch (armed->kind) {
    case EP_BY_PERIAPSIS:
        return ep_dot(point.position, point.velocity);
    case EP_BY_APOAPSIS:
        return -ep_dot(point.position, point.velocity);
    case EP_BY_ASCENDING_NODE:
        return point.position.y;
    case EP_BY_DESCENDING_NODE:
        return -point.position.y;
    case EP_BY_ALTITUDE:
        return ep_length(point.position) - centre->def->radius - armed->value;
    default: {
        ep_conic conic = ep_conic_through(centre->def->gm, point);
        return ep_sincos_deg(ep_elements_of(&conic, point.position).true_anomaly_deg - armed->value).sin;
    }
    }
}

double ep_trigger_crossing(const ep_armed_trigger *armed, const ep_body *centre, ep_point before, ep_point after)
{
    double start = gauge(armed, centre, before);
    double end = gauge(armed, centre, after);
    bool rises = start < 0 && end >= 0 && armed->direction != EP_FALLING;
    bool falls = start > 0 && end <= 0 && armed->kind == EP_BY_ALTITUDE && armed->direction != EP_RISING;
    return rises || falls ? start / (start - end) : 0;
}

/// Whether some sphere that the armed trigger accepts holds `inside` but not `outside`.
static bool has_sphere_between(const ep_armed_trigger *armed, const ep_frame *inside, const ep_frame *outside)
{
    for (; !ep_frame_is_within(outside, inside); inside = inside->parent) {
        if (ep_centre_of(inside) != NULL && ep_trigger_applies_in(armed, inside)) {
            return true;
        }
    }
    return false;
}

bool ep_trigger_is_met_by(const ep_armed_trigger *armed, const ep_frame *from, const ep_frame *to)
{
    return (armed->kind == EP_BY_SPHERE_ENTRY && has_sphere_between(armed, to, from)) ||
           (armed->kind == EP_BY_SPHERE_EXIT && has_sphere_between(armed, from, to));
}
