#include "sim/rules/tick.h"

#include "sim/base/assert.h"
#include "sim/rules/activity.h"
#include "sim/rules/attachment.h"
#include "sim/rules/autopilot.h"
#include "sim/rules/coast.h"
#include "sim/rules/coast_floor.h"
#include "sim/rules/contact_worlds.h"
#include "sim/rules/encounter.h"
#include "sim/rules/engine.h"
#include "sim/rules/flight.h"
#include "sim/rules/landing.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"
#include "sim/rules/moving_parts.h"
#include "sim/rules/overflight.h"
#include "sim/rules/safe_time.h"
#include "sim/rules/shot_flight.h"
#include "sim/rules/sphere.h"
#include "sim/rules/steering.h"
#include "sim/rules/zones.h"
#include "sim/state/parts.h"

/// Between times at which memory that has fallen out of use is given back.
enum {
    TRIM_TICKS = 1024
};

/// The last tick before a coasting entity could meet a boundary, its floor, a landmark or, if it is active, a
/// neighbour.
static int64_t end_of_quiet(ep_state *state, ep_entity *entity)
{
    double floor = ep_coast_floor(entity);
    double seconds = ep_time_to_boundary(state, &entity->course, ep_now(state));
    if (floor > 0) {
        seconds = ep_min(seconds, ep_time_to_radius(state, &entity->course, ep_now(state), floor));
        seconds = ep_min(seconds, ep_time_to_overflight(state, entity));
    }
    int64_t end = ep_instant_after(ep_now(state), seconds, ep_state_hz(state)).tick;
    int64_t meeting = ep_is_active(state, entity) ? ep_end_of_solitude(state, entity) : EP_NEVER;
    return meeting < end ? meeting : end;
}

static bool is_awake(ep_state *state, const ep_entity *entity)
{
    if (ep_has_moving_part(entity) ||
        (state->widest_zone > 0 && !state->is_forecast && ep_may_cross_zone(state, entity))) {
        return true;
    }
    if (entity->motion == EP_MOTION_LANDED) {
        return ep_may_lift_off(state, entity);
    }
    if (!ep_is_in_space(entity)) {
        return entity->motion == EP_MOTION_MOVING || ep_is_berthing(entity);
    }
    return entity->motion == EP_MOTION_FLYING || ep_is_steering(entity) || ep_is_powered(entity);
}

void ep_plan_look(ep_state *state, ep_entity *entity)
{
    assert(!entity->is_awake && !entity->is_destroyed);
    int64_t tick = state->tick + 1;
    if (!is_awake(state, entity)) {
        ep_instant when;
        ep_next_maneuver(state, entity, &when);
        int64_t quiet = entity->motion == EP_MOTION_COASTING ? end_of_quiet(state, entity) : EP_NEVER;
        int64_t first = quiet < ep_instant_ceiling(when) ? quiet : ep_instant_ceiling(when);
        if (entity->cold->autopilot != NULL && ep_autopilot_wake(entity) < first) {
            first = ep_autopilot_wake(entity);
        }
        if (first > tick) {
            tick = first;
        }
    }
    (tick == state->tick + 1 ? ep_schedule_next : ep_schedule_set)(&state->schedule, entity, tick);
    ep_list_active(entity, entity->motion == EP_MOTION_COASTING && ep_is_active(state, entity));
}

static void act(ep_state *state, ep_entity *entity)
{
    if (entity->maneuvers.count > 0) {
        ep_check_burn(state, entity);
        ep_choose_motion(state, entity);
        ep_fire_due(state, entity);
        ep_ignite(state, entity);
    }
    if (entity->cold->autopilot != NULL) {
        ep_guide(state, entity);
        ep_fire_due(state, entity);
    }
    ep_choose_motion(state, entity);
}

void ep_settle(ep_state *state, ep_entity *entity)
{
    ep_before_change(state, entity);
    act(state, entity);
    ep_plan_look(state, entity);
}

/// It may sink into flight on the way.
static void coast(ep_state *state, ep_entity *entity)
{
    ep_coast(state, entity);
    if (entity->motion == EP_MOTION_FLYING) {
        ep_pose start = ep_pose_at(state, entity, entity->course.epoch);
        ep_fly(state, entity, &start);
    }
}

