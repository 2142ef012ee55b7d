// A client's state machine: dialling, hello, restoring its watches, reconnecting, and following its player to another
// node.
#pragma once

#include "epicycle/client.h"
#include "proto/client/dial.h"
#include "proto/client/link.h"
#include "proto/client/subscriptions.h"
#include "proto/client/succession.h"

/// The client's own requests are numbered from here, so that the game's run on without a gap.
#define EP_OWN_REQUESTS ((uint64_t)1 << 48)

typedef enum ep_client_phase {
    EP_CLIENT_RESTING, ///< Until the next attempt.
    EP_CLIENT_DIALLING,
    EP_CLIENT_GREETING,
    EP_CLIENT_RESTORING,
    EP_CLIENT_CONNECTED,
    EP_CLIENT_CLOSED
} ep_client_phase;

/// A request of the game's that waits for the next node.
typedef struct ep_held_request {
    uint64_t number;
    char *method;
    cJSON *params;
} ep_held_request;

struct ep_client {
    ep_dial_target target;
    char *token;
    bool udp, reconnect;

    ep_client_phase phase;
    int64_t deadline; ///< Of the phase, or while it is connected, of the probe that is out.
    int retry_ms;     ///< 0 until a connection has been made, since the first attempt is not repeated.
    ep_dial *dial;
    ep_server_link link;
    char *welcome;

    uint64_t requests, answered; ///< The game's last, and the last to be answered. Replies come in order.
    uint64_t own_requests;
    ep_subscriptions subscriptions;
    ep_replica *replica; ///< The game's. During a succession, the inbox feeds another.
    ep_succession succession;
    bool is_crossing; ///< To another node, until the watches are restored there.
    char *pass;       ///< That the last node gave for the next, or NULL.
    int referrals;
    ep_endpoint other_server; ///< The first, which is tried in turn with the last once there has been a referral.
    EP_ARRAY(ep_held_request) held;
    ep_inbox inbox;
    ep_message idle; ///< What a poll gives when the inbox is empty: nothing, or the end.
};

/// Starts to connect, on another thread.
void ep_dial_server(ep_client *client);
/// Goes on from a dial that has ended, whether or not it reached the server.
void ep_greet_server(ep_client *client, const ep_dial_result *dialled);

/// Does what is due, and waits a little, but no longer than `wait_ms`, for something to come.
void ep_work_connection(ep_client *client, int64_t wait_ms);

/// Sends a request of the game's. It takes `params`.
void ep_send_for_game(ep_client *client, uint64_t number, const char *method, cJSON *params);

/// Frees all that has to do with the connection, for a client that is being closed.
void ep_free_connection(ep_client *client);
