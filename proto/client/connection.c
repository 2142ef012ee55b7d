#include "proto/client/connection.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <sodium.h>
#include <string.h>

enum {
    /// A wait is cut short to repeat inputs, or with no socket yet to look at the dial.
    LONGEST_WAIT_MS = 30,
    LONGEST_SLEEP_MS = 2,
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 4000,
    /// The nodes of a cluster send a player to and fro while their ship is between two, so later referrals wait a
    /// little.
    PROMPT_REFERRALS = 3,
    MOST_REFERRALS = 60,
    REFERRAL_WAIT_MS = 50
};

static bool has_link(const ep_client *client)
{
    return client->link.sockets.stream >= 0;
}

static void end(ep_client *client, const ep_error *why)
{
    client->phase = EP_CLIENT_CLOSED;
    client->idle = (ep_message){.kind = EP_MESSAGE_CLOSED, .error = *why};
    ep_server_link_close(&client->link);
}

/// Whether trying again cannot mend it.
static bool is_final(ep_reason reason)
{
    return reason == EP_UNSUPPORTED_PROTOCOL || reason == EP_BAD_TOKEN || reason == EP_TOKEN_EXPIRED ||
           reason == EP_BANNED || reason == EP_FORBIDDEN;
}

static void fail_unanswered(ep_client *client, const ep_error *why)
{
    while (client->answered < client->requests) {
        ep_inbox_add(&client->inbox,
                     &(ep_message){.kind = EP_MESSAGE_ERROR, .request = ++client->answered, .error = *why});
    }
    ep_subscriptions_drop_unanswered(&client->subscriptions);
}

static void drop_held(ep_client *client)
{
    EP_EACH (request, &client->held) {
        free(request->method);
        cJSON_Delete(request->params);
    }
    client->held.count = 0;
}

static void end_succession(ep_client *client)
{
    if (client->succession.successor != NULL) {
        ep_succession_finish(&client->succession, client->replica);
        client->inbox.replica = client->replica;
    }
}

static void lose(ep_client *client, const ep_error *why)
{
    if (!client->reconnect || client->retry_ms == 0 || is_final(why->reason)) {
        end(client, why);
        return;
    }
    fail_unanswered(client, why);
    drop_held(client);
    if (client->phase == EP_CLIENT_CONNECTED || client->is_crossing) {
        ep_inbox_add(&client->inbox, &(ep_message){.kind = EP_MESSAGE_DISCONNECTED, .error = *why});
    } else if (client->other_server.port[0] != '\0') {
        ep_endpoint failed = client->target.server;
        client->target.server = client->other_server;
        client->other_server = failed;
    }
    client->is_crossing = false;
    client->referrals = 0;
    ep_server_link_close(&client->link);
    client->phase = EP_CLIENT_RESTING;
    // The wait is spread at random, so that a restarted server is not met by all its clients at once.
    client->deadline = ep_milliseconds() + client->retry_ms / 2 + randombytes_uniform((uint32_t)client->retry_ms);
    client->retry_ms = 2 * client->retry_ms < LAST_RETRY_MS ? 2 * client->retry_ms : LAST_RETRY_MS;
}

/// It takes `params`.
static uint64_t ask_for_itself(ep_client *client, const char *method, cJSON *params)
{
    ep_server_link_send(&client->link, ++client->own_requests, method, params);
    return client->own_requests;
}

void ep_greet_server(ep_client *client, const ep_dial_result *dialled)
{
    if (dialled->sockets.stream < 0) {
        lose(client, &dialled->error);
        return;
    }
    client->link = (ep_server_link){.sockets = dialled->sockets, .tls = dialled->tls};
    client->phase = EP_CLIENT_GREETING;
    client->deadline = ep_milliseconds() + client->target.timeout_ms;
    cJSON *hello = cJSON_CreateObject();
    ep_json_set_number(hello, "protocol", EP_PROTOCOL_VERSION);
    ep_json_set_text(hello, "token", client->pass != NULL ? client->pass : client->token);
    ask_for_itself(client, "hello", hello);
}

void ep_dial_server(ep_client *client)
{
    client->phase = EP_CLIENT_DIALLING;
    client->dial = ep_dial_start(&client->target);
}

void ep_send_for_game(ep_client *client, uint64_t number, const char *method, cJSON *params)
{
    if (client->phase == EP_CLIENT_CONNECTED) {
        ep_subscriptions_note_request(&client->subscriptions, number, method, params);
    }
    ep_server_link_send(&client->link, number, method, params);
}

