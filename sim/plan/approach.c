// The closest approach of two paths: samples find each place where the range stops falling, and bisection pins it.
#include "sim/plan/forecast.h"

/// Radians that either path may turn between samples.
static const double SAMPLE_ANGLE = 0.25;
enum {
    BISECTIONS = 48
};

typedef struct search {
    const ep_state *state;
    const ep_leg *own, *other;
    ep_frame *frame; ///< Inertial, so that the relative speed means what it says.
    ep_approach best;
    int work;
} search;

typedef struct sample {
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
    if (ep_length(offset) < hunt->best.distance) {
        hunt->best = (ep_approach){.time = ep_instant_seconds(at, ep_state_hz(hunt->state)),
                                   .distance = ep_length(offset),
                                   .speed = ep_length(velocity)};
    }
    hunt->work--;
    return (sample){.closing = -ep_dot(offset, velocity), .pace = SAMPLE_ANGLE * pace};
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
    hunt->work = work - BISECTIONS / 8;
}

/// Searches a span in which neither path changes its leg, and returns how far it got.
static ep_instant search_span(search *hunt, ep_instant at, ep_instant end)
{
    int hz = ep_state_hz(hunt->state);
    ep_body *body = ep_body_of(hunt->own->course.frame);
    hunt->frame = body != NULL ? &body->inertial : hunt->own->course.frame;
    sample before = take_sample(hunt, at);
    while (ep_instant_before(at, end) && hunt->work > 0) {
        ep_instant next = ep_earlier(ep_instant_after(at, before.pace, hz), end);
        sample after = take_sample(hunt, next);
        if (before.closing > 0 && after.closing <= 0) {
            pin_minimum(hunt, at, ep_seconds_between(at, next, hz));
        }
        before = after;
        at = next;
    }
    return at;
}

ep_approach ep_approach_of(const ep_state *state, const ep_forecast *own, const ep_forecast *other, ep_instant from)
{
    search hunt = {.state = state, .best.distance = INFINITY, .work = EP_MAX_PLAN_WORK};
    ep_instant end = ep_earlier(ep_last_leg(own)->end, ep_last_leg(other)->end);
    ep_instant at = ep_earlier(from, end);
    do {
        hunt.own = ep_leg_at(own, at);
        hunt.other = ep_leg_at(other, at);
        at = search_span(&hunt, at, ep_earlier(hunt.own->end, hunt.other->end));
    } while (ep_instant_before(at, end) && hunt.work > 0);
    hunt.best.searched_until = ep_instant_seconds(at, ep_state_hz(state));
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
