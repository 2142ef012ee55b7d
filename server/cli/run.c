// epicycle run: advance a world as fast as possible, with no network.
#include "server/cli/offline_script.h"
#include "server/cli/print.h"
#include "server/cli/progress.h"
#include "server/cli/quantities.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"

/// Looks, or stepped ticks, between one round of printing and saving and the next.
enum {
    STRIDE = 50000
};

typedef struct run {
    ep_world *world;
    ep_store *save; ///< May be NULL.
    ep_event_printer *print;
    bool steps;
} run;

static bool advance(const run *job, ep_scripting *scripting, int64_t end)
{
    for (int i = 0; job->steps && i < STRIDE && ep_world_tick(job->world) < end; i++) {
        ep_world_step(job->world);
        ep_scripting_react(scripting);
    }
    return job->steps ? ep_world_tick(job->world) >= end : ep_scripting_advance(scripting, end, STRIDE);
}

static bool run_for(const run *job, double seconds, ep_error *error)
{
    int hz = ep_world_tick_hz(job->world);
    int64_t ticks = ep_instant_ceiling(ep_instant_from_seconds(seconds, hz));
    if (ticks > ep_last_tick(hz) - ep_world_tick(job->world)) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "the run would go past the end of time, at %.0e s", EP_MAX_TIME);
    }
    int64_t end = ep_world_tick(job->world) + ticks;
    ep_recorder recorder = ep_recorder_start(job->world);
    ep_scripting *scripting = ep_open_offline_script(job->world, job->save != NULL ? &recorder : NULL);
    bool is_well = true;
    for (bool is_done = ticks == 0; is_well && !is_done;) {
        is_done = advance(job, scripting, end);
        ep_pass_events(job->world, job->save != NULL ? &recorder : NULL, job->print);
        if (job->save != NULL && (is_done || !job->steps || recorder.open.events.count > 0)) {
            ep_commit commit = ep_recorder_seal(&recorder, is_done);
            is_well = ep_store_write(job->save, &commit, error);
            ep_commit_clear(&commit);
        }
        ep_show_progress(1 - (double)(end - ep_world_tick(job->world)) / (double)ticks);
    }
    ep_scripting_destroy(scripting);
    ep_end_progress();
    return is_well;
}

/// Everything that can be refused is, before a save is filled or an event printed.
static bool check_first(ep_world_source *source, const char *frame, ep_error *error)
{
    ep_world *world = frame != NULL ? ep_source_load(source, NULL, NULL, error) : NULL;
    bool is_sound = frame == NULL || (world != NULL && ep_check_frame(world, frame, error));
    ep_world_destroy(world);
    return is_sound;
}

static bool start(run *job, const ep_arguments *arguments, ep_error *error)
{
    ep_world_source source = {0};
    if (ep_source_open(&source, arguments->operands[0], error) &&
        check_first(&source, ep_given(arguments, "frame"), error)) {
        const char *path = ep_given(arguments, "save");
        job->save = path != NULL ? ep_store_open(path, EP_STORE_CREATE, error) : NULL;
        job->world = path == NULL || job->save != NULL ? ep_source_load(&source, job->save, job->print, error) : NULL;
    }
    ep_source_close(&source);
    return job->world != NULL;
}

static int run_world(const ep_arguments *arguments)
{
    ep_error error;
    double seconds = 0;
    if (ep_given(arguments, "for") == NULL) {
        return ep_usage_error(arguments, "--for is missing");
    }
    if (!ep_duration_option(arguments, "for", &seconds, &error)) {
        return ep_option_error(arguments, &error);
    }
    bool as_json = ep_given(arguments, "json") != NULL;
    run job = {.print = as_json ? ep_print_event_json : ep_print_event, .steps = ep_given(arguments, "step") != NULL};
    bool is_well = start(&job, arguments, &error) && run_for(&job, seconds, &error) &&
                   ep_print_state(job.world, ep_given(arguments, "frame"), as_json, &error);
    ep_store_close(job.save);
    ep_world_destroy(job.world);
    return is_well ? 0 : ep_report(&error);
}

static const ep_option OPTIONS[] = {
    {.name = "for",
     .value = "DURATION",
     .help = "Seconds, or a unit as in 1.5h, 30d or 2y. Rounded up to a whole tick."},
    {.name = "json", .value = NULL, .help = "Print one line of JSON for each event, and one for the state."},
    {.name = "frame", .value = "FRAME", .help = "Describe the final state in this frame."},
    {.name = "step", .value = NULL, .help = "Look at every entity on every tick: slow, and the same outcome."},
    {.name = "save", .value = "FILE", .help = "Write a new save with the whole history."},
    {0},
};

const ep_subcommand ep_run_subcommand = {
    .name = "run",
    .synopsis = "WORLD --for DURATION [--json] [--frame FRAME] [--step] [--save FILE]",
    .summary = "Runs a world as fast as it can, and prints its events and its final state. It never changes WORLD.",
    .example = "demo --for 5d",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS},
    .run = run_world,
};
