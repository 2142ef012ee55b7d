#include "sim/commands/timers.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"

/// Copying this much of a timer's data into its event counts as one more look.
enum {
    BYTES_PER_LOOK = 256
};

/// Stores the timer as it is after firing, or removes it if that was the last time.
static void fire(ep_world *world, ep_game_record timer)
{
    ep_state *state = &world->state;
    ep_event *event = ep_raise(state, EP_EVENT_TIMER, NULL, ep_now(state));
    event->name = ep_event_text(state, timer.name);
    event->data = ep_event_text(state, timer.value);
    timer.timing.fired++;
    timer.due = ep_timing_due(timer.timing, ep_state_hz(state));
    if (timer.due != EP_NEVER) {
        ep_put_game_record(&world->records, state->undo_log, &timer);
    } else {
        ep_delete_record(world, EP_TIMER_RECORD, timer.name);
    }
}

size_t ep_fire_timers(ep_world *world)
{
    size_t looks = 0;
    while (ep_next_timer_tick(world) <= world->state.tick) {
        const ep_game_record *timer = ep_first_timer(&world->records);
        looks += 1 + ep_game_record_size(timer) / BYTES_PER_LOOK;
        fire(world, *timer);
    }
    world->state.looks += looks;
    return looks;
}

static bool find_start(const ep_world *world, const ep_timer_set *set, ep_instant *start, ep_error *error)
{
    int hz = ep_world_tick_hz(world);
    if (set->time != NULL && set->after != NULL) {
        return EP_INVALID(error, "", "give only one of \"time\" and \"after\"");
    }
    if (set->time != NULL && *set->time < ep_world_time(world)) {
        return EP_FAIL(error, EP_TIME_PASSED, "time", "%.15g is in the past; the world time is %.15g", *set->time,
                       ep_world_time(world));
    }
    if (set->time != NULL) {
        *start = ep_later(ep_instant_from_seconds(*set->time + 0, hz), ep_now(&world->state));
        return true;
    }
    const double *delay = set->after != NULL ? set->after : set->every;
    if (delay == NULL) {
        return EP_INVALID(error, "", "give \"time\", \"after\" or \"every\"");
    }
    *start = ep_instant_from_seconds(*delay + 0, hz);
    start->tick += world->state.tick;
    return ep_instant_ceiling(*start) <= ep_last_tick(hz) ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, set->after != NULL ? "after" : "every",
                   "that is past the end of time, at %.0e s", EP_MAX_TIME);
}

bool ep_apply_timer_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_timer_set *set = &command->params.timer_set;
    int hz = ep_world_tick_hz(world);
    ep_game_record timer = {.kind = EP_TIMER_RECORD,
                            .name = set->name,
                            .value = set->data,
                            .timing = {.every = set->every != NULL ? *set->every : 0}};
    *created = 0;
    if (set->every != NULL && ep_instant_from_seconds(*set->every, hz).tick == 0) {
        return EP_INVALID(error, "every", "it must be at least one tick, which is %.17g s", 1.0 / hz);
    }
    if (!find_start(world, set, &timer.timing.start, error) || !ep_check_record(world, &timer, error)) {
        return false;
    }
    timer.due = ep_timing_due(timer.timing, hz);
    if (timer.due == world->state.tick) {
        fire(world, timer);
    } else {
        ep_put_game_record(&world->records, world->state.undo_log, &timer);
    }
    return true;
}

bool ep_apply_timer_cancel(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    (void)error;
    *created = 0;
    ep_delete_record(world, EP_TIMER_RECORD, command->params.timer_cancel.name);
    return true;
}
