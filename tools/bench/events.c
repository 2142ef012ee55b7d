// Delivering events to 4,000 players in a battle, with as many again who are out of range.
#include <inttypes.h>

#include "server/replication/event_queue.h"
#include "server/replication/replication.h"
#include "server/session/output.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/lookup/lookup.h"
#include "tools/bench/fake_clients.h"

enum {
    PLAYERS = 4000,
    HZ = 64,
    SECONDS = 5,
    TURNS = 3,
    BUDGET = 128000
};

typedef struct battle {
    ep_world *world;
    bench_clients all;
    ep_random random;
    double spent, sent, writes; ///< Seconds of delivery, and the events and the writes that came of them.
    double publishing;          ///< Seconds in which events were written, journalled and queued, whoever is sent them.
    double most_bytes;          ///< To one player.
    double *bytes;
} battle;

/// The first half of a side walk in one frame, 3 m apart, and the rest fly within 20 km.
static ep_id spawn(battle *fight, int number, int side)
{
    int half = number / 2;
    if (number % 2 == 0) {
        return bench_apply(fight->world, "entity.spawn",
                           "'class': 'character', 'owner': 'p%d', 'surface': {'body': 'Moon', 'latitude_deg': %.6f, "
                           "'longitude_deg': %.6f}",
                           number + side * PLAYERS, 5 + 1e-4 * (half % 45), 5 + 170 * side + 1e-4 * floor(half / 45.0));
    }
    ep_vec3 at = {.x = ep_random_between(&fight->random, -6e3, 6e3),
                  .y = ep_random_between(&fight->random, -6e3, 6e3),
                  .z = ep_random_between(&fight->random, -6e3, 6e3)};
    return bench_apply(fight->world, "entity.spawn",
                       "'owner': 'p%d', 'frame': 'Earth', 'position': [%f, %f, %f], 'velocity': [0, 0, -7650]",
                       number + side * PLAYERS, (side == 0 ? 6.8e6 : -6.8e6) + at.x, at.y, at.z);
}

/// Sessions are made directly, since 4,000 hellos would raise 16 million events of their own.
static void admit(battle *fight, ep_id entity)
{
    ep_context *context = &fight->all.core->context;
    size_t number = fight->all.clients++;
    ep_session_open(context, number, NULL);
    ep_session *session = context->sessions.items[number];
    session->is_authenticated = true;
    session->claims.role = EP_ROLE_PLAYER;
    ep_format(session->claims.account, sizeof session->claims.account, "p%zu", number);
    ep_watch watch = {.id = 1,
                      .view = {.entity = entity, .account = session->claims.account},
                      .budget = BUDGET / 8.0,
                      .event_kinds = UINT64_MAX,
                      .due = INFINITY};
    EP_PUSH(&session->watches, watch);
    context->watch_changes++;
}

static battle *open_battle(const char *players, int sides)
{
    battle *fight = EP_NEW(battle);
    fight->world = bench_world("'tick_hz': %d, 'players': {%s}", HZ, players);
    for (int i = 0; i < sides * PLAYERS; i++) {
        spawn(fight, i % PLAYERS, i / PLAYERS);
    }
    bench_advance(fight->world, HZ);
    ep_world_take_events(fight->world, &(size_t){0});
    fight->all = bench_clients_for(fight->world);
    fight->all.core->context.settings.most_connections = SIZE_MAX;
    for (int i = 0; i < sides * PLAYERS; i++) {
        admit(fight, (ep_id)i + 1);
    }
    fight->bytes = ep_allocate(fight->all.clients * sizeof *fight->bytes);
    return fight;
}

/// A quiet server delivers at once, which must then count as delivery.
static void publish(battle *fight)
{
    ep_context *context = &fight->all.core->context;
    double start = bench_clock();
    ep_publish_events(context, &fight->all.core->events);
    bool has_delivered = context->saving.is_awaited || context->effects.count > 0;
    *(has_delivered ? &fight->spent : &fight->publishing) += bench_clock() - start;
}

