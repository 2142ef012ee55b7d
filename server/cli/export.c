// epicycle export: a save's state, events or trajectories, for other programs.
#include "proto/json/records.h"
#include "server/cli/csv.h"
#include "server/cli/moment_file.h"
#include "server/cli/open_save.h"
#include "server/cli/progress.h"
#include "server/cli/quantities.h"
#include "server/cli/replay_cursor.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define VECTOR(key) key ".0", key ".1", key ".2"

static const char *const EVENT_COLUMNS[] = {
    "seq",    "tick",   "time",    "event", "entity",  "frame",    VECTOR("position"), VECTOR("velocity"),
    "from",   "to",     "other",   "part",  "account", "maneuver", VECTOR("delta_v"),  "speed",
    "method", "reason", "message", "name",  "data",    NULL};
static const char *const TRAJECTORY_COLUMNS[] = {"tick",
                                                 "time",
                                                 "id",
                                                 "name",
                                                 "class",
                                                 "owner",
                                                 "frame",
                                                 "motion",
                                                 VECTOR("position"),
                                                 VECTOR("velocity"),
                                                 "orientation.w",
                                                 "orientation.x",
                                                 "orientation.y",
                                                 "orientation.z",
                                                 VECTOR("angular_velocity"),
                                                 NULL};

typedef struct extract {
    const ep_arguments *arguments;
    ep_open_save opened;
    bool is_csv;
    int64_t first, last; ///< Ticks.
    ep_error *error;
} extract;

static bool export_state(const extract *job)
{
    ep_world *world = ep_save_load(&job->opened, ep_given(job->arguments, "at"), "--at", job->error);
    if (world != NULL) {
        ep_print_moment(world);
    }
    ep_world_destroy(world);
    return world != NULL;
}

static void show_progress(const extract *job, int64_t tick)
{
    ep_show_progress((double)(tick - job->first) / (double)(job->last - job->first + 1));
}

static bool export_events(const extract *job)
{
    enum {
        PAGE = 10000
    };
    ep_csv sheet = {.columns = job->is_csv ? EVENT_COLUMNS : NULL};
    ep_print_heading(sheet);
    bool is_well = true;
    for (uint64_t after = 0, count = PAGE; is_well && count == PAGE && !ferror(stdout);) {
        ep_commit page = {0};
        is_well = ep_store_events(job->opened.store, after, PAGE, &page, job->error);
        count = page.events.count;
        EP_EACH (event, &page.events) {
            if (event->tick >= job->first && event->tick <= job->last) {
                ep_end_progress();
                ep_print_record(sheet, ep_json_parse(event->json, strlen(event->json), &(ep_error){0}));
                show_progress(job, event->tick);
            }
            after = event->seq;
        }
        ep_commit_clear(&page);
    }
    return is_well;
}

/// Returns how many it printed. An entity that does not exist yet, or any more, is passed over.
static size_t print_sample(const extract *job, ep_csv sheet, ep_world *world)
{
    const char *wanted = ep_given(job->arguments, "entity");
    ep_id id = ep_world_next_entity(world, 0);
    ep_entity_info info;
    size_t count = 0;
    ep_end_progress();
    for (bool has_next = wanted == NULL ? id != 0 : ep_world_find_entity(world, wanted, &id, job->error); has_next;
         has_next = wanted == NULL && id != 0) {
        if (ep_world_get_entity(world, id, ep_given(job->arguments, "frame"), &info, job->error)) {
            cJSON *record = ep_entity_json(&info);
            ep_json_set_number(record, "tick", (double)ep_world_tick(world));
            ep_json_set_number(record, "time", ep_world_time(world));
            ep_print_record(sheet, record);
            count++;
        }
        id = ep_world_next_entity(world, id);
    }
    return count;
}

static bool export_trajectories(const extract *job)
{
    enum {
        SAMPLES = 1000
    };
    int hz = job->opened.history.tick_hz;
    double every = (double)(job->last - job->first) / hz / SAMPLES;
    ep_csv sheet = {.columns = job->is_csv ? TRAJECTORY_COLUMNS : NULL};
    ep_replay_cursor cursor = {0};
    bool is_well = ep_duration_option(job->arguments, "every", &every, job->error) &&
                   ep_replay_cursor_open(&cursor, &job->opened, job->first, job->error);
    int64_t step = (int64_t)fmax((double)ep_instant_ceiling(ep_instant_from_seconds(every, hz)), 1);
    size_t count = 0;
    ep_print_heading(is_well ? sheet : (ep_csv){0});
    if (is_well) {
        job->error->reason = EP_OK;
    }
    for (int64_t tick = job->first; is_well && tick <= job->last && !ferror(stdout); tick += step) {
        is_well = ep_replay_cursor_play_to(&cursor, tick, job->error);
        count += is_well && ep_world_tick(cursor.world) == tick ? print_sample(job, sheet, cursor.world) : 0;
        show_progress(job, tick);
    }
    ep_replay_cursor_close(&cursor);
    return is_well && (count > 0 || job->error->reason == EP_OK);
}

