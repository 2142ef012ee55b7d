// The events that are delivered together, and which of them each connection is to be sent.
#pragma once

#include "server/replication/audience.h"
#include "server/replication/event_lines.h"

/// One event for one connection.
typedef struct ep_pick {
    uint32_t event, secrets;
    uint32_t previous; ///< The index of the connection's last before this, plus one, or 0.
} ep_pick;

/// Empty when zeroed.
typedef struct ep_event_batch {
    EP_ARRAY(ep_queued_event) events;   ///< In order of `seq`.
    EP_ARRAY(ep_located_event) located; ///< The same, while they are being delivered.
    EP_ARRAY(ep_pick) picks;
    EP_ARRAY(uint32_t) last_picks; ///< By a session's number: an index plus one, or 0.
    EP_ARRAY(ep_session *) recipients;

    // Room for one connection's.
    ep_keyed_list order;
    EP_ARRAY(ep_shared_line *) lines;
} ep_event_batch;

/// Locates the events, for a delivery to the sessions that there are.
void ep_batch_begin(ep_event_batch *batch, ep_context *context);

/// The connection's last pick, or NULL.
static inline ep_pick *ep_batch_last_pick(const ep_event_batch *batch, const ep_listener *listener)
{
    uint32_t last = batch->last_picks.items[listener->number];
    return last != 0 ? &batch->picks.items[last - 1] : NULL;
}

static inline void ep_batch_pick(ep_event_batch *batch, const ep_listener *listener, size_t event, unsigned secrets)
{
    uint32_t *last = &batch->last_picks.items[listener->number];
    if (*last == 0) {
        EP_PUSH(&batch->recipients, listener->session);
    }
    EP_PUSH(&batch->picks, (ep_pick){.event = (uint32_t)event, .secrets = secrets, .previous = *last});
    *last = (uint32_t)batch->picks.count;
}

static inline bool ep_listens_for(const ep_listener *listener, ep_event_kind kind)
{
    return (listener->kinds >> kind & 1) != 0;
}

/// Sends each connection its picks, once each and in order, when they are stored. It leaves the batch empty.
void ep_batch_send(ep_event_batch *batch, ep_context *context);

void ep_batch_free(ep_event_batch *batch);
