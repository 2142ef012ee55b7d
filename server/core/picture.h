// The snapshots of a JSON watch, each of which stands alone.
#pragma once

#include "server/core/session.h"

/// Sends one, gives its `size`, and returns its estimated cost in seconds.
double ep_send_picture(ep_core *core, ep_session *session, const ep_watch *watch, size_t *size);
