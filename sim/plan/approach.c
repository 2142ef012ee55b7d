// The closest approach of two paths: samples find each place where the range stops falling, and bisection pins it.
// Two orbits of one body are not sampled while their longitudes keep them apart.
#include "sim/plan/forecast.h"

/// Radians that either path may turn between samples.
static const double SAMPLE_ANGLE = 0.25;
enum {
    BISECTIONS = 48
};

/// Metres. Of approaches that differ by less than this, the first counts.
static const double ALIKE = 1e-3;

typedef struct search {
    const ep_state *state;
    const ep_leg *own, *other;
    ep_frame *frame; ///< Inertial, so that the relative speed means what it says.
    ep_approach best;
    int work;
} search;

typedef struct sample {
    ep_approach approach;
    double closing; ///< Positive while the range falls.
    double pace;    ///< Seconds until the next sample.
} sample;

/// Seconds in which a point that orbits, or the frames that carry it, can turn through a radian.
static double pace_of(const search *hunt, const ep_leg *leg, const ep_frame *theirs, ep_point local)
{
    double pace = INFINITY;
    if (ep_course_is_conic(&leg->course)) {
        double radius = ep_max(ep_length(local.position), 1);
        pace = radius / ep_max(ep_length(local.velocity), sqrt(leg->course.conic.gm / radius));
    }
    for (const ep_frame *frame = leg->course.frame; !ep_frame_is_within(theirs, frame); frame = frame->parent) {
        const ep_body *body = ep_body_of(frame);
        if (frame->kind == EP_FRAME_BODY) {
            pace = ep_min(pace, body->orbit.periapsis / ep_conic_speed_at(&body->orbit, body->orbit.periapsis));
        } else if (frame->kind == EP_FRAME_BODY_FIXED && ep_body_spin(body) != 0) {
            pace = ep_min(pace, 1 / fabs(ep_body_spin(body)));
        }
    }
    return ep_max(pace, 1.0 / ep_state_hz(hunt->state));
}

static sample take_sample(search *hunt, ep_instant at)
{
    const ep_leg *legs[] = {hunt->own, hunt->other};
    ep_pose poses[2];
    double pace = INFINITY;
    for (int i = 0; i < 2; i++) {
        ep_point local = ep_course_at(&legs[i]->course, ep_state_clock(hunt->state), at);
        poses[i] = ep_reframe(ep_pose_of(local), legs[i]->course.frame, hunt->frame, at);
        pace = ep_min(pace, pace_of(hunt, legs[i], legs[1 - i]->course.frame, local));
    }
    ep_vec3 offset = ep_sub(poses[0].position, poses[1].position);
    ep_vec3 velocity = ep_sub(poses[0].velocity, poses[1].velocity);
    hunt->work--;
    return (sample){.approach = {.time = ep_instant_seconds(at, ep_state_hz(hunt->state)),
                                 .distance = ep_length(offset),
                                 .speed = ep_length(velocity)},
                    .closing = -ep_dot(offset, velocity),
                    .pace = SAMPLE_ANGLE * pace};
}

/// Takes a sample that may be the answer.
static sample consider(search *hunt, ep_instant at)
{
    sample taken = take_sample(hunt, at);
    if (taken.approach.distance < hunt->best.distance + (taken.approach.time < hunt->best.time ? ALIKE : -ALIKE)) {
        hunt->best = taken.approach;
    }
    return taken;
}

static void pin_minimum(search *hunt, ep_instant start, double seconds)
{
    double low = 0;
    double high = seconds;
    int work = hunt->work;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        if (take_sample(hunt, ep_instant_after(start, middle, ep_state_hz(hunt->state))).closing > 0) {
            low = middle;
        } else {
            high = middle;
        }
    }
    consider(hunt, ep_instant_after(start, high, ep_state_hz(hunt->state)));
    hunt->work = work - BISECTIONS / 8;
}

static double arcsine(double sine)
{
    return sine < 1 ? ep_atan2(sine, sqrt(1 - sine * sine)) : EP_PI / 2;
}

/// How two ellipses around one body lie. A zeroed one, but for a `slack` of half a turn, says nothing.
typedef struct phasing {
    double lead;  ///< Radians by which the ship's mean longitude is ahead.
    double rate;  ///< At which that grows.
    double slack; ///< The most by which the true angle between them can be less than that.
    double gap;   ///< The least difference of their radii.
    double scale; ///< The geometric mean of their periapses.
} phasing;

static phasing phasing_at(const search *hunt, ep_instant at)
{
    const ep_course *courses[] = {&hunt->own->course, &hunt->other->course};
    const ep_conic *own = &courses[0]->conic;
    const ep_conic *other = &courses[1]->conic;
    if (courses[0]->frame != courses[1]->frame || !(own->momentum > 0 && other->momentum > 0) ||
        !isfinite(own->period + other->period)) {
        return (phasing){.slack = EP_PI};
    }
    ep_vec3 crossing = ep_cross(ep_conic_normal(own), ep_conic_normal(other));
    ep_vec3 node = ep_length(crossing) > 1e-9 ? ep_unit(crossing) : own->major;
    phasing both = {
        .rate = EP_TAU / own->period - EP_TAU / other->period,
        .slack = ep_atan2(ep_length(crossing), ep_dot(ep_conic_normal(own), ep_conic_normal(other))),
        .gap = ep_max(ep_max(own->periapsis - ep_conic_apoapsis(other), other->periapsis - ep_conic_apoapsis(own)), 0),
        .scale = sqrt(own->periapsis * other->periapsis),
    };
    for (int i = 0; i < 2; i++) {
        const ep_conic *conic = &courses[i]->conic;
        double phase = ep_conic_phase(conic, ep_seconds_between(courses[i]->epoch, at, ep_state_hz(hunt->state)));
        both.lead += (i == 0 ? 1 : -1) *
                     (ep_angle_about(ep_conic_normal(conic), node, conic->major) + EP_TAU * phase / conic->period);
        // A bound on the equation of the centre.
        both.slack += 2 * arcsine(conic->focal / conic->gm);
    }
    both.lead -= EP_TAU * floor(both.lead / EP_TAU + 0.5);
    return both;
}

