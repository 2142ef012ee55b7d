// Finding a method, checking who may call it, and carrying it out.
#pragma once

#include "server/session/session.h"

/// The result, or NULL with `job` set if that will write it, and otherwise `error`. `params` may be NULL.
cJSON *ep_dispatch(ep_core *core, ep_session *session, const char *method, const cJSON *params, ep_job **job,
                   ep_error *error);

/// The same for an input from a report, which has no result.
bool ep_dispatch_input(ep_core *core, ep_session *session, const ep_input *input, ep_error *error);
