#include "tests/support/rig.h"
#include "server/core/meter.h"
#include "sim/base/text.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static void close_rig(void *thing)
{
    rig *test = thing;
    ep_core_destroy(test->core);
    free(test->datagrams.items);
    free(test);
}

rig *open_stored_rig(lab *place, ep_store *store)
{
    static const ep_signer SIGNER = {.secret = RIG_SECRET};
    ep_commit recalled = {0};
    rig *test = keep(EP_NEW(rig), close_rig);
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
    for (size_t i = 0; i < RIG_CONNECTIONS; i++) {
        test->inboxes[i] = keep_json(cJSON_CreateArray());
    }
    tell(test, (ep_happening){EP_TIMER});
    return test;
}

rig *open_rig(lab *place)
{
    return open_stored_rig(place, NULL);
}

static void carry_out(rig *test, const ep_effect *effect)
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
    case EP_FETCH:
        fail_at(PLACE, "a rig has no save to play back");
    case EP_LOG:
        test->log = text("%s", (const char *)effect->bytes);
        break;
    case EP_STOPPED:
        test->has_stopped = true;
        break;
    }
}

/// What the disk, the network or the loop has to report next. False if none has anything.
static bool next_report(rig *test, ep_happening *report)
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
        *report = (ep_happening){EP_STORED, .failure = test->disk_fault};
        return true;
    }
    for (size_t i = 0; i < test->connections && !test->is_network_stuck; i++) {
        if (test->unsent[i] > 0 && !test->is_deaf[i]) {
            *report = (ep_happening){EP_DRAINED, .connection = i, .size = test->unsent[i]};
            test->unsent[i] = 0;
            return true;
        }
    }
    // The loop comes round at once while anyone is ready for a turn.
    *report = (ep_happening){.kind = EP_TIMER};
    return !test->is_slow && test->core->turns.due <= test->now;
}

void tell(rig *test, ep_happening happening)
{
    do {
        happening.now = happening.unix_time = test->now;
        double counted = ep_work_counted(test->core);
        ep_reaction reaction = ep_core_handle(test->core, &happening);
        test->now += test->is_slow ? fmax(ep_work_counted(test->core) - counted, 0) : 0;
        test->deadline = reaction.deadline;
        for (size_t i = 0; i < reaction.count; i++) {
            carry_out(test, &reaction.effects[i]);
        }
    } while (!test->has_stopped && next_report(test, &happening));
}

void pass_time(rig *test, double seconds)
{
    double end = test->now + seconds;
    do {
        test->now = fmin(fmax(test->deadline, test->now) + (test->is_slow ? 1e-5 : 1e-3), end);
        tell(test, (ep_happening){EP_TIMER});
    } while (test->now < end);
}

void say(rig *test, size_t connection, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *bytes = json_text_from(format, values);
    va_end(values);
    tell(test,
         (ep_happening){EP_RECEIVED, .connection = connection, .bytes = (const uint8_t *)bytes, .size = strlen(bytes)});
}

cJSON *request(rig *test, size_t connection, const char *method, const char *members)
{
    int seen = cJSON_GetArraySize(test->inboxes[connection]);
    say(test, connection, "{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {%s}}\n", method, members);
    cJSON *reply = cJSON_GetArrayItem(test->inboxes[connection], seen);
    while (reply != NULL && json_at(reply, "id") == NULL) {
        reply = reply->next;
    }
    return reply;
}

void open_connection(rig *test, size_t connection, const char *peer)
{
    test->is_closed[connection] = test->is_paused[connection] = false;
    test->unsent[connection] = 0;
    tell(test, (ep_happening){.kind = EP_OPENED, .connection = connection, .peer = peer});
}

cJSON *greet_as_guest(rig *test, size_t connection, const char *peer)
{
    open_connection(test, connection, peer);
    return request(test, connection, "hello", "'protocol': 1");
}

cJSON *greet(rig *test, size_t connection, ep_role role, const char *account)
{
    ep_claims claims = {role, .expiry = 1e9};
    ep_format(claims.account, sizeof claims.account, "%s", account);
    const char *token = keep(ep_token_make((ep_signer){RIG_SECRET}, &claims), free);
    open_connection(test, connection, NULL);
    return request(test, connection, "hello", text("'protocol': 1, 'token': '%s'", token));
}

cJSON *join(rig *test, size_t connection, ep_role role)
{
    cJSON *welcome = json_at(greet(test, connection, role, "ada"), "result");
    EXPECT(welcome != NULL);
    return welcome;
}

void hang_up(rig *test, size_t connection)
{
    test->unsent[connection] = 0;
    tell(test, (ep_happening){EP_CLOSED, .connection = connection});
}

const char *verdict_on(rig *test, size_t connection, const char *method, const char *members)
{
    cJSON *reply = request(test, connection, method, members);
    return json_at(reply, "result") != NULL ? "ok" : text_at(reply, "error.data.reason");
}

cJSON *take_notices(rig *test, size_t connection, const char *method)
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