static void become_connected(ep_client *client)
{
    client->phase = EP_CLIENT_CONNECTED;
    client->deadline = 0;
    client->retry_ms = FIRST_RETRY_MS;
    if (!client->is_crossing || client->reconnect) {
        ep_inbox_add(&client->inbox,
                     &(ep_message){.kind = EP_MESSAGE_CONNECTED, .json = ep_text_copy(client->welcome)});
    }
    client->is_crossing = false;
    EP_EACH (request, &client->held) {
        ep_send_for_game(client, request->number, request->method, request->params);
        request->params = NULL;
    }
    drop_held(client);
}

/// False if `server` is no address, or there have been too many referrals.
static bool follow_referral(ep_client *client, const char *server)
{
    ep_endpoint next;
    if (server == NULL || !ep_parse_endpoint(server, &next, &(ep_error){0}) || ++client->referrals > MOST_REFERRALS) {
        return false;
    }
    if (client->other_server.port[0] == '\0') {
        client->other_server = client->target.server;
    }
    client->target.server = next;
    ep_server_link_close(&client->link);
    client->phase = EP_CLIENT_RESTING;
    client->deadline = ep_milliseconds() + (client->referrals > PROMPT_REFERRALS ? REFERRAL_WAIT_MS : 0);
    return true;
}

/// The last node has answered all that it carried out.
static void cross(ep_client *client, const cJSON *moved)
{
    const char *server = ep_json_get_text(moved, "server");
    if (!follow_referral(client, server)) {
        return;
    }
    if (!client->is_crossing) {
        ep_error why;
        ep_error_set(&why, EP_MOVED, "", "it was not carried out, since the player has moved to %s", server);
        fail_unanswered(client, &why);
    }
    free(client->pass);
    client->pass = ep_text_copy(ep_json_get_text(moved, "token"));
    client->is_crossing = true;
    ep_succession_begin(&client->succession, client->replica);
    client->inbox.replica = client->succession.successor;
}

static void take_refused_hello(ep_client *client, const cJSON *failure, const ep_error *refusal)
{
    if (client->pass != NULL && (refusal->reason == EP_BAD_TOKEN || refusal->reason == EP_TOKEN_EXPIRED)) {
        free(client->pass);
        client->pass = NULL;
        ep_server_link_close(&client->link);
        ep_dial_server(client);
    } else if (refusal->reason != EP_MOVED ||
               !follow_referral(client, ep_json_get_text(ep_json_get(failure, "data"), "server"))) {
        lose(client, refusal);
    }
}

static void take_welcome(ep_client *client, const cJSON *welcome)
{
    free(client->welcome);
    client->welcome = ep_json_print(welcome);
    double tick_hz = ep_json_get_number(welcome, "tick_hz");
    free(client->pass);
    client->pass = NULL;
    client->referrals = 0;
    if (!client->is_crossing) {
        end_succession(client);
        ep_replica_restart(client->replica,
                           tick_hz >= 1 && tick_hz <= EP_MAX_TICK_HZ ? (int)tick_hz : EP_DEFAULT_TICK_HZ);
    }
    client->inbox.early.count = 0;
    if (client->udp) {
        ep_server_link_open_datagrams(&client->link, welcome);
    }
    client->phase = EP_CLIENT_RESTORING;
    EP_EACH (held, &client->subscriptions) {
        held->request = ask_for_itself(client, held->method, cJSON_Duplicate(held->params, true));
    }
    if (client->subscriptions.count == 0) {
        become_connected(client);
    }
}

static void announce_ended(ep_client *client, const ep_subscription *watch)
{
    ep_printable line = ep_printable_of(
        "{\"jsonrpc\":\"2.0\",\"method\":\"watch_ended\",\"params\":{\"watch\":\"%s\"}}", watch->id.text);
    ep_inbox_add_line(&client->inbox, line.text, strlen(line.text));
}

/// `result` is NULL if the server refused.
static void take_restored(ep_client *client, uint64_t request, const cJSON *result, const ep_error *refusal)
{
    const ep_subscription *held = ep_subscriptions_find(&client->subscriptions, request);
    if (result == NULL && refusal->reason == EP_RATE_LIMITED) {
        lose(client, refusal);
        return;
    }
    if (result == NULL && held != NULL && strcmp(held->method, "watch") != 0) {
        // To go on would hide the gap from a client that asked to miss no event.
        end(client, refusal);
        return;
    }
    if (result == NULL && held != NULL) {
        announce_ended(client, held);
    }
    ep_subscriptions_note_reply(&client->subscriptions, request, result);
    if (request == client->own_requests) {
        become_connected(client);
    }
}

