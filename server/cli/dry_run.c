#include "server/cli/dry_run.h"

#include "sim/base/error.h"
#include "sim/lookup/lookup.h"

#include <stdio.h>

typedef enum verdict {
    MAY_WORK,
    IS_DOUBTFUL,
    MUST_FAIL,
} verdict;

typedef struct queued {
    const ep_command *command;
    int64_t tick;
} queued;

static int compare_queued(const void *left, const void *right)
{
    const queued *a = left;
    const queued *b = right;
    return a->tick != b->tick ? EP_ORDER(a->tick, b->tick) : EP_ORDER(a->command, b->command);
}

/// The world that the untimed commands make.
static ep_world *create_untimed(const ep_world_def *source, ep_error *error)
{
    EP_ARRAY(ep_command) untimed = {0};
    for (size_t i = 0; i < source->command_count; i++) {
        if (source->commands[i].at == NULL) {
            EP_PUSH(&untimed, source->commands[i]);
        }
    }
    ep_world_def definition = *source;
    definition.commands = untimed.items;
    definition.command_count = untimed.count;
    ep_world *world = ep_world_create(&definition, error);
    free(untimed.items);
    return world;
}

static bool check_not_past(const double *time, const char *path, double now, ep_error *error)
{
    return time == NULL || *time >= now ||
           EP_FAIL(error, EP_TIME_PASSED, path, "%.15g is in the past by then; the command runs at %.15g", *time, now);
}

/// Applies a command at time 0, allowing for what in it depends on the time being `now`.
static bool apply_early(ep_world *world, ep_command command, double now, ep_error *error)
{
    const ep_trigger *trigger = command.method == EP_MANEUVER_ADD    ? &command.params.maneuver_add.trigger
                                : command.method == EP_MANEUVER_EDIT ? command.params.maneuver_edit.trigger
                                                                     : NULL;
    ep_placement *where = command.method == EP_ENTITY_SPAWN      ? &command.params.spawn.where
                          : command.method == EP_ENTITY_TELEPORT ? &command.params.teleport.where
                                                                 : NULL;
    ep_orbit_def orbit;
    double epoch;
    if (where != NULL && where->orbit != NULL && where->orbit->epoch != NULL) {
        orbit = *where->orbit;
        epoch = ep_max(*orbit.epoch - now, -EP_MAX_TIME);
        orbit.epoch = &epoch;
        where->orbit = &orbit;
    }
    return check_not_past(trigger != NULL ? trigger->time : NULL, "trigger.time", now, error) &&
           check_not_past(command.method == EP_TIMER_SET ? command.params.timer_set.time : NULL, "time", now, error) &&
           ep_world_apply(world, &command, NULL, error);
}

static const char *new_name(const ep_command *command)
{
    return command->method == EP_ENTITY_SPAWN ? command->params.spawn.name
           : command->method == EP_ENTITY_SET ? command->params.set.name
                                              : NULL;
}

static bool names_interior(const ep_command *command)
{
    const char *frame = command->method == EP_ENTITY_SPAWN      ? command->params.spawn.where.frame
                        : command->method == EP_ENTITY_TELEPORT ? command->params.teleport.where.frame
                        : command->method == EP_PLAYER_SPAWN && command->params.player.spawn != NULL
                            ? command->params.player.spawn->where.frame
                            : NULL;
    return frame != NULL && ep_names_interior(frame);
}

static verdict verdict_on(ep_world *world, const ep_command *command, ep_reason reason)
{
    const char *name = new_name(command);
    // A script may make any class, body or entity in the meantime.
    bool is_scripted = ep_world_definition(world)->script != NULL;
    if (reason == EP_INVALID_PARAMS || reason == EP_TIME_PASSED ||
        (reason == EP_NAME_TAKEN && name != NULL && ep_authored_body(&world->directory, name) != NULL)) {
        return MUST_FAIL;
    }
    if (reason == EP_UNKNOWN_CLASS || (reason == EP_UNKNOWN_FRAME && !names_interior(command))) {
        return is_scripted ? MAY_WORK : MUST_FAIL;
    }
    bool is_about_names =
        reason == EP_UNKNOWN_ENTITY || reason == EP_UNKNOWN_FRAME || reason == EP_NAME_TAKEN || reason == EP_WRONG_KIND;
    return is_about_names && !is_scripted ? IS_DOUBTFUL : MAY_WORK;
}

bool ep_dry_run_timed_commands(const ep_world_file *file, ep_error *error)
{
    enum {
        MOST_WARNINGS = 20 ///< Finding the line of each reads the file again.
    };
    const ep_world_def *definition = &file->definition;
    ep_world *world = create_untimed(definition, error);
    if (world == NULL) {
        return false;
    }
    int hz = ep_world_tick_hz(world);
    EP_ARRAY(queued) timed = {0};
    for (size_t i = 0; i < definition->command_count; i++) {
        const ep_command *command = &definition->commands[i];
        if (command->at != NULL) {
            EP_PUSH(&timed, (queued){.command = command,
                                     .tick = ep_instant_ceiling(ep_instant_from_seconds(*command->at, hz))});
        }
    }
    EP_SORT(&timed, compare_queued);
    verdict found = MAY_WORK;
    // Once a command has failed for want of the true state, later ones may lack what it would have made.
    bool is_faithful = true;
    int warnings = 0;
    for (size_t i = 0; i < timed.count && found != MUST_FAIL; i++) {
        const ep_command *command = timed.items[i].command;
        if (apply_early(world, *command, ep_instant_seconds(ep_at_tick(timed.items[i].tick), hz), error)) {
            continue;
        }
        found = verdict_on(world, command, error->reason);
        found = found == MUST_FAIL && !is_faithful && error->reason == EP_UNKNOWN_FRAME ? IS_DOUBTFUL : found;
        is_faithful = is_faithful && command->method != EP_BODY_ADD;
        if (found == MUST_FAIL || (found == IS_DOUBTFUL && warnings++ < MOST_WARNINGS)) {
            ep_error_nest(error, "commands[%td].params", command - definition->commands);
            ep_world_file_blame(file, error);
        }
        if (found == IS_DOUBTFUL && warnings <= MOST_WARNINGS) {
            (void)fprintf(stderr, "warning: %s\n", error->message);
        }
    }
    free(timed.items);
    ep_world_destroy(world);
    return found != MUST_FAIL;
}
