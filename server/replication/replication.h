// Telling each watcher what it can see: events as they are stored, and snapshots by the wall clock.
#pragma once

#include "server/replication/event_ring.h"
#include "server/session/session.h"

/// Records the world's new events, and queues them for those who see them.
void ep_publish_events(ep_context *context, ep_event_ring *ring);

/// Has the replicas that hold what was lately patched start again.
void ep_heed_patches(ep_context *context);

/// Puts the session's binary watch among those of the next batch if it is due, and asks for a turn for any other.
/// Returns when the next one is due.
double ep_send_snapshots(ep_context *context, ep_session *session);

/// Does the next step of a snapshot that waits for the session's turn: a JSON one, or the first search of a binary
/// watch.
void ep_snapshot_step(ep_context *context, ep_session *session);

/// Has every replica start again.
void ep_reset_replicas(ep_context *context);
