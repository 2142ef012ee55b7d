// The answers to `plan.transfer` and `plan.porkchop`, which take too long to work out in one go.
#pragma once

#include "server/rpc/call.h"

// Each leaves the call a job or an error.
cJSON *ep_answer_transfer(const ep_call *call);
cJSON *ep_answer_porkchop(const ep_call *call);
