// Delivering events to those who watch. A quiet server sends each at once, and a crowded one gathers them in batches.
#pragma once

#include "server/session/session.h"

/// Sends an event to whoever has subscribed to all, and queues it for the watches. `json` is the event's.
void ep_queue_event(ep_context *context, const ep_event *event, const char *json);

/// Delivers what is queued, unless the last delivery was so large that this one has to wait.
void ep_deliver_events_at_once(ep_context *context);

/// Delivers what is queued if its time has come. Returns when to call again.
double ep_deliver_due_events(ep_context *context);

void ep_event_queue_free(ep_context *context);
