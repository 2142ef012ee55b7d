// Fair queueing: the connections that have requests or JSON snapshots waiting take turns, in slices between ticks.
#pragma once

#include "server/core/state.h"

/// Takes in more of a session's stream, and answers what the present slice has room for.
void ep_receive(ep_core *core, ep_session *session, const uint8_t *bytes, size_t size);

/// Starts the next slice. It is short if snapshots are overdue, since those come first.
void ep_begin_slice(ep_core *core, bool is_short);

/// Gives turns until the slice is used up. Returns when there will next be one to give.
double ep_take_turns(ep_core *core);

/// Carries out what a connection sent just before it closed, as far as its share allows. Its queries are passed over.
void ep_take_last_turn(ep_core *core, ep_session *session);
