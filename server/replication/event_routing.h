// Who is sent an event whatever the distance: those that it names, and those whose view takes in its frame.
#pragma once

#include "server/replication/event_batch.h"

/// Picks the event at this index of the batch for each of them.
void ep_route_event(ep_event_batch *batch, size_t index, const ep_audience *audience, const ep_context *context);
