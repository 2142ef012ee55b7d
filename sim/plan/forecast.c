#include "sim/plan/forecast.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"
#include "sim/lookup/privacy.h"
#include "sim/query/entities.h"
#include "sim/rules/coast_floor.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/tick.h"

#include <string.h>

/// The id of the first proposed maneuver, which is beyond any that a world gives out.
static const ep_id FIRST_PROPOSED = (ep_id)1 << 63;

typedef struct forecast_run {
    ep_state state;
    ep_id id;
    ep_forecast forecast;
    ep_forecast_options options;
} forecast_run;

static ep_entity *actor(const forecast_run *run)
{
    return ep_entities_get(&run->state.entities, run->id);
}

static ep_leg *open_leg(forecast_run *run)
{
    return &run->forecast.legs.items[run->forecast.legs.count - 1];
}

/// Engines off, and every burn an impulse: what is left of one under way is applied at once.
static ep_entity *forecast_copy(const ep_state *state, const ep_entity *entity)
{
    ep_entity *copy = ep_entity_clone(entity);
    if (!ep_are_plans_shown_to(state, state->asker, entity)) {
        ep_entity_forget_maneuvers(copy);
    }
    copy->thrust = copy->torque = EP_ZERO;
    copy->assist = copy->is_locked = false;
    copy->hold = EP_HOLD_NONE;
    EP_EACH (maneuver, &copy->maneuvers) {
        // One that the ship cannot turn for stays finite, and so fails as it really would.
        maneuver->is_finite = maneuver->is_finite && ep_torque_scale(copy) == 0;
        if (maneuver->id == copy->cold->burn.maneuver) {
            free(maneuver->armed.body);
            *maneuver = (ep_maneuver){.id = maneuver->id,
                                      .delta_v = ep_scale(copy->cold->burn.direction, copy->cold->burn.remaining),
                                      .due = ep_now(state)};
        }
    }
    ep_edit_cold(copy)->burn = (ep_burn){0};
    return copy;
}

static void queue_proposed(forecast_run *run)
{
    ep_entity *ship = actor(run);
    for (size_t i = 0; i < run->options.proposed_count; i++) {
        ep_maneuver maneuver = run->options.proposed[i];
        maneuver.id = FIRST_PROPOSED + i;
        maneuver.armed.body = ep_text_copy(maneuver.armed.body);
        EP_PUSH(&ship->maneuvers, maneuver);
    }
    if (ship->maneuvers.count > 0 && ship->maneuvers.items[0].id == FIRST_PROPOSED) {
        ep_rearm(&run->state, ship, ep_now(&run->state));
    }
}

static bool close_leg(forecast_run *run, ep_instant at, ep_segment_end reason)
{
    open_leg(run)->end = ep_later(at, open_leg(run)->start);
    open_leg(run)->reason = reason;
    return false;
}

/// When the open leg sinks to `floor`.
static ep_instant descent(forecast_run *run, double floor)
{
    const ep_leg *leg = open_leg(run);
    int hz = ep_state_hz(&run->state);
    double seconds = ep_seconds_between(leg->course.epoch, leg->start, hz);
    return floor > 0 ? ep_instant_after(leg->start, ep_conic_wait_until_within(&leg->course.conic, seconds, floor), hz)
                     : EP_NEVER_INSTANT;
}

/// Each burn and each change of frame ends a leg, and says how the next one starts. False once the path has ended.
static bool follow(forecast_run *run, const ep_event *event, const ep_entity *original)
{
    if (event->kind != EP_EVENT_BURN && event->kind != EP_EVENT_FRAME_CHANGED) {
        return true;
    }
    ep_instant sinks = descent(run, ep_floor_for(original->class, open_leg(run)->course.frame));
    if (ep_instant_before(sinks, event->at)) {
        return close_leg(run, sinks, EP_END_DESCENT);
    }
    if (run->forecast.legs.count == EP_MAX_PATH_SEGMENTS) {
        return close_leg(run, event->at, EP_END_LIMIT);
    }
    close_leg(run, event->at, event->kind == EP_EVENT_BURN ? EP_END_BURN : EP_END_FRAME_CHANGE);
    open_leg(run)->maneuver = event->maneuver < FIRST_PROPOSED ? event->maneuver : 0;
    ep_frame *frame = ep_frame_by_id(run->state.universe, event->frame);
    ep_course course =
        ep_course_falling(frame, event->at, (ep_point){.position = event->position, .velocity = event->velocity});
    EP_PUSH(&run->forecast.legs, (ep_leg){.course = course, .start = event->at});
    if (event->kind == EP_EVENT_BURN) {
        run->forecast.first_free = run->forecast.legs.count - 1;
    }
    return true;
}

