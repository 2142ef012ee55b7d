// Telling each watcher what it can see: events as they are stored, and snapshots by the wall clock.
#pragma once

#include "server/replication/event_ring.h"
#include "server/session/session.h"

/// Records the world's new events, and queues them for those who see them.
void ep_publish_events(ep_context *context, ep_event_ring *ring);

/// Sends the session's binary snapshot if that is due, adding its cost in seconds to `spent`, and asks for a turn for
/// any other. Returns when the next one is due.
double ep_send_snapshots(ep_context *context, ep_session *session, double *spent);

/// Does the next step of a snapshot that waits for the session's turn: a JSON one, or the first of a binary watch.
void ep_snapshot_step(ep_context *context, ep_session *session);

/// Has every replica start again.
void ep_reset_replicas(ep_context *context);
