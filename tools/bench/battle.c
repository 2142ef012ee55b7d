// The real server with 4,000 light bots and 16 that decode. Half walk in one frame, half fly together, and all fire.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/client/platform.h"
#include "proto/client/replica_internal.h"
#include "proto/json/value.h"
#include "server/cli/bot_steering.h"
#include "sim/base/text.h"
#include "tools/bench/battlefield.h"
#include "tools/bench/bench.h"
#include "tools/bench/host.h"
#include "tools/bench/staleness_probe.h"

enum {
    PROBES = 16,
    SETTLING_SECONDS = 150, ///< For them to be told of all that they see, beside the shots.
    NEWCOMER_MS = 5000
};

/// BENCH_BOTS gives an even number up to the usual one, to find how many a smaller machine holds.
static int light_bots(void)
{
    const char *given = getenv("BENCH_BOTS");
    return given != NULL ? (int)strtol(given, NULL, 10) : 4000;
}

/// Something that has been spawned far off in one probe's view, and has not appeared there yet.
typedef struct newcomer {
    ep_id id;
    size_t probe;
    int64_t spawned_at;
} newcomer;

typedef struct battle {
    bench_host host;
    ep_client *admin;
    bench_probe *probes[PROBES];
    ep_bot_mind minds[PROBES];
    ep_random random;
    bool takes_notes;
    newcomer awaited;
    int64_t next_newcomer;
    double newcomers, total_delay, longest_delay;
} battle;

static cJSON *ask(ep_client *client, const char *method, const char *params)
{
    ep_error error;
    const char *result = ep_client_call(client, method, params, &error);
    bench_require(result != NULL, "%s: %s", method, error.message);
    return result != NULL ? ep_json_parse(result, strlen(result), &error) : NULL;
}

static double number_in(const cJSON *record, const char *key, int index)
{
    return cJSON_GetArrayItem(ep_json_get(record, key), index)->valuedouble;
}

/// The record of what is seven eighths of the way down a probe's view. The server ranks them, since what the probe has
/// of the farthest is seconds old, and one that it ranked could be out of its view.
static cJSON *far_neighbour(battle *run, size_t probe)
{
    enum {
        RANK = 896
    };
    char params[128];
    ep_format(params, sizeof params, "{\"entity\": \"%" PRIu64 "\", \"radius\": 100000, \"limit\": %d}",
              run->minds[probe].entity, RANK);
    cJSON *near = ask(run->admin, "entity.near", params);
    const cJSON *entities = ep_json_get(near, "entities");
    ep_format(params, sizeof params, "{\"entity\": \"%s\"}",
              ep_json_get_text(cJSON_GetArrayItem(entities, cJSON_GetArraySize(entities) - 1), "id"));
    cJSON_Delete(near);
    return ask(run->admin, "entity.get", params);
}

/// The clock starts before the request is sent.
static void spawn_newcomer(battle *run, size_t probe)
{
    char params[512];
    cJSON *record = far_neighbour(run, probe);
    bool walks = run->minds[probe].walks;
    ep_format(params, sizeof params,
              "{\"class\": \"%s\", \"frame\": \"%s\", \"position\": [%f, %f, %f], \"velocity\": [%f, %f, %f]}",
              walks ? "soldier" : "fighter", ep_json_get_text(record, "frame"), number_in(record, "position", 0),
              number_in(record, "position", 1) + (walks ? 2 : 100), number_in(record, "position", 2),
              number_in(record, "velocity", 0), number_in(record, "velocity", 1), number_in(record, "velocity", 2));
    cJSON_Delete(record);
    run->awaited = (newcomer){.probe = probe, .spawned_at = ep_milliseconds()};
    cJSON *made = ask(run->admin, "entity.spawn", params);
    ep_parse_id(ep_json_get_text(made, "id"), &run->awaited.id);
    cJSON_Delete(made);
}

static void time_newcomers(battle *run)
{
    enum {
        PATIENCE_MS = 20000
    };
    const newcomer *awaited = &run->awaited;
    int64_t now = ep_milliseconds();
    if (awaited->id == 0) {
        if (now >= run->next_newcomer) {
            spawn_newcomer(run, (size_t)run->newcomers % PROBES);
            run->next_newcomer = now + NEWCOMER_MS;
        }
        return;
    }
    const ep_replica_entity *held =
        ep_replica_find_entity(ep_client_replica(bench_probe_client(run->probes[awaited->probe])), awaited->id);
    if ((held != NULL && held->sample_count > 0) || now > awaited->spawned_at + PATIENCE_MS) {
        double delay = (double)(now - awaited->spawned_at) / 1000;
        run->newcomers++;
        run->total_delay += delay;
        run->longest_delay = fmax(run->longest_delay, delay);
        run->awaited.id = 0;
    }
}

static bool play_probes(void *context, size_t first, size_t end, ep_error *error)
{
    (void)error;
    battle *run = context;
    for (size_t i = first; i < end; i++) {
        ep_input input = ep_bot_steer(&run->minds[i], &run->random, ep_milliseconds());
        ep_replica_input(ep_client_replica(bench_probe_client(run->probes[i])), &input);
        bench_probe_poll(run->probes[i], run->takes_notes);
    }
    if (run->takes_notes) {
        time_newcomers(run);
    }
    return true;
}

