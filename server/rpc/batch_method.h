// What a script's `batch` shares with the method.
#pragma once

#include "server/rpc/call.h"

/// Applies the commands of a call of `batch`, whatever its key. Returns the list of the ids that were made, or NULL.
cJSON *ep_apply_batch(const ep_call *call, const ep_script_reach *reach);
