// epicycle replay: show a moment of a save, verify its history, or play it to clients.
#include "server/cli/host.h"
#include "server/cli/open_save.h"
#include "server/cli/print.h"
#include "server/cli/progress.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"

#include <inttypes.h>
#include <stdio.h>

static void print_verdict(const ep_arguments *arguments, const ep_open_save *opened, ep_world *world,
                          ep_replay_report report)
{
    // With --json, standard output holds the state and nothing else.
    FILE *out = ep_given(arguments, "json") != NULL ? stderr : stdout;
    ep_stretch old = report.unreproduced;
    if (old.rules != 0) {
        (void)fprintf(
            out,
            "%s: older rules wrote the stretch from %.15g s to %.15g s, and version %d does not reproduce it; its "
            "checkpoints are sound\n",
            opened->path, ep_save_seconds(opened, old.first_tick),
            ep_save_seconds(opened, old.last_tick < ep_world_tick(world) ? old.last_tick : ep_world_tick(world)),
            EP_RULES_VERSION);
    }
    (void)fprintf(out,
                  "%s: verified%s to tick %" PRId64 ", hash %016" PRIx64 " (commands: %" PRIu64 ", events: %" PRIu64
                  ", hashes: %" PRIu64 ", checkpoints: %" PRIu64 ")\n",
                  opened->path, old.rules != 0 ? " otherwise" : "", ep_world_tick(world), ep_world_hash(world),
                  report.commands, report.events, report.marks, report.checkpoints);
}

static ep_world *verify(const ep_arguments *arguments, const ep_open_save *opened, ep_error *error)
{
    ep_moment moment;
    ep_replay_report report;
    ep_world *world = ep_save_moment(opened, ep_given(arguments, "at"), "--at", &moment, error)
                          ? ep_store_verify(opened->store, moment, &report, error)
                          : NULL;
    ep_end_progress();
    if (world != NULL) {
        print_verdict(arguments, opened, world, report);
    }
    return world;
}

static bool show(const ep_arguments *arguments, const ep_open_save *opened, ep_error *error)
{
    const char *at = ep_given(arguments, "at");
    const char *frame = ep_given(arguments, "frame");
    bool as_json = ep_given(arguments, "json") != NULL;
    bool verifies = ep_given(arguments, "verify") != NULL;
    ep_world *world = verifies ? verify(arguments, opened, error) : ep_save_load(opened, at, "--at", error);
    bool is_well = world != NULL && ((verifies && at == NULL && frame == NULL && !as_json) ||
                                     ep_print_state(world, frame, as_json, error));
    ep_world_destroy(world);
    return is_well;
}

/// Connecting may make a copy in the latest format, so it waits until the probes answer.
static bool fill_buffer(ep_host *host, ep_error *error)
{
    ep_playback_buffer *playback_buffer = host->hosted.settings.playback_buffer;
    ep_open_save opened = {.path = host->path, .store = host->hosted.store};
    ep_moment moment = {0};
    bool is_filled = ep_store_connect(opened.store, error) &&
                     ep_store_summarize(opened.store, &opened.history, error) &&
                     ep_save_moment(&opened, ep_given_or(host->arguments, "at", "0"), "--at", &moment, error);
    ep_save_summary_free(&opened.history);
    playback_buffer->tick = moment.tick;
    is_filled = is_filled && ep_store_fetch(opened.store, playback_buffer, error);
    host->hosted.world = playback_buffer->world;
    playback_buffer->world = NULL;
    return is_filled;
}

static int play(const ep_arguments *arguments)
{
    ep_playback_buffer playback_buffer = {.fetch = EP_SEEK};
    ep_host host = {.path = arguments->operands[0], .alias = "replaying", .load = fill_buffer};
    ep_error error;
    if (!ep_host_configure(&host, arguments, &error)) {
        return ep_option_error(arguments, &error);
    }
    host.hosted.settings.playback_buffer = &playback_buffer;
    host.hosted.store = ep_store_claim(host.path, EP_STORE_READ, &error);
    int status = ep_host_run(&host, &error);
    ep_commit_clear(&playback_buffer.commit);
    return status;
}

static int replay(const ep_arguments *arguments)
{
    bool serves = ep_given(arguments, "serve") != NULL;
    if (serves && (ep_given(arguments, "verify") != NULL || ep_given(arguments, "json") != NULL ||
                   ep_given(arguments, "frame") != NULL)) {
        return ep_usage_error(arguments, "--serve does not go with --verify, --json or --frame");
    }
    if (serves) {
        return play(arguments);
    }
    ep_open_save opened = {0};
    ep_error error;
    bool is_well =
        ep_save_open(&opened, arguments->operands[0], EP_STORE_READ, &error) && show(arguments, &opened, &error);
    int status = is_well ? 0 : ep_option_error(arguments, &error);
    ep_save_close(&opened);
    return status;
}

static const ep_option OPTIONS[] = {
    {.name = "verify",
     .value = NULL,
     .help = "Replay from the start, and check every row, hash, checkpoint and event."},
    {.name = "at", .value = "MOMENT", .help = EP_MOMENT_HELP},
    {.name = "json", .value = NULL, .help = "Print the state as one line of JSON."},
    {.name = "frame", .value = "FRAME", .help = "Describe the state in this frame."},
    {.name = "serve",
     .value = NULL,
     .help = "Play it to clients, from the start or --at. The options below are for this."},
    {0},
};

const ep_subcommand ep_replay_subcommand = {
    .name = "replay",
    .synopsis = "FILE [--verify] [--at MOMENT] [--json] [--frame FRAME] [--serve]",
    .summary = "Prints a save's state at its end or at any moment. It never changes FILE, and works beside a server.",
    .example = "world.db --at 1.5h --json",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS, ep_hosting_options, ep_signing_options, ep_provider_options},
    .run = replay,
};
