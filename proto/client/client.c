// What a game calls of a client. Its session outlives any one connection if it is asked to.
#include "epicycle/client.h"

#include "proto/client/connection.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <sodium.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 30000
};

/// Moves bytes both ways until the inbox has what `ep_inbox_take` would give for `request`.
static const ep_message *await(ep_client *client, uint64_t request, int timeout_ms)
{
    int64_t deadline = ep_milliseconds() + timeout_ms;
    const ep_message *message = ep_inbox_take(&client->inbox, request);
    for (int64_t left = timeout_ms; message == NULL && client->phase != EP_CLIENT_CLOSED && left >= 0;) {
        ep_work_connection(client, left);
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
    if (client->phase != EP_CLIENT_CONNECTED && client->phase != EP_CLIENT_CLOSED && !client->is_crossing) {
        ep_error_set(error, EP_IO_ERROR, "", "there is no connection to the server yet");
        return 0;
    }
    cJSON *parsed = params != NULL ? ep_json_parse(params, strlen(params), error) : cJSON_CreateObject();
    if (parsed == NULL) {
        ep_error_locate(error, "params");
        return 0;
    }
    const ep_replica *replica = client->replica;
    if (strcmp(method, "weapon.fire") == 0 && replica->received != 0 && cJSON_IsObject(parsed) &&
        ep_json_get(parsed, "seen_at") == NULL && ep_json_get(parsed, "key") == NULL) {
        // One with a key must be the same each time that it is sent.
        ep_json_set_number(parsed, "seen_at", ep_replica_time(replica));
    }
    client->requests++;
    if (client->is_crossing) {
        EP_PUSH(&client->held,
                (ep_held_request){.number = client->requests, .method = ep_text_copy(method), .params = parsed});
    } else {
        ep_send_for_game(client, client->requests, method, parsed);
    }
    return client->requests;
}

const char *ep_client_call(ep_client *client, const char *method, const char *params, ep_error *error)
{
    uint64_t request = ep_client_send(client, method, params, error);
    const ep_message *reply = request != 0 ? await(client, request, client->target.timeout_ms) : NULL;
    if (reply != NULL && reply->kind == EP_MESSAGE_NONE) {
        ep_error_set(error, EP_IO_ERROR, "", "no answer to %s within %d ms", method, client->target.timeout_ms);
    } else if (reply != NULL && reply->kind != EP_MESSAGE_RESULT) {
        *error = reply->error;
    }
    return reply != NULL ? reply->json : NULL;
}

static ep_client *create(const ep_client_options *options, ep_error *error)
{
    ep_endpoint server;
    if (!ep_parse_endpoint(options->server != NULL ? options->server : EP_DEFAULT_ADDRESS, &server, error) ||
        !(sodium_init() >= 0 || EP_FAIL(error, EP_IO_ERROR, "", "libsodium cannot start"))) {
        return NULL;
    }
    ep_client *client = EP_NEW(ep_client);
    *client = (ep_client){
        .target = {.server = server,
                   .timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : DEFAULT_TIMEOUT_MS,
                   .tls = options->tls,
                   .tls_trust = ep_text_copy(options->tls_trust)},
        .token = ep_text_copy(options->token),
        .udp = options->udp,
        .reconnect = options->reconnect,
        .link.sockets = EP_NO_SOCKETS,
        .own_requests = EP_OWN_REQUESTS,
        .inbox.replica = ep_replica_create(EP_DEFAULT_TICK_HZ, (double)ep_milliseconds() / 1000),
    };
    client->replica = client->inbox.replica;
    return client;
}

ep_client *ep_client_open(const ep_client_options *options, ep_error *error)
{
    ep_client *client = create(options, error);
    if (client != NULL) {
        ep_dial_server(client);
    }
    return client;
}

ep_client *ep_client_connect(const ep_client_options *options, ep_error *error)
{
    ep_client *client = create(options, error);
    if (client == NULL) {
        return NULL;
    }
    ep_dial_result dialled = ep_dial_now(&client->target);
    ep_greet_server(client, &dialled);
    while (client->welcome == NULL && client->phase != EP_CLIENT_CLOSED) {
        ep_work_connection(client, client->target.timeout_ms);
    }
    if (client->welcome == NULL) {
        *error = client->idle.error;
        ep_client_close(client);
        return NULL;
    }
    // Returning says as much, and a program that was written before that message must not meet it.
    ep_inbox_drop_first(&client->inbox, EP_MESSAGE_CONNECTED);
    return client;
}

const char *ep_client_welcome(const ep_client *client)
{
    return client->welcome;
}

void ep_client_set_token(ep_client *client, const char *token)
{
    free(client->token);
    client->token = ep_text_copy(token);
}

void ep_client_close(ep_client *client)
{
    if (client != NULL) {
        ep_free_connection(client);
        ep_inbox_free(&client->inbox);
        free(client->target.tls_trust);
        free(client->token);
        free(client->welcome);
        free(client);
    }
}

ep_replica *ep_client_replica(ep_client *client)
{
    return client->replica;
}
