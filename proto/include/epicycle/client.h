// A client of an Epicycle server, polled from the game's own loop. It calls nothing back.
//
// Params, results and events are JSON text, as docs/methods.md describes them. Use a client from one thread at a time.
#pragma once

#include "epicycle/replica.h"

typedef struct ep_client ep_client;

typedef struct ep_client_options {
    const char *server; ///< HOST:PORT. By default 127.0.0.1:7777.
    const char *token;
    bool udp;       ///< Take binary snapshots by UDP, where it gets through.
    int timeout_ms; ///< For connecting, and for each `ep_client_call`. By default 30 seconds.
    bool tls;
    /// A PEM file with an authority, or the server's own certificate. By default, the system's authorities.
    const char *tls_trust;
    /// After a lost connection, make another and restore the watches. One that is silent for `timeout_ms` is lost.
    bool reconnect;
    uint64_t reserved[7]; ///< Zeros: room for the members of later versions.
} ep_client_options;

/// Connects and says hello, waiting for the answer. NULL on failure.
EP_API ep_client *ep_client_connect(const ep_client_options *options, ep_error *error);
/// Starts to connect, and returns at once. A poll then gives `EP_MESSAGE_CONNECTED`, or `EP_MESSAGE_CLOSED` with the
/// reason. NULL only if the options are wrong.
EP_API ep_client *ep_client_open(const ep_client_options *options, ep_error *error);
/// Replaces the token that the next reconnection will use.
EP_API void ep_client_set_token(ep_client *client, const char *token);
EP_API void ep_client_close(ep_client *client);

/// The result of the last `hello`, or NULL before the first. It lasts until a reconnection.
EP_API const char *ep_client_welcome(const ep_client *client);

/// Sends a request without waiting, and returns its number, or 0 if `params` is not JSON or a connection is
/// still being sought. `params` may be NULL.
EP_API uint64_t ep_client_send(ep_client *client, const char *method, const char *params, ep_error *error);

/// Sends a request and waits for its result, which lasts until the next call or poll. NULL on failure. Whatever else
/// arrives meanwhile is kept for `ep_client_poll`.
EP_API const char *ep_client_call(ep_client *client, const char *method, const char *params, ep_error *error);

typedef enum ep_message_kind {
    EP_MESSAGE_NONE, ///< The time ran out.
    EP_MESSAGE_RESULT,
    EP_MESSAGE_ERROR,
    EP_MESSAGE_EVENT,
    EP_MESSAGE_JSON_SNAPSHOT,
    EP_MESSAGE_BINARY_SNAPSHOT,
    EP_MESSAGE_NOTIFICATION, ///< Any other, such as a `message`. Its JSON has the `method` and the `params`.
    EP_MESSAGE_CLOSED,       ///< Nothing more will come.
    /// After `ep_client_open` or a reconnection, with the watches restored. Its JSON is the result of `hello`.
    EP_MESSAGE_CONNECTED,
    EP_MESSAGE_DISCONNECTED, ///< With `reconnect`: the connection was lost, and another is being sought.
} ep_message_kind;

typedef struct ep_message {
    ep_message_kind kind;
    uint64_t request; ///< What a result or an error answers.
    const char *json; ///< A result, an event or a JSON snapshot.
    ep_error error;   ///< For an error, or a closed connection.
    // Of a packet of a binary snapshot, which is already in the replica.
    int64_t tick;
    size_t size;
    bool came_by_udp;
} ep_message;

/// The next message, after waiting at most `timeout_ms`, which may be 0. It lasts until the next call or poll.
EP_API const ep_message *ep_client_poll(ep_client *client, int timeout_ms);

/// What a binary watch has shown. It belongs to the client, and moves on with each poll.
EP_API ep_replica *ep_client_replica(ep_client *client);
