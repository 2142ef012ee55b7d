// The world and the journal of the row `battle`, in one thread and with no sockets or snapshots.
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/wire/packet.h"
#include "server/cli/bot_steering.h"
#include "server/rpc/script_queries.h"
#include "server/session/firing.h"
#include "server/session/saving.h"
#include "server/store/store.h"
#include "sim/base/keyed_sort.h"
#include "sim/base/text.h"
#include "sim/query/armament.h"
#include "sim/world/authority.h"
#include "tools/bench/battlefield.h"
#include "tools/bench/bench.h"
#include "tools/bench/host.h"

enum {
    PLAYERS = 4016,
    SLICE_MS = EP_BOT_ROUND_MS / EP_BOT_SLICES,
    /// About what a disk takes for one, while events wait for the next.
    COMMIT_MS = 20,
    /// Twice the flight of the longest shot.
    SETTLING_SECONDS = 10
};

typedef enum part {
    TICKING,
    STEERING,
    FIRING,
    RECORDING,
    SEALING,
    STORING, ///< The one part that a server gives to another thread.
    PARTS
} part;

typedef struct tally {
    double seconds[PARTS];
    double ticks, inputs, shots, events, commits;
    ep_keyed_list tick_seconds; ///< The world's thread's work from each tick to the next.
} tally;

typedef struct melee {
    ep_context context;
    ep_store *store;
    ep_session *sessions;
    ep_bot_mind minds[PLAYERS];
    ep_random random;
    int64_t now; ///< Milliseconds.
    double lap_start, since_tick;
    double clock_cost; ///< Of reading it, which is a call to the kernel.
    tally sum;
} melee;

/// Charges the time since the last lap to a part.
static void lap(melee *run, part spent_on)
{
    double now = bench_clock();
    double spent = now - run->lap_start - run->clock_cost;
    run->sum.seconds[spent_on] += spent;
    run->since_tick += spent_on != STORING ? spent : 0;
    run->lap_start = now;
}

static double cost_of_clock(void)
{
    enum {
        READINGS = 10000
    };
    double first = bench_clock();
    for (int i = 1; i < READINGS; i++) {
        bench_clock();
    }
    return (bench_clock() - first) / READINGS;
}

static void record_events(melee *run)
{
    size_t count;
    const ep_event *events = ep_world_take_events(run->context.world, &count);
    for (size_t i = 0; i < count; i++) {
        ep_record_event(&run->context.saving.recorder, &events[i]);
    }
    ep_await_store(&run->context);
    run->sum.events += (double)count;
    lap(run, RECORDING);
}

static void tick(melee *run)
{
    EP_PUSH(&run->sum.tick_seconds, (ep_keyed_id){.key = run->since_tick});
    run->since_tick = 0;
    ep_scripting_advance(run->context.scripting, ep_world_tick(run->context.world) + 1, SIZE_MAX);
    ep_keep_poses(&run->context);
    run->sum.ticks++;
    lap(run, TICKING);
    record_events(run);
}

static void fire(melee *run, const ep_session *session, ep_id entity)
{
    ep_triggered_weapon weapon;
    ep_error error;
    lap(run, STEERING);
    bench_require(ep_weapon_on_trigger(run->context.world, entity, 0, &weapon), "a player has no weapon");
    double seen_at = ep_world_time(run->context.world) - 0.1;
    ep_id_text id = ep_id_as_text(entity);
    ep_command command = {
        .method = EP_WEAPON_FIRE,
        .params.weapon_fire = {.entity = id.text, .weapon = weapon.name, .seen_at = seen_at > 0 ? &seen_at : NULL}};
    bench_require(ep_submit_fire(&run->context, session, &command, &(ep_id){0}, &error), "%s", error.message);
    run->sum.shots++;
    lap(run, FIRING);
}

/// The bots' own steering is not timed. A ship that has been wrecked is refused, as it would be by a server.
static void take_inputs(melee *run, size_t first, size_t end)
{
    static ep_input inputs[PLAYERS];
    for (size_t i = first; i < end; i++) {
        ep_input exact = ep_bot_steer(&run->minds[i], &run->random, run->now);
        inputs[i] = ep_input_rounded(&exact);
        inputs[i].triggers = exact.triggers;
    }
    run->lap_start = bench_clock();
    for (size_t i = first; i < end; i++) {
        ep_id_text id;
        ep_error error;
        ep_command command = ep_input_command(&inputs[i], &id);
        if (ep_world_apply_for(run->context.world, ep_viewer_of(&run->sessions[i]), &command, NULL, &error)) {
            ep_record_input(&run->context.saving.recorder, &inputs[i]);
            if (inputs[i].triggers != 0) {
                fire(run, &run->sessions[i], inputs[i].entity);
            }
        }
    }
    run->sum.inputs += (double)(end - first);
    lap(run, STEERING);
    record_events(run);
}

static void commit(melee *run)
{
    ep_context *context = &run->context;
    ep_error error;
    context->now = (double)run->now / 1000;
    ep_keep_saving(context);
    context->effects.count = 0;
    lap(run, SEALING);
    if (context->saving.is_with_store) {
        bench_require(ep_store_write(run->store, &context->saving.sealed, &error), "%s", error.message);
        lap(run, STORING);
        ep_note_stored(context, &(ep_io_event){.kind = EP_STORED});
        run->sum.commits++;
        lap(run, SEALING);
    }
}

