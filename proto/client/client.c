#include "epicycle/client.h"

#include "proto/client/inbox.h"
#include "proto/client/platform.h"
#include "proto/client/tls.h"
#include "proto/json/value.h"
#include "proto/wire/datagram.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <sodium.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 30000,
    READ_BYTES = 1 << 16,
    LONGEST_LINE = 256 << 20
};
/// Knocks keep the path open, and tell the server that datagrams may still be sent along it.
enum {
    KNOCK_MS = 500
};

/// Reports go on the stream too once datagrams have not come for this long. A wait is cut short to repeat inputs.
enum {
    UDP_SILENCE_MS = 1000,
    LONGEST_WAIT_MS = 30,
    MOST_DATAGRAMS = 256
};

struct ep_client {
    ep_sockets sockets;
    int timeout_ms;
    char *welcome;
    uint64_t requests;
    ep_bytes output, input;
    ep_tls *tls;     ///< Or NULL.
    ep_bytes sealed; ///< Output that has been through it.
    ep_inbox inbox;
    ep_message idle; ///< What a poll gives when the inbox is empty: nothing, or the end.

    ep_channel channel;
    uint64_t challenge;
    int64_t next_knock;
    int64_t heard_by_udp; ///< When a snapshot last came that way.
};

static void end(ep_client *client, const char *why)
{
    client->idle.kind = EP_MESSAGE_CLOSED;
    ep_error_set(&client->idle.error, EP_IO_ERROR, "", "%s", why);
    ep_sockets_close(&client->sockets);
}

static ep_bytes *outgoing(ep_client *client)
{
    if (client->tls != NULL) {
        ep_tls_seal(client->tls, &client->output, &client->sealed);
    }
    return client->tls != NULL ? &client->sealed : &client->output;
}

/// A failure is left for the next read to find, after whatever the server had still to say.
static void write_stream(ep_client *client)
{
    ep_bytes *bytes = outgoing(client);
    if (bytes->count > 0 && client->sockets.stream >= 0) {
        ptrdiff_t sent = ep_socket_send(client->sockets.stream, bytes->items, bytes->count);
        ep_bytes_drop(bytes, sent >= 0 ? (size_t)sent : bytes->count);
    }
}

static void receive(ep_client *client)
{
    uint8_t block[READ_BYTES];
    ep_error error;
    ptrdiff_t size = ep_socket_receive(client->sockets.stream, block, sizeof block);
    if (size < 0) {
        bool is_early = client->tls != NULL && client->output.count > 0 && client->welcome == NULL;
        end(client, is_early ? "the server closed the connection: it has no TLS, or is too busy"
                             : "the server closed the connection");
    } else if (client->input.count > LONGEST_LINE) {
        end(client, "the server sent an endless line");
    } else if (client->tls == NULL) {
        ep_put_bytes(&client->input, block, (size_t)size);
    } else if (size > 0 && !ep_tls_open(client->tls, block, (size_t)size, &client->input, &error)) {
        end(client, error.message);
    }
}

static void read_stream(ep_client *client)
{
    ep_bytes *input = &client->input;
    size_t scanned = input->count;
    size_t start = 0;
    for (receive(client); scanned < input->count; scanned++) {
        if (input->items[scanned] == '\n') {
            ep_inbox_add_line(&client->inbox, (const char *)input->items + start, scanned - start);
            start = scanned + 1;
        }
    }
    ep_bytes_drop(input, start);
}

static void knock(ep_client *client)
{
    ep_datagram sealed = ep_channel_seal_token(&client->channel, EP_DATAGRAM_KNOCK, client->challenge);
    ep_socket_send(client->sockets.datagrams, sealed.bytes, sealed.size);
    client->next_knock = ep_milliseconds() + KNOCK_MS;
}

static void take_datagram(ep_client *client, ep_reader payload)
{
    uint64_t kind = ep_get_uint(&payload, 1);
    if (kind == EP_DATAGRAM_CHALLENGE) {
        client->challenge = ep_get_uint(&payload, 8);
        knock(client);
    } else if (kind == EP_DATAGRAM_SNAPSHOT) {
        client->heard_by_udp = ep_milliseconds();
        ep_inbox_add_snapshot(&client->inbox, payload.next - 1, payload.left + 1, true);
    }
}

