// Players following their entities from one node to the next.
#pragma once

#include "server/session/membership.h"

/// Ends the watches of each player who has gone to another node, so that their picture stays as it is.
void ep_begin_crossings(ep_context *context);
/// Gives the players aboard an entity that has just arrived some time to connect.
void ep_expect_players(ep_context *context, ep_id entity);
/// Sends on those whose entities have arrived, and has those leave who never came. Returns when to ask again.
double ep_finish_crossings(ep_context *context);
