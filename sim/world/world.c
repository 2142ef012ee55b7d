// Running a world. Within a tick: motion, membership, the definition's timed commands, timers, the caller's commands.
#include "sim/base/error.h"
#include "sim/cluster/addresses.h"
#include "sim/cluster/regions.h"
#include "sim/commands/timers.h"
#include "sim/lookup/sensors.h"
#include "sim/rules/activity.h"
#include "sim/rules/tick.h"
#include "sim/world/commands.h"
#include "sim/world/internal.h"
#include "sim/world/work.h"

bool ep_world_apply(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    if ((unsigned)command->method >= EP_METHOD_COUNT) {
        return EP_FAIL(error, EP_UNKNOWN_METHOD, "", "there is no such command");
    }
    if (created != NULL) {
        *created = 0;
    }
    return ep_schema_check(&ep_command_types[command->method].params, &command->params, error) &&
           ep_apply_checked(world, command, created, error);
}

bool ep_apply_checked(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_id made = 0;
    ep_enter(world);
    bool succeeded = ep_command_types[command->method].apply(world, command, &made, error);
    // Controls and shots are most commands, and move nothing until the next tick.
    if (command->method != EP_ENTITY_CONTROL && command->method != EP_CHARACTER_CONTROL &&
        command->method != EP_WEAPON_FIRE) {
        ep_sensors_forget(world->sensors);
    }
    if (succeeded) {
        ep_wake_close_sleepers(&world->state);
    }
    if (succeeded && ep_is_node(world) && (command->method == EP_ENTITY_SPAWN || command->method == EP_PLAYER_SPAWN)) {
        ep_register_newcomer(world, made);
    }
    if (created != NULL) {
        *created = made;
    }
    return succeeded;
}

static int64_t next_timed_tick(const ep_world *world)
{
    return world->next_timed < world->timed.count ? world->timed.items[world->next_timed].tick : EP_NEVER;
}

/// Every node of a cluster has the timed commands, but a spawn is for one alone: the home node, or the one with its
/// host.
static bool is_for_another_node(const ep_world *world, const ep_command *command)
{
    if (!ep_is_node(world) || (command->method != EP_ENTITY_SPAWN && command->method != EP_PLAYER_SPAWN)) {
        return false;
    }
    const char *frame = command->method == EP_ENTITY_SPAWN ? command->params.spawn.where.frame : NULL;
    const char *home = ep_home_node(world);
    return (frame == NULL || !ep_names_interior(frame)) && (home == NULL || ep_is_other_node(world, home));
}

static bool may_be_elsewhere(const ep_world *world, const ep_error *error)
{
    return ep_is_node(world) && (error->reason == EP_UNKNOWN_ENTITY || error->reason == EP_UNKNOWN_FRAME);
}

void ep_apply_timed(ep_world *world)
{
    while (next_timed_tick(world) <= world->state.tick) {
        const ep_command *command = world->timed.items[world->next_timed++].command;
        ep_error error;
        if (!is_for_another_node(world, command) && !ep_world_apply(world, command, NULL, &error) &&
            !may_be_elsewhere(world, &error)) {
            ep_event *event = ep_raise(&world->state, EP_EVENT_COMMAND_FAILED, NULL, ep_now(&world->state));
            event->method = command->method;
            event->error = error;
        }
    }
}

int64_t ep_world_next_tick(const ep_world *world)
{
    int64_t look = ep_schedule_next_tick(&world->state.schedule);
    look = look > world->state.tick && world->state.shots.count == 0 ? look : world->state.tick + 1;
    int64_t due =
        next_timed_tick(world) < ep_next_timer_tick(world) ? next_timed_tick(world) : ep_next_timer_tick(world);
    return look < due ? look : due;
}

bool ep_world_advance(ep_world *world, int64_t tick, size_t budget)
{
    ep_state *state = &world->state;
    int64_t last = ep_last_tick(ep_world_tick_hz(world));
    tick = tick < last ? tick : last;
    for (size_t spent = 0; state->tick < tick && spent < budget; spent += state->awake.count + 1) {
        int64_t next = ep_world_next_tick(world);
        ep_tick(state, next < tick ? next : tick);
        ep_apply_timed(world);
        spent += ep_fire_timers(world) + ep_looks_for_shots(&state->shots);
        ep_universe_trim(&world->universe);
    }
    return state->tick >= tick;
}

void ep_world_step(ep_world *world)
{
    ep_state *state = &world->state;
    EP_EACH (entry, &state->entities.entries) {
        if (entry->entity != NULL) {
            ep_schedule_next(&state->schedule, entry->entity, state->tick + 1);
        }
    }
    ep_world_advance(world, state->tick + 1, 1);
}

const ep_event *ep_world_take_events(ep_world *world, size_t *count)
{
    assert(world->state.undo_log == NULL);
    *count = world->state.events.count;
    world->state.events.count = 0;
    return world->state.events.items;
}

ep_stats ep_world_stats(const ep_world *world)
{
    return (ep_stats){
        .entities = world->state.entities.living,
        .systems = world->universe.system_count,
        .frames = world->universe.frame_count,
        .events = world->state.events_raised,
        .patches = world->state.patches,
        .looks = world->state.looks,
        .kepler_solves = world->universe.clock.kepler_solves,
    };
}

ep_world_work ep_world_work_done(const ep_world *world)
{
    return (ep_world_work){.visits = world->universe.visits,
                           .samples = world->universe.samples,
                           .looks = world->state.looks,
                           .kepler_solves = world->universe.clock.kepler_solves,
                           .guidance_steps = world->state.guidance_steps};
}

void ep_world_use_meter(ep_world *world, ep_replanning_meter meter)
{
    world->state.replanning = meter;
}