static void move(ep_state *state, ep_entity *entity)
{
    if (entity->motion == EP_MOTION_LANDED) {
        ep_lift_off(state, entity);
        return;
    }
    if (ep_is_berthing(entity)) {
        ep_draw_in(state, entity);
    }
    if (entity->motion == EP_MOTION_FLYING) {
        ep_pose start = ep_pose_at(state, entity, entity->course.epoch);
        ep_steer(state, entity);
        ep_fly(state, entity, &start);
    } else if (entity->motion == EP_MOTION_COASTING) {
        ep_steer(state, entity);
        coast(state, entity);
    }
}

/// Whether one that has just flown plainly stays in its frame and in flight. Knowing that now saves fetching it from
/// memory again. Only a hull will do, since a meeting can mark anything else as near a cabin without touching it.
static bool is_cruising(const ep_entity *entity)
{
    return entity->motion == EP_MOTION_FLYING && ep_is_hull(entity) && entity->maneuvers.count == 0 &&
           entity->cold->autopilot == NULL && !entity->has_moved && !entity->has_lifted && !entity->is_listed_active &&
           ep_is_powered(entity) && ep_is_in_clearing(entity->course.frame, entity->course.point.position);
}

/// Adds whatever is due to those that are awake. Each phase of a tick can rouse more.
static void take_due(ep_state *state)
{
    size_t before = state->awake.count;
    ep_schedule_take(&state->schedule, state->tick, &state->awake);
    state->looks += state->awake.count - before;
}

static void move_all(ep_state *state)
{
    take_due(state);
    EP_EACH (entity, &state->awake) {
        ep_prefetch_after(&state->awake, entity);
        move(state, *entity);
        if ((*entity)->cold->parts.count > 0) {
            EP_PUSH(&state->with_parts, *entity);
        }
        (*entity)->is_cruising = is_cruising(*entity);
    }
}

/// Applies a rule to all that are awake, but for those that cruise.
static void visit(ep_state *state, void (*rule)(ep_state *state, ep_entity *entity))
{
    take_due(state);
    EP_EACH (entity, &state->awake) {
        ep_prefetch_flags_after(&state->awake, entity);
        if (!(*entity)->is_cruising) {
            rule(state, *entity);
        }
    }
}

static void visit_parts(ep_state *state, void (*rule)(ep_state *state, ep_entity *hull))
{
    EP_EACH (hull, &state->with_parts) {
        rule(state, *hull);
    }
}

static void retire_the_destroyed(ep_state *state)
{
    size_t kept = 0;
    take_due(state);
    EP_EACH (entity, &state->awake) {
        ep_prefetch_flags_after(&state->awake, entity);
        if ((*entity)->is_destroyed) {
            ep_retire(state, *entity);
        } else {
            state->awake.items[kept++] = *entity;
        }
    }
    state->awake.count = kept;
}

static void finish_all(ep_state *state)
{
    take_due(state);
    EP_EACH (item, &state->awake) {
        ep_prefetch_flags_after(&state->awake, item);
        ep_entity *entity = *item;
        entity->is_awake = false;
        if (entity->is_cruising) {
            ep_schedule_next(&state->schedule, entity, state->tick + 1);
        } else {
            ep_plan_look(state, entity);
        }
        entity->is_cruising = false;
    }
}

void ep_tick(ep_state *state, int64_t tick)
{
    // A wake-up that was passed over would make jumping differ from stepping.
    assert(tick > state->tick && (tick == state->tick + 1 || tick <= ep_schedule_next_tick(&state->schedule)));
    assert(state->undo_log == NULL);
    size_t first_event = state->events.count;
    if (tick / TRIM_TICKS != state->tick / TRIM_TICKS && !state->is_forecast) {
        ep_coast_indices_trim(state->universe, tick);
    }
    state->tick = tick;
    state->awake.count = state->with_parts.count = 0;
    move_all(state);
    take_due(state);
    ep_find_encounters(state);
    visit_parts(state, ep_drive_parts);
    take_due(state);
    ep_act_on_encounters(state);
    take_due(state);
    ep_step_contact_worlds(state);
    state->visitors.count = 0;
    visit_parts(state, ep_finish_parts);
    retire_the_destroyed(state);
    visit(state, ep_resolve);
    if (state->shots.count > 0) {
        ep_fly_shots(state);
    }
    visit(state, act);
    if (state->widest_zone > 0 && !state->is_forecast) {
        take_due(state);
        ep_update_zones(state);
    }
    finish_all(state);
    ep_order_events(state, first_event);
}
