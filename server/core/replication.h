// Telling each watcher what it can see: events as they are stored, and snapshots by the wall clock.
#pragma once

#include "server/core/session.h"

/// Records the world's new events, and queues each for those who see it.
void ep_publish_events(ep_core *core);

/// Sends the session's snapshots that are due, adding their estimated cost in seconds to `spent`. Returns when the
/// next one is.
double ep_send_snapshots(ep_core *core, ep_session *session, double *spent);

/// Brings a watch's frame up to date. A watch outlives its entity or its interior, and goes on from where that was.
void ep_follow(ep_world *world, ep_watch *watch);

/// Has every replica start again.
void ep_reset_feeds(ep_core *core);
