// One world's loop: what each I/O event does to the clock, the sessions and the save. A private replay has its own.
#pragma once

#include "server/core/state.h"

// These are as in server/core/core.h, but leave private replays alone.
ep_core *ep_loop_create(ep_world *world, const ep_core_settings *settings, double now);
void ep_loop_destroy(ep_core *core);
ep_core_output ep_loop_handle(ep_core *core, const ep_io_event *event);
