// Finding a method, checking who may call it, and carrying it out.
#pragma once

#include "server/rpc/call.h"

/// The result, or NULL with `job` set if that will write it, and otherwise `error`. `params` may be NULL.
cJSON *ep_dispatch(const ep_services *services, ep_session *session, const char *method, const cJSON *params,
                   ep_job **job, ep_error *error);
