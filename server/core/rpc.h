// JSON-RPC 2.0, one message a line.
#pragma once

#include "server/core/session.h"

/// Takes in more of a session's stream, and answers each line that it completes.
void ep_rpc_receive(ep_core *core, ep_session *session, const uint8_t *bytes, size_t size);
