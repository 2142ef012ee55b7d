// epicycle replay: show a moment of a save, or verify its history.
#include "server/cli/print.h"
#include "server/cli/quantities.h"

#include <inttypes.h>
#include <stdio.h>

static void print_verdict(const ep_arguments *arguments, ep_world *world, ep_replay_report report)
{
    // With --json, standard output holds the state and nothing else.
    (void)fprintf(ep_given(arguments, "json") != NULL ? stderr : stdout,
                  "%s: verified to tick %" PRId64 ", hash %016" PRIx64 " (commands: %" PRIu64 ", events: %" PRIu64
                  ", hashes: %" PRIu64 ", checkpoints: %" PRIu64 ")\n",
                  arguments->operands[0], ep_world_tick(world), ep_world_hash(world), report.commands, report.events,
                  report.marks, report.checkpoints);
}

static int replay(const ep_arguments *arguments)
{
    ep_error error;
    double time;
    if (ep_given(arguments, "at") != NULL && !ep_parse_duration(ep_given(arguments, "at"), &time, &error)) {
        return ep_usage_error(arguments, "--at: %s", error.message);
    }
    ep_replay_options wanted = {ep_given(arguments, "at") != NULL ? &time : NULL,
                                ep_given(arguments, "verify") != NULL};
    ep_replay_report report;
    ep_store *store = ep_store_open(arguments->operands[0], EP_STORE_READ, &error);
    ep_world *world = store != NULL ? ep_store_load(store, wanted, &report, &error) : NULL;
    ep_store_close(store);
    if (world != NULL && wanted.verifies) {
        print_verdict(arguments, world, report);
    }
    bool shows_state = !wanted.verifies || ep_given(arguments, "at") != NULL || ep_given(arguments, "json") != NULL ||
                       ep_given(arguments, "frame") != NULL;
    bool is_well = world != NULL && (!shows_state || ep_print_state(world, ep_given(arguments, "frame"),
                                                                    ep_given(arguments, "json") != NULL, &error));
    ep_world_destroy(world);
    return is_well ? 0 : ep_report(&error);
}

static const ep_option OPTIONS[] = {
    {"verify", NULL, "Replay from the start, and check every hash, checkpoint and event."},
    {"at", "DURATION", "The world time to show, rounded up to a whole tick."},
    {"json", NULL, "Print the state as one line of JSON."},
    {"frame", "FRAME", "Describe the state in this frame."},
    {0},
};

const ep_subcommand ep_replay_subcommand = {
    .name = "replay",
    .synopsis = "FILE [--verify] [--at DURATION] [--json] [--frame FRAME]",
    .summary = "Prints a save's state at its end or at any moment. It never changes FILE, and works beside a server.",
    .example = "world.db --at 1.5h --json",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS},
    .run = replay,
};