static bool find_span(extract *job)
{
    const ep_save_summary *history = &job->opened.history;
    int64_t start = history->stretches.items[0].first_tick;
    int64_t end = history->stretches.items[history->stretches.count - 1].last_tick;
    ep_moment from;
    ep_moment to;
    bool is_found =
        ep_save_moment(&job->opened, ep_given_or(job->arguments, "from", "0"), "--from", &from, job->error) &&
        ep_save_moment(&job->opened, ep_given(job->arguments, "to"), "--to", &to, job->error);
    job->first = is_found && from.tick > start ? from.tick : start;
    job->last = is_found && to.tick < end ? to.tick : end;
    return is_found &&
           (job->first <= job->last || EP_INVALID(job->error, "", "%s has no history in that span", job->opened.path));
}

static const struct {
    const char *name;
    const char *options; ///< Those that it takes, between spaces.
    bool (*run)(const extract *job);
} KINDS[] = {
    {"state", " at ", export_state},
    {"events", " from to format ", export_events},
    {"trajectories", " from to format every entity frame ", export_trajectories},
};

static const char *stray_option(const ep_arguments *arguments, const char *allowed)
{
    for (size_t i = 0; ep_option_at(arguments->subcommand, i) != NULL; i++) {
        char word[32];
        ep_format(word, sizeof word, " %s ", ep_option_at(arguments->subcommand, i)->name);
        if (arguments->flags[i] != NULL && strstr(allowed, word) == NULL) {
            return ep_option_at(arguments->subcommand, i)->name;
        }
    }
    return NULL;
}

static int export_save(const ep_arguments *arguments)
{
    const char *format = ep_given_or(arguments, "format", "csv");
    size_t kind = 0;
    while (kind < EP_COUNT(KINDS) && strcmp(KINDS[kind].name, arguments->operands[0]) != 0) {
        kind++;
    }
    if (kind == EP_COUNT(KINDS) || (strcmp(format, "csv") != 0 && strcmp(format, "jsonl") != 0)) {
        return ep_usage_error(arguments, kind == EP_COUNT(KINDS) ? "WHAT must be state, events or trajectories"
                                                                 : "--format must be csv or jsonl");
    }
    if (stray_option(arguments, KINDS[kind].options) != NULL) {
        return ep_usage_error(arguments, "--%s does not go with %s", stray_option(arguments, KINDS[kind].options),
                              KINDS[kind].name);
    }
    ep_error error;
    extract job = {.arguments = arguments, .is_csv = strcmp(format, "csv") == 0, .error = &error};
    bool is_well = ep_save_open(&job.opened, arguments->operands[1], EP_STORE_READ, &error) && find_span(&job) &&
                   KINDS[kind].run(&job);
    ep_save_close(&job.opened);
    return is_well ? 0 : ep_option_error(arguments, &error);
}

static const ep_option OPTIONS[] = {
    {.name = "at", .value = "MOMENT", .help = "For the state. " EP_MOMENT_HELP},
    {.name = "from", .value = "MOMENT", .help = "For events and trajectories. By default, the start."},
    {.name = "to", .value = "MOMENT", .help = "By default, the end."},
    {.name = "format", .value = "FORMAT", .help = "csv, the default, or jsonl."},
    {.name = "every",
     .value = "DURATION",
     .help = "Between the samples of a trajectory. By default, a thousandth of the span."},
    {.name = "entity", .value = "ENTITY", .help = "Only this one's trajectory."},
    {.name = "frame", .value = "FRAME", .help = "Describe trajectories in this frame."},
    {0},
};

const ep_subcommand ep_export_subcommand = {
    .name = "export",
    .synopsis = "WHAT FILE [OPTIONS]",
    .summary =
        "Prints a save's state, events or trajectories. The state is JSON that serves as a WORLD, with the same hash.",
    .example = "trajectories world.db --entity courier --frame Earth --every 60",
    .least_operands = 2,
    .most_operands = 2,
    .options = {OPTIONS},
    .run = export_save,
};
