#include "sim/rules/tick.h"

#include "sim/rules/coast.h"
#include "sim/rules/engine.h"
#include "sim/rules/flight.h"
#include "sim/rules/horizon.h"
#include "sim/rules/landing.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"
#include "sim/rules/steering.h"

/// The last tick before a coasting entity could meet a boundary or its floor.
static int64_t end_of_quiet(const ep_state *state, const ep_entity *entity)
{
    double floor = ep_coast_floor(entity);
    double seconds = ep_time_to_boundary(state, &entity->course, ep_now(state));
    if (floor > 0) {
        seconds = ep_min(seconds, ep_time_to_radius(state, &entity->course, ep_now(state), floor));
    }
    return ep_instant_after(ep_now(state), seconds, ep_state_hz(state)).tick;
}

static bool is_awake(const ep_state *state, const ep_entity *entity)
{
    if (entity->motion == EP_MOTION_LANDED) {
        return ep_can_lift_off(state, entity);
    }
    return entity->motion == EP_MOTION_FLYING || ep_is_steering(entity) || ep_is_powered(entity);
}

void ep_plan_look(ep_state *state, ep_entity *entity)
{
    int64_t tick = state->tick + 1;
    if (!is_awake(state, entity)) {
        ep_instant when;
        ep_next_maneuver(state, entity, &when);
        int64_t quiet = entity->motion == EP_MOTION_COASTING ? end_of_quiet(state, entity) : EP_NEVER;
        int64_t first = quiet < ep_instant_ceiling(when) ? quiet : ep_instant_ceiling(when);
        tick = first > tick ? first : tick;
    }
    ep_schedule_set(&state->schedule, entity, tick);
}

void ep_settle(ep_state *state, ep_entity *entity)
{
    ep_check_burn(state, entity);
    ep_choose_motion(state, entity);
    ep_fire_due(state, entity);
    ep_ignite(state, entity);
    ep_choose_motion(state, entity);
    ep_plan_look(state, entity);
}

static void move(ep_state *state, ep_entity *entity)
{
    if (entity->motion == EP_MOTION_LANDED) {
        ep_lift_off(state, entity);
        return;
    }
    ep_steer(state, entity);
    if (entity->motion == EP_MOTION_COASTING) {
        ep_coast(state, entity);
    }
    if (entity->motion == EP_MOTION_FLYING) {
        ep_fly(state, entity);
    }
}

void ep_tick(ep_state *state, int64_t tick)
{
    size_t first_event = state->events.count;
    state->tick = tick;
    state->awake.count = 0;
    for (ep_entity *due = ep_schedule_take(&state->schedule, tick); due;
         due = ep_schedule_take(&state->schedule, tick)) {
        EP_PUSH(&state->awake, due);
    }
    state->looks += state->awake.count;
    EP_EACH (entity, &state->awake) {
        move(state, *entity);
    }
    EP_EACH (entity, &state->awake) {
        if ((*entity)->is_destroyed) {
            ep_state_remove(state, *entity);
        } else {
            ep_resolve(state, *entity);
            ep_settle(state, *entity);
        }
    }
    ep_order_events(state, first_event);
}
