// What `hello` shares with the methods about a replay.
#pragma once

#include "server/session/session.h"

/// The `start` and `end` of the history, and the `time` and `rate` of the clock.
cJSON *ep_playback_json(const ep_context *context);
