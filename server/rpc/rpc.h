// JSON-RPC 2.0, one message a line: answering the line at the head of a session's queue, a step at a time.
#pragma once

#include "server/rpc/call.h"

/// Does the next step: one request of a list, or a little of a long result. The last sends the reply.
void ep_rpc_step(const ep_services *services, ep_session *session);

/// Gives up the long result that is being written, if there is one, and goes on to the next request.
void ep_rpc_abandon_job(ep_session *session);
