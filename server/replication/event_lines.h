// An event that waits to be delivered, and its notification, which is written once for all who may know as much.
#pragma once

#include "server/session/shared_line.h"
#include "sim/query/witness.h"

typedef struct ep_queued_event {
    ep_event event; ///< Of what it points to, only `to` may be read. That is owned.
    /// By the `ep_secret`s that each leaves out. The first is always there, and the others once they are needed.
    ep_shared_line *lines[EP_SECRET_ALL];
} ep_queued_event;

/// `json` is the whole event's.
void ep_queued_event_init(ep_queued_event *queued, const ep_event *event, const char *json);
void ep_queued_event_free(ep_queued_event *queued);

ep_shared_line *ep_write_event_line(ep_queued_event *queued, unsigned secrets);

/// Its notification, without those secrets. It lasts as long as the queued event, unless it is held.
static inline ep_shared_line *ep_event_line(ep_queued_event *queued, unsigned secrets)
{
    return queued->lines[secrets] != NULL ? queued->lines[secrets] : ep_write_event_line(queued, secrets);
}
