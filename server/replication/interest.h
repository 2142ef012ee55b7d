// Interest management: when each binary watch searches for what it has in view, and whether it shares that search.
#pragma once

#include "server/replication/client_state.h"

/// Searches for the watch alone, now.
void ep_search_view(ep_context *context, ep_session *session, const ep_watch *watch);

/// Searches if it is time to, or else has `order` pick from a survey. Without `has_time` it searches nothing.
void ep_update_interest(ep_context *context, ep_session *session, const ep_watch *watch, bool has_time,
                        ep_pick_order *order);

/// Puts by the surveys that are too old to be of use. No batch may be under way.
void ep_expire_surveys(ep_replicator *replicator, double now);
void ep_surveys_free(ep_replicator *replicator);
