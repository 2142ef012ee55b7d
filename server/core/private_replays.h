// Running private replays between the ticks of the server's own world, within their share of its time.
#pragma once

#include "server/core/state.h"

/// Call it after the core's own loop has had the event. It appends to the effects, and returns when to call again.
double ep_serve_private_replays(ep_core *core, const ep_io_event *event);

/// The store must have none of their buffers.
void ep_private_replays_free(ep_core *core);