/// Seconds until the lead is within `angle` either way.
static double wait_for_lead(phasing both, double angle)
{
    if (fabs(both.lead) <= angle) {
        return 0;
    }
    return ((both.lead * both.rate < 0 ? fabs(both.lead) : EP_TAU - fabs(both.lead)) - angle) / fabs(both.rate);
}

/// Seconds for which the two are sure to be no nearer than the best so far.
static double wait_apart(const search *hunt, ep_instant at)
{
    phasing both = phasing_at(hunt, at);
    double best = hunt->best.distance;
    if (both.slack >= EP_PI) {
        return both.gap > best ? INFINITY : 0;
    }
    return both.gap > best - ALIKE
               ? INFINITY
               : wait_for_lead(both,
                               both.slack + 2 * arcsine(sqrt(best * best - both.gap * both.gap) / (2 * both.scale)));
}

/// Tries the likeliest moments of a span: a planned meeting is at its end, and a chance one at a conjunction.
static ep_instant probe_span(search *hunt, ep_instant at, ep_instant end)
{
    phasing both = phasing_at(hunt, at);
    consider(hunt, at);
    if (both.slack < EP_PI) {
        ep_instant conjunction = ep_instant_after(at, wait_for_lead(both, 0), ep_state_hz(hunt->state));
        consider(hunt, ep_earlier(conjunction, end));
    }
    consider(hunt, end);
    return end;
}

/// Returns how far it got.
static ep_instant search_span(search *hunt, ep_instant at, ep_instant end)
{
    int hz = ep_state_hz(hunt->state);
    sample before = consider(hunt, at);
    while (ep_instant_before(at, end) && hunt->work > 0) {
        double apart = wait_apart(hunt, at);
        ep_instant next = ep_earlier(ep_instant_after(at, ep_max(before.pace, apart), hz), end);
        sample after = consider(hunt, next);
        if (apart < before.pace && before.closing > 0 && after.closing <= 0) {
            pin_minimum(hunt, at, ep_seconds_between(at, next, hz));
        }
        before = after;
        at = next;
    }
    return at;
}

/// Visits each span in which neither path changes its leg, and returns how far it got.
static ep_instant visit_spans(search *hunt, const ep_forecast *own, const ep_forecast *other, ep_instant from,
                              ep_instant (*visit)(search *hunt, ep_instant at, ep_instant end))
{
    ep_instant end = ep_earlier(ep_last_leg(own)->end, ep_last_leg(other)->end);
    ep_instant at = ep_earlier(from, end);
    do {
        hunt->own = ep_leg_at(own, at);
        hunt->other = ep_leg_at(other, at);
        ep_body *body = ep_body_of(hunt->own->course.frame);
        hunt->frame = body != NULL ? &body->inertial : hunt->own->course.frame;
        at = visit(hunt, at, ep_earlier(hunt->own->end, hunt->other->end));
    } while (ep_instant_before(at, end) && hunt->work > 0);
    return at;
}

ep_approach ep_approach_of(const ep_state *state, const ep_forecast *own, const ep_forecast *other, ep_instant from)
{
    search hunt = {.state = state, .best.distance = INFINITY, .work = EP_MAX_PLAN_WORK};
    ep_instant end = visit_spans(&hunt, own, other, from, probe_span);
    ep_instant reached = visit_spans(&hunt, own, other, from, search_span);
    const ep_leg *first_to_end = ep_instant_equal(end, ep_last_leg(own)->end) ? ep_last_leg(own) : ep_last_leg(other);
    hunt.best.searched_until = ep_instant_seconds(reached, ep_state_hz(state));
    hunt.best.is_complete = !ep_instant_before(reached, end) && first_to_end->reason != EP_END_LIMIT;
    return hunt.best;
}

bool ep_world_get_approach(ep_world *world, const char *entity, const char *target, double duration,
                           ep_approach *approach, ep_error *error)
{
    const ep_state *state = &world->state;
    const ep_entity *ship = ep_find_traveller(world, entity, duration, error);
    ep_target found;
    if (ship == NULL || !ep_find_target(world, target, ship, &found, error)) {
        return false;
    }
    int work[] = {EP_MAX_PLAN_WORK, EP_MAX_PLAN_WORK};
    ep_forecast own = ep_forecast_of(state, ship, (ep_forecast_options){.duration = duration, .work = &work[0]});
    double span = ep_seconds_between(ep_now(state), ep_last_leg(&own)->end, ep_state_hz(state));
    ep_forecast other = ep_forecast_target(state, found, span, &work[1]);
    *approach = ep_approach_of(state, &own, &other, ep_now(state));
    free(own.legs.items);
    free(other.legs.items);
    return true;
}
