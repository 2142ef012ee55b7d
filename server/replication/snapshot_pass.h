// Preparing one client's pass, on the world's thread: all of it that needs the world, or writes to the stream.
#pragma once

#include "server/replication/client_state.h"

typedef struct ep_pass_conditions {
    bool is_published; ///< Every history is up to date, so an encoder may look at any.
    bool has_time;     ///< For what can wait until another pass: searches, and newcomers that are not near.
} ep_pass_conditions;

/// All watches of one rate fall due together, on these beats, so that they are in one batch and need the same deltas.
static inline double ep_beat_of(const ep_watch *watch, double now)
{
    // So that a beat's own time, however it is rounded, counts as that beat.
    static const double MARGIN = 1e-3;
    return floor(now * watch->rate + MARGIN);
}

/// Fills in a zeroed pass for the session's binary watch, and counts the work.
void ep_prepare_pass(ep_context *context, ep_session *session, ep_watch *watch, ep_pass_conditions conditions,
                     ep_pass *pass);
