// epicycle check: say whether a world loads.
#include "server/cli/dry_run.h"
#include "server/cli/options.h"
#include "server/cli/print.h"

#include <stdio.h>

static size_t count_bodies(const ep_body_def *bodies, size_t count)
{
    size_t total = count;
    for (size_t i = 0; i < count; i++) {
        total += count_bodies(bodies[i].bodies, bodies[i].body_count);
    }
    return total;
}

static void print_summary(const char *name, const ep_world *world)
{
    const ep_world_def *def = ep_world_definition(world);
    size_t bodies = 0;
    for (size_t i = 0; i < def->system_count; i++) {
        bodies += count_bodies(def->systems[i].bodies, def->systems[i].body_count);
    }
    printf("%s: ok at %.15g s and %d Hz (systems: %zu, bodies: %zu, entities: %zu, timed commands: %zu)\n", name,
           ep_world_time(world), def->tick_hz, def->system_count, bodies, ep_world_stats(world).entities,
           def->command_count);
}

static int check(const ep_arguments *arguments)
{
    ep_error error;
    ep_world_source source = {0};
    ep_world *world = ep_source_open(&source, arguments->operands[0], &error)
                          ? ep_source_load(&source, NULL, ep_print_event, &error)
                          : NULL;
    bool is_sound = world != NULL && (source.kind != EP_SOURCE_FILE || ep_world_definition(world)->command_count == 0 ||
                                      ep_dry_run_timed_commands(&source.file, &error));
    ep_source_close(&source);
    if (!is_sound) {
        ep_world_destroy(world);
        return ep_report(&error);
    }
    print_summary(arguments->operands[0], world);
    ep_world_destroy(world);
    return 0;
}

const ep_subcommand ep_check_subcommand = {
    .name = "check",
    .synopsis = "WORLD",
    .summary =
        "Loads a world, starts its script and tries its commands, or names the line and the cause of the first fault.",
    .example = "moon.json",
    .least_operands = 1,
    .most_operands = 1,
    .run = check,
};