/// They are bot-0 and those after the light ones. A player's entity has the id after its number.
static void join_probes(battle *run)
{
    for (size_t i = 0; i < PROBES; i++) {
        size_t number = i == 0 ? 0 : (size_t)light_bots() + i;
        char account[32];
        ep_format(account, sizeof account, "bot-%zu", number);
        char *token = bench_token("player", account);
        run->probes[i] = bench_probe_join(run->host.address, token, account);
        run->minds[i] = (ep_bot_mind){.entity = number + 1, .walks = number % 2 == 0, .fires = true};
        free(token);
    }
}

typedef struct reading {
    double wall, time, quick_ticks, sent, saved, processor, world, workers, handled;
} reading;

static reading read_server(const bench_host *host)
{
    char *metrics = bench_scrape(host);
    reading now = {
        .wall = (double)ep_milliseconds() / 1000,
        .time = bench_metric(metrics, "world_time_seconds"),
        .quick_ticks = bench_metric(metrics, "tick_seconds_bucket{le=\"0.012\"}"),
        .sent = bench_metric(metrics, "sent_bytes_total{transport=\"stream\"}") +
                bench_metric(metrics, "sent_bytes_total{transport=\"udp\"}"),
        .saved = bench_metric(metrics, "save_bytes"),
        .processor = bench_processor_seconds(host),
        .world = bench_thread_seconds(host, false),
        .workers = bench_thread_seconds(host, true),
        .handled = bench_metric(metrics, "script_calls_total{handler=\"hit\"}"),
    };
    free(metrics);
    return now;
}

static void print_server(reading first, reading last)
{
    double seconds = last.wall - first.wall;
    double ticks = 64 * (last.time - first.time);
    double processor = last.processor - first.processor;
    bench_figure("ticks a second", "%.2f", ticks / seconds);
    // Ticks that were run together, to catch up, count as slow.
    bench_figure("ticks within 12 ms", "%.1f%%", 100 * (last.quick_ticks - first.quick_ticks) / ticks);
    bench_figure("processor time for each player and second", "%.0f us",
                 1e6 * processor / seconds / (light_bots() + PROBES));
    bench_figure("of that, the world's thread and the workers", "%.0f%% and %.0f%%",
                 100 * (last.world - first.world) / processor, 100 * (last.workers - first.workers) / processor);
    bench_figure("to each client", "%.0f kbit/s", 8e-3 * (last.sent - first.sent) / seconds / (light_bots() + PROBES));
    bench_figure("hits that the script handled", "%.0f a second", (last.handled - first.handled) / seconds);
    bench_figure("growth of the save", "%.0f GB a day", (last.saved - first.saved) / seconds * 86400 / 1e9);
}

static void print_probes(const battle *run, bool walks, double seconds)
{
    bench_notes sum = {0};
    for (size_t i = 0; i < PROBES; i++) {
        bench_notes notes = run->minds[i].walks == walks ? bench_probe_notes(run->probes[i]) : (bench_notes){0};
        sum = (bench_notes){sum.snapshots + notes.snapshots, sum.near + notes.near, sum.fresh + notes.fresh,
                            fmax(sum.oldest, notes.oldest), fmax(sum.farthest, notes.farthest)};
    }
    bench_figure(walks ? "the walkers that decode" : "the ships that decode",
                 "%.1f snapshots a second, with %.1f%% of the nearest 20; longest wait %.1f s, farthest %.0f m",
                 sum.snapshots / seconds / (PROBES / 2.0), 100 * sum.fresh / sum.near, sum.oldest, sum.farthest);
}

void bench_battle(void)
{
    double seconds = bench_seconds(300);
    double settling = fmin(SETTLING_SECONDS, 4 * seconds);
    char duration[32];
    char count[32];
    ep_format(count, sizeof count, "%d", light_bots());
    printf("a battle of %s light bots and 16 that decode, for %g s\n", count, seconds);
    bench_write_battlefield(light_bots() + PROBES);
    battle run = {.host = bench_start_host(), .random.seed = 2};
    double empty = bench_resident_bytes(&run.host);
    ep_error error;
    run.admin = ep_client_connect(&(ep_client_options){run.host.address, run.host.admin_token}, &error);
    bench_require(run.admin != NULL, "%s", error.message);

    ep_format(duration, sizeof duration, "%g", settling + seconds + 8);
    bench_child bots = bench_start((const char *[]){bench_program(), "bots", count, "--light", "--fire", "--for",
                                                    duration, "--server", run.host.address, "--db", BENCH_SAVE, NULL});
    join_probes(&run);
    bench_await(bots, "have joined");
    ep_play_bots(PROBES, settling, play_probes, &run, &error);
    reading first = read_server(&run.host);
    run.takes_notes = true;
    run.next_newcomer = ep_milliseconds() + NEWCOMER_MS;
    ep_play_bots(PROBES, seconds, play_probes, &run, &error);
    reading last = read_server(&run.host);

    print_server(first, last);
    print_probes(&run, true, last.wall - first.wall);
    print_probes(&run, false, last.wall - first.wall);
    bench_figure("a far newcomer's delay", "%.1f s on average, and %.1f s at most, of %.0f",
                 run.total_delay / run.newcomers, run.longest_delay, run.newcomers);
    bench_figure("growth of resident memory, for each client", "%.0f KiB",
                 (bench_resident_bytes(&run.host) - empty) / (light_bots() + PROBES) / 1024);
    for (size_t i = 0; i < PROBES; i++) {
        bench_probe_close(run.probes[i]);
    }
    ep_client_close(run.admin);
    bench_figure("the bots say", "%s", bench_await(bots, "bots for"));
    struct rusage used = bench_finish(bots);
    bench_figure("and take", "%.0f%% of a core",
                 100 * (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) / (settling + seconds + 8));
    bench_stop_host(&run.host);
}
