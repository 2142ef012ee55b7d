#include "tests/fuzz/bench.h"

#include <sodium.h>
#include <string.h>

#include "proto/json/value.h"
#include "server/session/session.h"
#include "sim/base/text.h"
#include "tests/support/health.h"

static void take_offer(bench *test, const cJSON *offer)
{
    ep_bytes keys = {0};
    INSIST(ep_parse_id(ep_json_get_text(offer, "connection"), &test->channel.connection) &&
               ep_read_base64(ep_json_get_text(offer, "client_key"), &keys) &&
               ep_read_base64(ep_json_get_text(offer, "server_key"), &keys),
           "the offer of UDP is malformed");
    memcpy(test->channel.send_key, keys.items, EP_KEY_BYTES);
    memcpy(test->channel.receive_key, keys.items + EP_KEY_BYTES, EP_KEY_BYTES);
    free(keys.items);
}

static void hear_line(bench *test, const ep_effect *effect)
{
    ep_error error;
    const char *line = (const char *)effect->bytes;
    cJSON *json = ep_json_parse(line, effect->size, &error);
    INSIST(json != NULL, "the server sent what a client cannot read: %s: %.*s", error.message, (int)effect->size, line);
    INSIST(memchr(line, '\n', effect->size) == line + effect->size - 1, "a message is not one line");
    test->results += ep_json_get(json, "result") != NULL;
    test->refusals += ep_json_get(json, "error") != NULL;
    if (ep_json_get(ep_json_get(json, "result"), "udp") != NULL) {
        take_offer(test, ep_json_get(ep_json_get(json, "result"), "udp"));
    }
    ep_put_bytes(&test->heard, line, effect->size - 1);
    end_piece(&test->heard);
    cJSON_Delete(json);
}

static void hear_datagram(bench *test, const ep_effect *effect)
{
    ep_datagram payload;
    INSIST(ep_channel_open(&test->channel, effect->bytes, effect->size, &payload), "a datagram does not open");
    if (payload.bytes[0] == EP_DATAGRAM_CHALLENGE) {
        test->challenge = ep_get_uint(&(ep_reader){payload.bytes + 1, payload.size - 1}, 8);
    }
    test->datagrams++;
}

void deliver_to_bench(bench *test, ep_io_event event)
{
    size_t sent = 0;
    bool is_with_disk = false;
    event.now = event.unix_time = test->now;
    ep_core_output output = ep_core_handle(test->core, &event);
    for (size_t i = 0; i < output.count; i++) {
        const ep_effect *effect = &output.effects[i];
        if (effect->kind == EP_SEND) {
            hear_line(test, effect);
            sent += effect->size;
        } else if (effect->kind == EP_SEND_DATAGRAM) {
            hear_datagram(test, effect);
        }
        is_with_disk |= effect->kind == EP_PERSIST;
        test->awaits_directory |= effect->kind == EP_EXCHANGE;
    }
    if (sent > 0) {
        deliver_to_bench(test, (ep_io_event){EP_DRAINED, .size = sent});
    }
    if (is_with_disk) {
        deliver_to_bench(test, (ep_io_event){EP_STORED});
    }
    if (test->core->turns.due <= test->now) {
        deliver_to_bench(test, (ep_io_event){EP_TIMER});
    }
}

void put_request(ep_bytes *line, const char *method, const char *params)
{
    const char *parts[] = {"{'jsonrpc':'2.0','id':1,'method':'", method, "','params':{", params, "}}\n"};
    for (size_t i = 0; i < EP_COUNT(parts); i++) {
        put_json(line, parts[i]);
    }
}

void say_to_bench(bench *test, const char *line)
{
    deliver_to_bench(test, (ep_io_event){EP_RECEIVED, .bytes = (const uint8_t *)line, .size = strlen(line)});
}

void call_on_bench(bench *test, const char *method, const char *params)
{
    ep_bytes line = {0};
    put_request(&line, method, params);
    deliver_to_bench(test, (ep_io_event){EP_RECEIVED, .bytes = line.items, .size = line.count});
    free(line.items);
}

void pass_bench_time(bench *test, double seconds)
{
    test->now += seconds;
    deliver_to_bench(test, (ep_io_event){EP_TIMER});
}

static void open_around(bench *test, ep_world *world, ep_role role, ep_core_settings settings)
{
    static const ep_signer SIGNER = {.secret = BENCH_SECRET};
    INSIST(sodium_init() >= 0, "libsodium does not start");
    *test = (bench){world};
    settings.signer = &SIGNER;
    settings.udp_port = 7777;
    test->core = ep_core_create(test->world, &settings, 0);
    deliver_to_bench(test, (ep_io_event){EP_OPENED});
    if (role != EP_ROLE_COUNT) {
        char *token = ep_token_make(SIGNER, &(ep_claims){role, "ada", .expiry = 1e9});
        call_on_bench(test, "hello", ep_printable_of("'protocol':1,'token':'%s'", token).text);
        free(token);
        INSIST(test->results == 1, "hello was refused");
        test->results = 0;
    }
}

void open_bench(bench *test, ep_role role, double warp)
{
    open_around(test, open_busy_world(), role, (ep_core_settings){.warp = warp});
}

void open_node_bench(bench *test, ep_world *node)
{
    open_around(test, node, EP_ROLE_ADMIN, (ep_core_settings){.warp = 1, .epoch = 1});
}

void close_bench(bench *test)
{
    ep_error report;
    deliver_to_bench(test, (ep_io_event){EP_CLOSED});
    ep_core_destroy(test->core);
    INSIST(test->may_be_absurd || sickness_of(test->world, &report) == NULL, "%s", report.message);
    ep_world_destroy(test->world);
    free(test->heard.items);
}
