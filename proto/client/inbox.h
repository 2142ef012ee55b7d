// The messages that have arrived and wait to be polled.
#pragma once

#include "epicycle/client.h"
#include "proto/client/replica_internal.h"
#include "sim/base/bytes.h"

/// Empty when zeroed.
typedef struct ep_inbox {
    EP_ARRAY(ep_message) messages;
    size_t first;        ///< Those before this have been taken.
    ep_message taken;    ///< Kept alive for the caller.
    ep_replica *replica; ///< NULL until the server has answered the hello.
    ep_bytes early;      ///< The last datagram's packet, if it was not taken. It may have overtaken its notices.
} ep_inbox;

/// Adds what one line of the stream says. A line that it does not understand adds nothing.
void ep_inbox_add_line(ep_inbox *inbox, const char *line, size_t size);
void ep_inbox_add_snapshot(ep_inbox *inbox, const uint8_t *bytes, size_t size, bool came_by_udp);

/// The same as `ep_inbox_add_line`, for a line that is already parsed.
void ep_inbox_add_json(ep_inbox *inbox, const cJSON *json);
/// It takes the message's `json`.
void ep_inbox_add(ep_inbox *inbox, const ep_message *message);
void ep_inbox_drop_first(ep_inbox *inbox, ep_message_kind kind);

/// The number of the request that a reply answers, or 0.
uint64_t ep_reply_number(const cJSON *reply);
/// Takes the `error` of a reply.
void ep_read_refusal(const cJSON *json, ep_error *error);

/// Takes out the answer to `request`, or if that is 0 the oldest message. NULL if there is none.
const ep_message *ep_inbox_take(ep_inbox *inbox, uint64_t request);
void ep_inbox_free(ep_inbox *inbox);