static bool follow_events(forecast_run *run, const ep_entity *original)
{
    EP_EACH (event, &run->state.events) {
        if (!follow(run, event, original)) {
            return false;
        }
    }
    run->state.events.count = 0;
    ep_instant sinks = descent(run, ep_floor_for(original->class, open_leg(run)->course.frame));
    bool is_coasting = actor(run) != NULL && actor(run)->motion == EP_MOTION_COASTING;
    return (is_coasting && ep_instant_before(ep_now(&run->state), sinks)) ||
           close_leg(run, ep_earlier(sinks, ep_now(&run->state)), EP_END_DESCENT);
}

/// When to stop if nothing happens first: never while a burn is due, and otherwise after one orbit.
static ep_instant settling(forecast_run *run)
{
    ep_instant due;
    const ep_leg *leg = open_leg(run);
    bool is_waiting = ep_next_maneuver(&run->state, actor(run), &due) != NULL;
    return is_waiting || !ep_course_is_conic(&leg->course)
               ? EP_NEVER_INSTANT
               : ep_instant_after(leg->start, leg->course.conic.period, ep_state_hz(&run->state));
}

/// Goes on to the copy's next look. False once the path has ended.
static bool advance(forecast_run *run, ep_instant deadline)
{
    bool has_duration = run->options.duration > 0;
    ep_instant stop = has_duration ? deadline : settling(run);
    int64_t next = ep_schedule_next_tick(&run->state.schedule);
    if (next == EP_NEVER || (next > ep_instant_ceiling(stop))) {
        return close_leg(run, stop.tick != EP_NEVER ? stop : open_leg(run)->start,
                         has_duration ? EP_END_DURATION : EP_END_SETTLED);
    }
    if (*run->options.work <= 0) {
        return close_leg(run, ep_now(&run->state), EP_END_LIMIT);
    }
    // A look costs more among many moons, or with a long queue.
    uint64_t solves = ep_state_clock(&run->state)->kepler_solves;
    *run->options.work -= 1 + (int)(actor(run)->maneuvers.count / 64);
    run->state.universe->visits += 1 + actor(run)->maneuvers.count;
    ep_tick(&run->state, next);
    *run->options.work -= (int)((ep_state_clock(&run->state)->kepler_solves - solves) / 8);
    return true;
}

/// Cuts off whatever the last tick found after the deadline.
static void cut_at(ep_forecast *forecast, ep_instant deadline)
{
    while (forecast->legs.count > 1 && ep_instant_before(deadline, ep_last_leg(forecast)->start)) {
        forecast->legs.count--;
    }
    ep_leg *last = &forecast->legs.items[forecast->legs.count - 1];
    if (ep_instant_before(deadline, last->end)) {
        *last = (ep_leg){.course = last->course, .start = last->start, .end = deadline, .reason = EP_END_DURATION};
    }
    forecast->first_free =
        forecast->first_free < forecast->legs.count ? forecast->first_free : forecast->legs.count - 1;
}

ep_forecast ep_forecast_of(const ep_state *state, const ep_entity *entity, ep_forecast_options options)
{
    int hz = ep_state_hz(state);
    ep_instant now = ep_now(state);
    ep_instant deadline = ep_earlier(ep_instant_after(now, options.duration > 0 ? options.duration : INFINITY, hz),
                                     ep_at_tick(ep_last_tick(hz)));
    forecast_run run = {.state = {.universe = state->universe, .tick = state->tick, .is_forecast = true},
                        .id = entity->id,
                        .options = options};
    if (!ep_is_in_space(entity)) {
        bool has_duration = options.duration > 0;
        ep_course still =
            ep_course_straight(entity->course.frame, now, (ep_point){.position = entity->course.point.position});
        EP_PUSH(&run.forecast.legs, (ep_leg){.course = still,
                                             .start = now,
                                             .end = has_duration ? deadline : now,
                                             .reason = has_duration ? EP_END_DURATION : EP_END_SETTLED});
        return run.forecast;
    }
    ep_course course = ep_course_falling(entity->course.frame, entity->course.epoch, entity->course.point);
    EP_PUSH(&run.forecast.legs, (ep_leg){.course = course, .start = now});
    ep_state_add(&run.state, forecast_copy(state, entity));
    ep_state_place(&run.state, actor(&run), course.frame);
    queue_proposed(&run);
    ep_settle(&run.state, actor(&run));
    while (follow_events(&run, entity) && advance(&run, deadline)) {
    }
    run.forecast.is_queue_done = actor(&run) == NULL || actor(&run)->maneuvers.count == 0;
    cut_at(&run.forecast, deadline);
    ep_state_free(&run.state);
    return run.forecast;
}

