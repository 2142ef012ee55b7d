#include "tests/support/fake_host.h"
#include "server/session/meter.h"
#include "sim/base/text.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static void close_fake_host(void *thing)
{
    fake_host *test = thing;
    ep_core_destroy(test->core);
    free(test->datagrams.items);
    free(test->exchange);
    free(test);
}

fake_host *open_stored_fake_host(test_world *place, ep_store *store)
{
    static const ep_signer SIGNER = {.secret = FAKE_SECRET};
    ep_commit recalled = {0};
    fake_host *test = keep(EP_NEW(fake_host), close_fake_host);
    EXPECT(sodium_init() >= 0);
    REQUIRE(store == NULL || ep_store_recall(store, &recalled, &test->store_error), "%s", test->store_error.message);
    test->place = place;
    test->store = store;
    test->core = ep_core_create(
        place->world,
        &(ep_core_settings){
            .signer = &SIGNER, .warp = 1, .udp_port = 7777, .recalled = store != NULL ? &recalled : NULL},
        0);
    ep_commit_clear(&recalled);
    for (size_t i = 0; i < FAKE_CONNECTIONS; i++) {
        test->inboxes[i] = keep_json(cJSON_CreateArray());
    }
    deliver(test, (ep_io_event){EP_TIMER});
    return test;
}

fake_host *open_fake_host(test_world *place)
{
    return open_stored_fake_host(place, NULL);
}

static void carry_out(fake_host *test, const ep_effect *effect)
{
    ep_error error;
    switch (effect->kind) {
    case EP_SEND:
        EXPECT(test->is_unread[effect->connection] ||
               cJSON_AddItemToArray(test->inboxes[effect->connection],
                                    ep_json_parse((const char *)effect->bytes, effect->size, &error)));
        test->connections = effect->connection < test->connections ? test->connections : effect->connection + 1;
        test->sent[effect->connection] += effect->size;
        test->unsent[effect->connection] += effect->size;
        break;
    case EP_CLOSE:
        test->is_closed[effect->connection] = true;
        break;
    case EP_PAUSE:
    case EP_RESUME:
        test->is_paused[effect->connection] = effect->kind == EP_PAUSE;
        break;
    case EP_SEND_DATAGRAM:
        EP_PUSH(&test->datagrams, (posted){{effect->size}, effect->address});
        memcpy(test->datagrams.items[test->datagrams.count - 1].datagram.bytes, effect->bytes, effect->size);
        break;
    case EP_PERSIST:
        test->commit = effect->commit;
        break;
    case EP_ENCODE:
        test->batch = effect->batch;
        break;
    case EP_EXCHANGE:
        free(test->exchange);
        test->exchange = ep_text_copy((const char *)effect->bytes);
        break;
    case EP_KEY:
        break;
    case EP_FETCH:
        test->fetching = effect->playback_buffer;
        break;
    case EP_LOG:
        test->log = text("%s", (const char *)effect->bytes);
        break;
    case EP_STOPPED:
        test->has_stopped = true;
        break;
    }
}

typedef struct shift {
    ep_snapshot_batch *batch;
    ep_snapshot_worker *worker;
    pthread_t thread;
} shift;

static void *work_shift(void *context)
{
    const shift *own = context;
    while (ep_snapshot_batch_work(own->batch, own->worker) > 0) {
    }
    return NULL;
}

/// On real threads, one for each worker but the first.
static void encode(fake_host *test)
{
    ep_snapshot_batch *batch = test->batch;
    shift *shifts = ep_allocate(batch->worker_count * sizeof *shifts);
    for (size_t i = 0; i < batch->worker_count; i++) {
        shifts[i] = (shift){batch, &batch->workers[i]};
        EXPECT(i == 0 || pthread_create(&shifts[i].thread, NULL, work_shift, &shifts[i]) == 0);
    }
    work_shift(&shifts[0]);
    for (size_t i = 0; i < batch->worker_count; i++) {
        EXPECT(i == 0 || pthread_join(shifts[i].thread, NULL) == 0);
        EP_EACH (next, &batch->workers[i].outbox) {
            EP_PUSH(&test->datagrams, (posted){next->datagram, next->address});
        }
        batch->workers[i].outbox.count = 0;
    }
    free(shifts);
    test->batch = NULL;
    test->batches++;
}

