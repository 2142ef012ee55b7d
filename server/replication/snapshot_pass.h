// Preparing one client's pass, on the world's thread: all of it that needs the world, or writes to the stream.
#pragma once

#include "server/replication/client_state.h"

typedef struct ep_pass_conditions {
    bool is_published; ///< Every history is up to date, so an encoder may look at any.
    bool has_time;     ///< For what can wait until another pass: searches, and newcomers that are not near.
} ep_pass_conditions;

/// Fills in a zeroed pass for the session's binary watch, and counts the work.
void ep_prepare_pass(ep_context *context, ep_session *session, ep_watch *watch, ep_pass_conditions conditions,
                     ep_pass *pass);