ep_forecast ep_forecast_target(const ep_state *state, ep_target target, double duration, int *work)
{
    if (target.entity != NULL) {
        return ep_forecast_of(state, target.entity,
                              (ep_forecast_options){.duration = ep_max(duration, 1e-9), .work = work});
    }
    ep_forecast forecast = {0};
    ep_course course = ep_course_straight(&target.body->inertial, ep_now(state), (ep_point){0});
    EP_PUSH(&forecast.legs, (ep_leg){.course = course,
                                     .start = ep_now(state),
                                     .end = ep_at_tick(ep_last_tick(ep_state_hz(state))),
                                     .reason = EP_END_DURATION});
    return forecast;
}

const ep_leg *ep_leg_at(const ep_forecast *forecast, ep_instant at)
{
    const ep_leg *leg = forecast->legs.items;
    while (leg < ep_last_leg(forecast) && !ep_instant_before(at, leg->end)) {
        leg++;
    }
    return leg;
}

ep_point ep_leg_point(const ep_state *state, const ep_leg *leg, ep_frame *frame, ep_instant at)
{
    ep_pose pose = ep_pose_of(ep_course_at(&leg->course, ep_state_clock(state), at));
    return ep_point_of(ep_reframe(pose, leg->course.frame, frame, at));
}

static ep_segment segment_of(const ep_state *state, const ep_leg *leg)
{
    ep_point start = ep_leg_point(state, leg, leg->course.frame, leg->start);
    ep_point end = ep_leg_point(state, leg, leg->course.frame, leg->end);
    ep_segment segment = {
        .start_time = ep_instant_seconds(leg->start, ep_state_hz(state)),
        .end_time = ep_instant_seconds(leg->end, ep_state_hz(state)),
        .position = start.position,
        .velocity = start.velocity,
        .end_position = end.position,
        .end_velocity = end.velocity,
        .end = leg->reason,
        .maneuver = leg->maneuver,
    };
    memcpy(segment.frame, leg->course.frame->id, sizeof segment.frame);
    segment.has_orbit = ep_course_orbit(&leg->course, start.position, &segment.orbit);
    return segment;
}

const ep_entity *ep_find_traveller(ep_world *world, const char *reference, double duration, ep_error *error)
{
    if (!(duration >= 0 && duration <= EP_MAX_TIME)) {
        ep_error_set(error, EP_INVALID_PARAMS, "duration", "it must be from 0 to %.10g", EP_MAX_TIME);
        return NULL;
    }
    return ep_entities_find(&ep_enter(world)->entities, reference, "entity", error);
}

static void trace(const ep_state *state, const ep_entity *entity, ep_forecast_options options, ep_path *path)
{
    int work = EP_MAX_PLAN_WORK;
    options.work = &work;
    ep_forecast forecast = ep_forecast_of(state, entity, options);
    path->count = 0;
    EP_EACH (leg, &forecast.legs) {
        path->segments[path->count++] = segment_of(state, leg);
    }
    free(forecast.legs.items);
}

void ep_world_path_of(ep_world *world, ep_id entity, double duration, ep_path *path)
{
    const ep_state *state = ep_enter(world);
    trace(state, ep_entities_get(&state->entities, entity), (ep_forecast_options){.duration = duration}, path);
}

bool ep_world_preview_path(ep_world *world, const char *entity, double duration, const ep_maneuver_add *burns,
                           size_t burn_count, ep_path *path, ep_error *error)
{
    assert(burn_count <= EP_MAX_PLAN_BURNS);
    const ep_entity *ship = ep_find_traveller(world, entity, duration, error);
    ep_maneuver proposed[EP_MAX_PLAN_BURNS] = {0};
    bool is_sound = ship != NULL;
    for (size_t i = 0; is_sound && i < burn_count; i++) {
        is_sound = ep_make_maneuver(world, &burns[i], &proposed[i], error) || EP_WITHIN(error, "maneuvers[%zu]", i);
    }
    if (is_sound) {
        trace(&world->state, ship,
              (ep_forecast_options){.duration = duration, .proposed = proposed, .proposed_count = burn_count}, path);
    }
    for (size_t i = 0; i < burn_count; i++) {
        free(proposed[i].armed.body);
    }
    return is_sound;
}

bool ep_world_get_path(ep_world *world, const char *entity, double duration, ep_path *path, ep_error *error)
{
    return ep_world_preview_path(world, entity, duration, NULL, 0, path, error);
}