/// What the disk, the network or the loop has to report next. False if none has anything.
static bool next_report(fake_host *test, ep_io_event *report)
{
    if (test->commit != NULL && !test->is_disk_stuck) {
        if (test->store != NULL) {
            test->disk_fault =
                ep_store_write(test->store, test->commit, &test->store_error) ? NULL : &test->store_error;
        }
        if (test->disk_fault == NULL) {
            test->stored_tick = test->commit->end.tick;
            test->commits++;
            test->stored_commands += test->commit->entries.count;
        }
        test->commit = NULL;
        *report = (ep_io_event){EP_STORED, .failure = test->disk_fault};
        return true;
    }
    if (test->batch != NULL && !test->are_workers_stuck) {
        encode(test);
        *report = (ep_io_event){EP_ENCODED};
        return true;
    }
    if (test->fetching != NULL && !test->is_disk_stuck) {
        REQUIRE(test->store != NULL, "this host has no save to play back");
        bool is_filled = ep_store_fetch(test->store, test->fetching, &test->fetch_error);
        *report = (ep_io_event){EP_FETCHED, .playback_buffer = test->fetching,
                                .failure = is_filled ? NULL : &test->fetch_error};
        test->fetching = NULL;
        return true;
    }
    for (size_t i = 0; i < test->connections && !test->is_network_stuck; i++) {
        if (test->unsent[i] > 0 && !test->is_deaf[i]) {
            *report = (ep_io_event){EP_DRAINED, .connection = i, .size = test->unsent[i]};
            test->unsent[i] = 0;
            return true;
        }
    }
    // The loop comes round at once while anyone is ready for a turn.
    *report = (ep_io_event){.kind = EP_TIMER};
    return !test->is_slow && test->core->turns.due <= test->now;
}

void deliver(fake_host *test, ep_io_event event)
{
    do {
        event.now = event.unix_time = test->now;
        double counted = ep_work_counted(&test->core->context);
        int64_t tick = test->on_leap != NULL ? ep_world_tick(test->core->context.world) : 0;
        ep_core_output output = ep_core_handle(test->core, &event);
        if (test->on_leap != NULL && ep_world_tick(test->core->context.world) > tick + 1) {
            test->on_leap(test->context);
        }
        test->now += test->is_slow ? fmax(ep_work_counted(&test->core->context) - counted, 0) : 0;
        test->deadline = output.deadline;
        for (size_t i = 0; i < output.count; i++) {
            carry_out(test, &output.effects[i]);
        }
    } while (!test->has_stopped && next_report(test, &event));
}

void pass_time(fake_host *test, double seconds)
{
    double end = test->now + seconds;
    do {
        test->now = fmin(fmax(test->deadline, test->now) + (test->is_slow ? 1e-5 : 1e-3), end);
        deliver(test, (ep_io_event){EP_TIMER});
    } while (test->now < end);
}

void say(fake_host *test, size_t connection, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *bytes = json_text_from(format, values);
    va_end(values);
    deliver(test, (ep_io_event){EP_RECEIVED, .connection = connection, .bytes = (const uint8_t *)bytes,
                                .size = strlen(bytes)});
}

cJSON *request(fake_host *test, size_t connection, const char *method, const char *members)
{
    int seen = cJSON_GetArraySize(test->inboxes[connection]);
    say(test, connection, "{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {%s}}\n", method, members);
    cJSON *reply = cJSON_GetArrayItem(test->inboxes[connection], seen);
    while (reply != NULL && json_at(reply, "id") == NULL) {
        reply = reply->next;
    }
    return reply;
}

void open_connection(fake_host *test, size_t connection, const char *peer)
{
    test->is_closed[connection] = test->is_paused[connection] = false;
    test->unsent[connection] = 0;
    deliver(test, (ep_io_event){.kind = EP_OPENED, .connection = connection, .peer = peer});
}

cJSON *greet_as_guest(fake_host *test, size_t connection, const char *peer)
{
    open_connection(test, connection, peer);
    return request(test, connection, "hello", "'protocol': 1");
}

cJSON *greet(fake_host *test, size_t connection, ep_role role, const char *account)
{
    ep_claims claims = {role, .expiry = 1e9};
    ep_format(claims.account, sizeof claims.account, "%s", account);
    const char *token = keep(ep_token_make((ep_signer){FAKE_SECRET}, &claims), free);
    open_connection(test, connection, NULL);
    return request(test, connection, "hello", text("'protocol': 1, 'token': '%s'", token));
}

cJSON *join(fake_host *test, size_t connection, ep_role role)
{
    cJSON *welcome = json_at(greet(test, connection, role, "ada"), "result");
    EXPECT(welcome != NULL);
    return welcome;
}

void hang_up(fake_host *test, size_t connection)
{
    test->unsent[connection] = 0;
    deliver(test, (ep_io_event){EP_CLOSED, .connection = connection});
}

const char *verdict_on(fake_host *test, size_t connection, const char *method, const char *members)
{
    cJSON *reply = request(test, connection, method, members);
    return json_at(reply, "result") != NULL ? "ok" : text_at(reply, "error.data.reason");
}

cJSON *take_notices(fake_host *test, size_t connection, const char *method)
{
    cJSON *notices = keep_json(cJSON_CreateArray());
    for (cJSON *message = test->inboxes[connection]->child; message != NULL; message = message->next) {
        const char *name = ep_json_get_text(message, "method");
        if (name != NULL && strcmp(name, method) == 0) {
            cJSON_AddItemToArray(notices, cJSON_DetachItemFromObjectCaseSensitive(message, "params"));
        }
    }
    return notices;
}