static void exchange_datagrams(ep_client *client)
{
    if (ep_milliseconds() >= client->next_knock) {
        knock(client);
    }
    uint8_t bytes[EP_MAX_DATAGRAM_BYTES];
    ep_datagram payload;
    for (int i = 0; i < MOST_DATAGRAMS; i++) {
        ptrdiff_t size = ep_socket_receive(client->sockets.datagrams, bytes, sizeof bytes);
        if (size <= 0) {
            return;
        }
        if (ep_channel_open(&client->channel, bytes, (size_t)size, &payload)) {
            take_datagram(client, (ep_reader){.next = payload.bytes, .left = payload.size});
        }
    }
}

/// It takes `params`, and is a notification if `number` is 0.
static void send_request(ep_client *client, uint64_t number, const char *method, cJSON *params)
{
    cJSON *request = cJSON_CreateObject();
    ep_json_set_text(request, "jsonrpc", "2.0");
    if (number != 0) {
        ep_json_set_number(request, "id", (double)number);
    }
    ep_json_set_text(request, "method", method);
    ep_json_set(request, "params", params);
    char *line = ep_json_finish(request);
    ep_put_bytes(&client->output, line, strlen(line));
    ep_put_bytes(&client->output, "\n", 1);
    free(line);
    write_stream(client);
}

static void keep_time(ep_client *client)
{
    if (client->inbox.replica != NULL) {
        ep_replica_set_now(client->inbox.replica, (double)ep_milliseconds() / 1000);
    }
}

static void report(ep_client *client)
{
    ep_bytes bytes = {0};
    if (client->inbox.replica == NULL || !ep_replica_report(client->inbox.replica, &bytes)) {
        return;
    }
    if (client->heard_by_udp != 0 && ep_milliseconds() < client->heard_by_udp + UDP_SILENCE_MS) {
        ep_datagram sealed = ep_channel_seal(&client->channel, &bytes);
        ep_socket_send(client->sockets.datagrams, sealed.bytes, sealed.size);
    } else {
        cJSON *params = cJSON_CreateObject();
        ep_json_set(params, "data", ep_json_base64(bytes.items, bytes.count));
        send_request(client, 0, "report", params);
    }
    free(bytes.items);
}

/// The stream is read first, since a datagram may rely on what it says.
static void exchange(ep_client *client, int wait_ms)
{
    // With no wait, new inputs can share a report with what is about to be read.
    if (wait_ms > 0) {
        keep_time(client);
        report(client);
        ep_sockets_wait(&client->sockets, outgoing(client)->count > 0, wait_ms);
    }
    keep_time(client);
    write_stream(client);
    read_stream(client);
    if (client->sockets.datagrams >= 0) {
        exchange_datagrams(client);
    }
    report(client);
}

/// Moves bytes both ways until the inbox has what `ep_inbox_take` would give for `request`.
static const ep_message *await(ep_client *client, uint64_t request, int timeout_ms)
{
    int64_t deadline = ep_milliseconds() + timeout_ms;
    const ep_message *message = ep_inbox_take(&client->inbox, request);
    for (int64_t left = timeout_ms; message == NULL && client->sockets.stream >= 0 && left >= 0;) {
        exchange(client, (int)(left < LONGEST_WAIT_MS ? left : LONGEST_WAIT_MS));
        message = ep_inbox_take(&client->inbox, request);
        left = left > 0 ? deadline - ep_milliseconds() : -1;
    }
    return message != NULL ? message : &client->idle;
}

const ep_message *ep_client_poll(ep_client *client, int timeout_ms)
{
    return await(client, 0, timeout_ms > 0 ? timeout_ms : 0);
}

uint64_t ep_client_send(ep_client *client, const char *method, const char *params, ep_error *error)
{
    cJSON *parsed = params != NULL ? ep_json_parse(params, strlen(params), error) : cJSON_CreateObject();
    if (parsed == NULL) {
        ep_error_locate(error, "params");
        return 0;
    }
    const ep_replica *replica = client->inbox.replica;
    if (strcmp(method, "weapon.fire") == 0 && replica != NULL && replica->received != 0 && cJSON_IsObject(parsed) &&
        cJSON_GetObjectItemCaseSensitive(parsed, "seen_at") == NULL && ep_json_get(parsed, "key") == NULL) {
        // One with a key must be the same each time that it is sent.
        ep_json_set_number(parsed, "seen_at", ep_replica_time(replica));
    }
    send_request(client, ++client->requests, method, parsed);
    return client->requests;
}