static void take_reply(ep_client *client, const cJSON *json)
{
    uint64_t request = ep_reply_number(json);
    const cJSON *result = ep_json_get(json, "result");
    ep_error refusal = {0};
    if (result == NULL) {
        ep_read_refusal(ep_json_get(json, "error"), &refusal);
    }
    if (client->phase == EP_CLIENT_GREETING && result != NULL) {
        take_welcome(client, result);
    } else if (client->phase == EP_CLIENT_GREETING) {
        take_refused_hello(client, ep_json_get(json, "error"), &refusal);
    } else if (client->phase == EP_CLIENT_RESTORING) {
        take_restored(client, request, result, &refusal);
    } else if (request <= EP_OWN_REQUESTS) {
        client->answered = request != 0 ? request : client->answered + (client->answered < client->requests);
        ep_subscriptions_note_reply(&client->subscriptions, client->answered, result);
        ep_inbox_add_json(&client->inbox, json);
    }
}

static void take_line(ep_client *client, ep_span line)
{
    cJSON *json = ep_json_parse(line.start, (size_t)(line.end - line.start), &(ep_error){0});
    const char *method = ep_json_get_text(json, "method");
    if (method != NULL) {
        ep_subscriptions_note_notification(&client->subscriptions, method, ep_json_get(json, "params"));
        ep_inbox_add_json(&client->inbox, json);
        if (strcmp(method, "kicked") == 0) {
            client->reconnect = false;
        } else if (strcmp(method, "moved") == 0) {
            cross(client, ep_json_get(json, "params"));
        }
    } else if (ep_json_get(json, "result") != NULL || ep_json_get(json, "error") != NULL) {
        take_reply(client, json);
    }
    cJSON_Delete(json);
}

/// A connection can die with no sign, so a quiet one is asked something, and given up if that gets no answer. The
/// time counts from the question, since the game may not have been polling before it.
static bool is_answering(ep_client *client, int64_t now)
{
    int patience = client->target.timeout_ms;
    if (now < client->link.heard_at + patience / 3) {
        client->deadline = 0;
    } else if (client->deadline == 0) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set_number(params, "limit", 1);
        ask_for_itself(client, "entity.list", params);
        client->deadline = now + patience - patience / 3;
    }
    return client->deadline == 0 || now < client->deadline;
}

static void mind_deadline(ep_client *client)
{
    ep_error error;
    int64_t now = ep_milliseconds();
    if (client->phase == EP_CLIENT_CONNECTED ? client->reconnect && !is_answering(client, now)
                                             : now >= client->deadline) {
        ep_error_set(&error, EP_IO_ERROR, "", "no answer %s within %d ms",
                     client->phase == EP_CLIENT_GREETING ? "to hello" : "from the server", client->target.timeout_ms);
        lose(client, &error);
    }
}

static void keep_time(ep_client *client)
{
    ep_replica_set_now(client->replica, (double)ep_milliseconds() / 1000);
    if (client->succession.successor != NULL) {
        ep_succession_keep_up(&client->succession, client->replica);
        if (ep_succession_is_ready(&client->succession)) {
            end_succession(client);
        }
    }
}

static void report(ep_client *client)
{
    if (client->phase == EP_CLIENT_CONNECTED || client->phase == EP_CLIENT_RESTORING) {
        ep_server_link_report(&client->link, client->inbox.replica);
    }
}

/// The stream is read first, since a datagram may rely on what it says.
static void exchange(ep_client *client, int wait_ms)
{
    // With no wait, new inputs can share a report with what is about to be read.
    if (wait_ms > 0) {
        keep_time(client);
        report(client);
        ep_server_link_wait(&client->link, wait_ms);
    }
    keep_time(client);
    ep_error error;
    bool goes_on = ep_server_link_pump(&client->link, &error);
    for (ep_span line; ep_server_link_next_line(&client->link, &line);) {
        take_line(client, line);
    }
    if (has_link(client) && !goes_on) {
        lose(client, &error);
    } else if (has_link(client)) {
        ep_server_link_exchange_datagrams(&client->link, &client->inbox);
        report(client);
        mind_deadline(client);
    }
}

static void seek_link(ep_client *client, int wait_ms)
{
    ep_dial_result dialled;
    keep_time(client);
    if (client->phase == EP_CLIENT_RESTING && ep_milliseconds() >= client->deadline) {
        ep_dial_server(client);
    } else if (client->phase == EP_CLIENT_DIALLING && ep_dial_finish(client->dial, &dialled)) {
        client->dial = NULL;
        ep_greet_server(client, &dialled);
    } else if (wait_ms > 0) {
        ep_sleep(wait_ms < LONGEST_SLEEP_MS ? wait_ms : LONGEST_SLEEP_MS);
    }
}

void ep_work_connection(ep_client *client, int64_t wait_ms)
{
    (has_link(client) ? exchange : seek_link)(client, (int)(wait_ms < LONGEST_WAIT_MS ? wait_ms : LONGEST_WAIT_MS));
}

void ep_free_connection(ep_client *client)
{
    ep_dial_abandon(client->dial);
    ep_server_link_close(&client->link);
    ep_subscriptions_free(&client->subscriptions);
    end_succession(client);
    drop_held(client);
    free(client->held.items);
    free(client->pass);
}