/// Stands in for the disk and the network. Holding and releasing each line is timed, but not what follows.
static void deliver(battle *fight)
{
    ep_context *context = &fight->all.core->context;
    double start = bench_clock();
    ep_deliver_due_events(context);
    if (context->saving.is_awaited) {
        context->saving.is_awaited = false;
        context->saving.stored_count = ++context->saving.sealed_count;
        ep_release_all(context);
    }
    EP_EACH (line, &context->sent_shared_lines) {
        ep_shared_line_release(*line);
    }
    fight->spent += bench_clock() - start;
    EP_EACH (effect, &context->effects) {
        fight->sent++;
        fight->writes += effect == context->effects.items || effect[-1].connection != effect->connection;
        fight->bytes[effect->connection] += (double)effect->size;
        ep_note_drained(context, context->sessions.items[effect->connection], effect->size);
    }
    context->effects.count = context->sent_shared_lines.count = 0;
    ep_commit_clear(&context->saving.recorder.open);
}

static void raise_event(battle *fight, ep_event_kind kind, ep_id id, ep_id other)
{
    ep_state *state = &fight->world->state;
    ep_event *event = ep_raise(state, kind, ep_entities_get(&state->entities, id), ep_now(state));
    event->weapon = "gun";
    event->shot = event->seq;
    event->point = event->position;
    event->until = ep_world_time(fight->world) + 5;
    event->other = other;
    if (other != 0) {
        ep_format(event->account, sizeof event->account, "p%" PRIu64, other - 1);
    }
}

/// Each of the first side fires once a second, and a quarter of the shots hit a neighbour.
static void fire_all(battle *fight, int tick)
{
    for (int i = tick % HZ; i < PLAYERS; i += HZ) {
        raise_event(fight, EP_EVENT_SHOT, (ep_id)i + 1, 0);
        if (ep_random_bits(&fight->random) % 4 == 0) {
            raise_event(fight, EP_EVENT_HIT, (ep_id)(i + 2) % PLAYERS + 1, (ep_id)i + 1);
        }
    }
}

/// Twenty a second, of a kind that goes to all in view.
static void open_doors(battle *fight, int tick)
{
    if (tick % 3 == 0) {
        raise_event(fight, EP_EVENT_DOOR_OPENED, (ep_id)tick % PLAYERS + 1, 0);
    }
}

/// Returns the seconds that a second of events took to deliver, in the best of some turns after one to settle.
static double run(battle *fight, void (*raise)(battle *fight, int tick))
{
    double best = INFINITY;
    for (int turn = 0; turn <= TURNS; turn++) {
        fight->spent = fight->publishing = fight->sent = fight->writes = fight->most_bytes = 0;
        memset(fight->bytes, 0, fight->all.clients * sizeof *fight->bytes);
        for (int tick = 0; tick < SECONDS * HZ; tick++) {
            bench_advance(fight->world, 1);
            ep_world_take_events(fight->world, &(size_t){0});
            fight->all.core->context.now += 1.0 / HZ;
            raise(fight, tick);
            publish(fight);
            deliver(fight);
        }
        best = turn > 0 ? fmin(best, fight->spent / SECONDS) : best;
    }
    for (size_t i = 0; i < fight->all.clients; i++) {
        bench_require(raise != fire_all || i < PLAYERS || fight->bytes[i] == 0,
                      "a player out of range was sent a shot");
        fight->most_bytes = fmax(fight->most_bytes, fight->bytes[i]);
    }
    return best;
}

static void report(const char *what, const battle *fight, double spent)
{
    bench_figure(what,
                 "%.3f µs, %.1f ms a second, and %.1f ms to publish; %.1f events in %.1f writes a second each; at most "
                 "%.0f kbit/s",
                 1e6 * spent * SECONDS / fight->sent, 1000 * spent, 1000 * fight->publishing / SECONDS,
                 fight->sent / SECONDS / PLAYERS, fight->writes / SECONDS / PLAYERS,
                 8 * fight->most_bytes / SECONDS / 1000);
}

static void close_battle(battle *fight)
{
    ep_core_destroy(fight->all.core);
    ep_world_destroy(fight->world);
    free(fight->bytes);
    free(fight);
}

void bench_events(void)
{
    battle *fight = open_battle("", 1);
    report("a shot or a hit, for each who is sent it", fight, run(fight, fire_all));
    report("an event for all in view", fight, run(fight, open_doors));
    close_battle(fight);

    fight = open_battle("", 2);
    report("a shot or a hit, beside 4,000 out of range", fight, run(fight, fire_all));
    close_battle(fight);

    fight = open_battle("'sensor_range': 5000", 1);
    report("a shot or a hit, with sensors of 5 km", fight, run(fight, fire_all));
    close_battle(fight);
}