const char *ep_client_call(ep_client *client, const char *method, const char *params, ep_error *error)
{
    uint64_t request = ep_client_send(client, method, params, error);
    const ep_message *reply = request != 0 ? await(client, request, client->timeout_ms) : NULL;
    if (reply != NULL && reply->kind == EP_MESSAGE_NONE) {
        ep_error_set(error, EP_IO_ERROR, "", "no answer to %s within %d ms", method, client->timeout_ms);
    } else if (reply != NULL && reply->kind != EP_MESSAGE_RESULT) {
        *error = reply->error;
    }
    return reply != NULL ? reply->json : NULL;
}

static bool read_key(const cJSON *offer, const char *name, uint8_t *key, size_t size)
{
    ep_bytes bytes = {0};
    bool is_sound = ep_read_base64(ep_json_get_text(offer, name), &bytes) && bytes.count == size;
    if (is_sound) {
        memcpy(key, bytes.items, size);
    }
    free(bytes.items);
    return is_sound;
}

/// If this fails, snapshots simply go on arriving on the stream.
static void open_datagrams(ep_client *client, const cJSON *welcome)
{
    const cJSON *offer = ep_json_get(welcome, "udp");
    const char *connection = ep_json_get_text(offer, "connection");
    double port = ep_json_get_number(offer, "port");
    if (connection != NULL && ep_parse_id(connection, &client->channel.connection) && port >= 1 && port <= UINT16_MAX &&
        read_key(offer, "client_key", client->channel.send_key, EP_KEY_BYTES) &&
        read_key(offer, "server_key", client->channel.receive_key, EP_KEY_BYTES) &&
        ep_sockets_add_datagrams(&client->sockets, (uint16_t)port)) {
        knock(client);
    }
}

static bool say_hello(ep_client *client, const char *token, ep_error *error)
{
    cJSON *hello = cJSON_CreateObject();
    ep_json_set_number(hello, "protocol", EP_PROTOCOL_VERSION);
    ep_json_set_text(hello, "token", token);
    char *params = ep_json_finish(hello);
    client->welcome = ep_text_copy(ep_client_call(client, "hello", params, error));
    free(params);
    return client->welcome != NULL;
}

ep_client *ep_client_connect(const ep_client_options *options, ep_error *error)
{
    ep_endpoint server;
    if (!ep_parse_endpoint(options->server != NULL ? options->server : EP_DEFAULT_ADDRESS, &server, error) ||
        !(sodium_init() >= 0 || EP_FAIL(error, EP_IO_ERROR, "", "libsodium cannot start"))) {
        return NULL;
    }
    ep_client *client = EP_NEW(ep_client);
    client->timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    if (!ep_sockets_connect(&client->sockets, &server, client->timeout_ms, error) ||
        (options->tls && (client->tls = ep_tls_create(server.host, options->tls_trust, error)) == NULL) ||
        !say_hello(client, options->token, error)) {
        ep_client_close(client);
        return NULL;
    }
    cJSON *welcome = ep_json_parse(client->welcome, strlen(client->welcome), error);
    double tick_hz = ep_json_get_number(welcome, "tick_hz");
    client->inbox.replica =
        ep_replica_create(tick_hz >= 1 && tick_hz <= EP_MAX_TICK_HZ ? (int)tick_hz : EP_DEFAULT_TICK_HZ,
                          (double)ep_milliseconds() / 1000);
    if (options->udp) {
        open_datagrams(client, welcome);
    }
    cJSON_Delete(welcome);
    return client;
}

const char *ep_client_welcome(const ep_client *client)
{
    return client->welcome;
}

void ep_client_close(ep_client *client)
{
    if (client != NULL) {
        ep_sockets_close(&client->sockets);
        ep_inbox_free(&client->inbox);
        free(client->welcome);
        ep_tls_destroy(client->tls);
        free(client->sealed.items);
        free(client->output.items);
        free(client->input.items);
        free(client);
    }
}

ep_replica *ep_client_replica(ep_client *client)
{
    return client->inbox.replica;
}