static void play(melee *run, double seconds)
{
    ep_world *world = run->context.world;
    run->sum.tick_seconds.count = 0;
    run->sum = (tally){.tick_seconds = run->sum.tick_seconds};
    run->lap_start = bench_clock();
    for (int64_t end = run->now + (int64_t)(1000 * seconds); run->now < end;) {
        run->now += SLICE_MS;
        while (ep_world_tick(world) < run->now * ep_world_tick_hz(world) / 1000) {
            tick(run);
        }
        size_t slice = (size_t)(run->now / SLICE_MS % EP_BOT_SLICES);
        take_inputs(run, PLAYERS * slice / EP_BOT_SLICES, PLAYERS * (slice + 1) / EP_BOT_SLICES);
        if (run->now % COMMIT_MS == 0) {
            commit(run);
        }
    }
}

static ep_world *make_world(void)
{
    bench_write_battlefield(PLAYERS);
    FILE *file = fopen(BENCH_WORLD, "r");
    char *json = NULL;
    ssize_t size = file != NULL ? getdelim(&json, &(size_t){0}, '\0', file) : 0;
    bench_require(size > 0 && fclose(file) == 0, "cannot read %s", BENCH_WORLD);
    ep_world *world = bench_read_world(json, (size_t)size);
    ep_world_take_events(world, &(size_t){0});
    free(json);
    return world;
}

static void fail_on_line(void *context, const char *line)
{
    (void)context;
    bench_require(false, "%s", line);
}

static void start(melee *run)
{
    ep_context *context = &run->context;
    ep_error error;
    context->world = make_world();
    context->warp = 1;
    context->saving.recorder = ep_recorder_start(context->world);
    context->scripting = ep_scripting_create(&(ep_scripting_settings){
        .reach = ep_script_reach_of(context->world, &context->saving.recorder), .log = fail_on_line});
    unlink(BENCH_SAVE "-wal");
    unlink(BENCH_SAVE "-shm");
    unlink(BENCH_SAVE);
    run->store = ep_store_open(BENCH_SAVE, EP_STORE_CREATE, &error);
    bench_require(run->store != NULL && ep_start_save(run->store, &context->saving.recorder, 1, NULL, &error), "%s",
                  error.message);
    run->sessions = ep_allocate(PLAYERS * sizeof *run->sessions);
    for (size_t i = 0; i < PLAYERS; i++) {
        run->sessions[i].claims.role = EP_ROLE_PLAYER;
        ep_format(run->sessions[i].claims.account, sizeof run->sessions[i].claims.account, "bot-%zu", i);
        run->minds[i] = (ep_bot_mind){.entity = i + 1, .walks = i % 2 == 0, .fires = true};
    }
    run->random.seed = 2;
    run->clock_cost = cost_of_clock();
}

static void print_parts(tally *sum, double seconds)
{
    const struct {
        const char *name;
        double count;
    } ROWS[PARTS] = {[TICKING] = {"ticks, with the script", sum->ticks},
                     [STEERING] = {"inputs", sum->inputs},
                     [FIRING] = {"firing", sum->shots},
                     [RECORDING] = {"recording events", sum->events},
                     [SEALING] = {"sealing commits", sum->commits},
                     [STORING] = {"writing them to the save", sum->commits}};
    double own = 0;
    for (part i = 0; i < PARTS; i++) {
        bench_figure(ROWS[i].name, "%.1f ms a second, for %.0f of %.2f us", 1e3 * sum->seconds[i] / seconds,
                     ROWS[i].count / seconds, 1e6 * sum->seconds[i] / ROWS[i].count);
        own += i != STORING ? sum->seconds[i] : 0;
    }
    ep_keyed_list *ticks = &sum->tick_seconds;
    ep_keyed_sort(ticks);
    bench_figure("all but the writing", "%.1f ms a second; 99%% of ticks within %.1f ms, and all within %.1f ms",
                 1e3 * own / seconds, 1e3 * ticks->items[ticks->count * 99 / 100].key,
                 1e3 * ticks->items[ticks->count - 1].key);
}

void bench_melee(void)
{
    double seconds = bench_seconds(120);
    printf("the world and the journal of a battle of %d, for %g s of its time\n", PLAYERS, seconds);
    melee *run = EP_NEW(melee);
    start(run);
    play(run, SETTLING_SECONDS);
    size_t size = ep_store_size(run->store);
    play(run, seconds);

    ep_world *world = run->context.world;
    print_parts(&run->sum, seconds);
    bench_figure("growth of the save", "%.1f GB a day",
                 (double)(ep_store_size(run->store) - size) / seconds * 86400e-9);
    bench_figure("at the end", "%zu shots in flight, and the hash %016" PRIx64, ep_world_shots_in_flight(world),
                 ep_world_hash(world));
    ep_store_close(run->store);
    ep_commit_clear(&run->context.saving.recorder.open);
    ep_scripting_destroy(run->context.scripting);
    ep_pose_history_free(&run->context.poses);
    ep_world_destroy(world);
    ep_keyed_list_free(&run->sum.tick_seconds);
    free(run->context.effects.items);
    free(run->sessions);
    free(run);
}
