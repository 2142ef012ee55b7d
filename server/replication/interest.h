// Interest management: which entities a binary watch has in view, and how often each is due.
#pragma once

#include "server/replication/client_state.h"

/// Finds what the watch sees, if it is time to, and returns the estimated cost in seconds.
double ep_update_interest(ep_context *context, ep_session *session, const ep_watch *watch);
