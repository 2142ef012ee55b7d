// All that a client's replica takes in. A piece is a line of the stream, an `x` and a prediction state's rows, or a
// packet.
#include <string.h>

#include "proto/client/inbox.h"
#include "proto/json/world_file.h"
#include "server/session/session.h"
#include "tests/fuzz/bench.h"

enum {
    MOST_PIECES = 64,
    WALKER = 8
};

static void take_prediction_state(ep_replica *replica, ep_reader rows)
{
    if (replica->predictor.world == NULL) {
        replica->predictor.world = open_busy_world();
    }
    cJSON *params = cJSON_CreateObject();
    ep_json_set_number(params, "tick", (double)replica->head.tick);
    ep_json_set_number(params, "input", 0);
    ep_json_set(params, "rows", ep_json_base64(rows.next, rows.left));
    ep_replica_take_notice(replica, "excerpt", params);
    cJSON_Delete(params);
}

static void take_piece(ep_inbox *inbox, ep_reader piece)
{
    int first = piece.left > 0 ? piece.next[0] : 0;
    if (first == '{') {
        ep_inbox_add_line(inbox, (const char *)piece.next, piece.left);
    } else if (first == 'x') {
        take_prediction_state(inbox->replica, (ep_reader){piece.next + 1, piece.left - 1});
    } else {
        ep_inbox_add_snapshot(inbox, piece.next, piece.left, true);
    }
}

/// Does what a game does in a frame. Returns how many entities it could draw.
static size_t draw(ep_replica *replica)
{
    ep_id ids[8];
    ep_sighting camera = {"s:LAB", .pose.orientation.w = 1};
    ep_sighting seen;
    float matrix[16];
    size_t drawn = 0;
    size_t count = ep_replica_entities(replica, ids, EP_COUNT(ids));
    for (size_t i = 0; i < count && i < EP_COUNT(ids); i++) {
        INSIST(ep_replica_facts(replica, ids[i]) != NULL, "an entity in view has no facts");
        if (ep_replica_get(replica, ids[i], NULL, &seen)) {
            drawn += ep_replica_matrix(replica, &seen, &camera, matrix);
            camera = seen;
        }
        ep_replica_part(replica, ids[i], "lift", &seen.pose);
    }
    ep_shot_sighting shots[4];
    ep_replica_shots(replica, shots, EP_COUNT(shots));
    ep_bytes report = {0};
    ep_replica_input(replica, &(ep_input){WALKER, .walks = true, .move.z = -1});
    ep_replica_predict(replica, WALKER, &seen);
    INSIST(ep_replica_report(replica, &report) &&
               ep_report_read((ep_reader){report.items + 1, report.count - 1}, &(ep_client_report){0}),
           "a replica's report does not read back");
    free(report.items);
    return drawn;
}

static bool run(ep_reader input)
{
    ep_inbox inbox = {.replica = ep_replica_create(EP_DEFAULT_TICK_HZ, 0)};
    ep_reader piece;
    size_t drawn = 0;
    for (int i = 0; i < MOST_PIECES && next_piece(&input, &piece); i++) {
        take_piece(&inbox, piece);
        if (input.left == 0 || inbox.replica->owes_report) {
            ep_replica_set_now(inbox.replica, inbox.replica->now + 0.05);
            drawn += draw(inbox.replica);
        }
    }
    ep_inbox_free(&inbox);
    return drawn > 0;
}

/// Takes packets and rows out of their base64, which a mutation would seldom get past.
static void put_unwrapped(ep_bytes *seed, ep_reader line)
{
    ep_error error;
    cJSON *json = ep_json_parse((const char *)line.next, line.left, &error);
    const char *packet = ep_json_get_text(ep_json_get(json, "params"), "data");
    const char *rows = ep_json_get_text(ep_json_get(json, "params"), "rows");
    ep_put_bytes(seed, "x", rows != NULL);
    if (!ep_read_base64(packet != NULL ? packet : rows, seed)) {
        ep_put_bytes(seed, line.next, line.left);
    }
    end_piece(seed);
    cJSON_Delete(json);
}

static void sow_watching(const char *view, seed_taker *take, void *context)
{
    bench test;
    open_bench(&test, EP_ROLE_ADMIN, 1);
    test.heard.count = 0;
    say_to_bench(&test, "{\"jsonrpc\":\"2.0\",\"method\":\"watch\",\"params\":{\"encoding\":\"binary\",");
    say_to_bench(&test, view);
    say_to_bench(&test, "}}\n");
    pass_bench_time(&test, 0.1);
    call_on_bench(&test, "entity.remove", "'entity':'guest'");
    call_on_bench(&test, "weapon.fire", "'entity':'cy','weapon':'laser'");
    call_on_bench(&test, "weapon.fire", "'entity':'depot','weapon':'gun','direction':[0,1,0]");
    call_on_bench(&test, "part.move", "'entity':'depot','part':'lift','stop':'high'");
    pass_bench_time(&test, 0.3);
    ep_bytes seed = {0};
    for (ep_reader line, heard = {test.heard.items, test.heard.count}; next_piece(&heard, &line);) {
        put_unwrapped(&seed, line);
    }
    take(context, seed.items, seed.count);
    free(seed.items);
    close_bench(&test);
}

static void sow(seed_taker *take, void *context)
{
    sow_watching("\"entity\":\"cy\",\"predict\":true,\"limit\":3", take, context);
    sow_watching("\"entity\":\"bo\",\"limit\":4", take, context);
    sow_watching("\"entity\":\"scout\",\"limit\":1", take, context);
    sow_watching("\"entity\":\"depot\",\"limit\":1", take, context);
}

const fuzz_target snapshot_target = {"snapshot", run, sow};
