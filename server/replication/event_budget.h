// The part of a connection's budget that shots and hits may take, and how far they reach as that runs out.
#pragma once

#include "epicycle/limits.h"
#include "server/session/session.h"
#include "sim/math/elementary.h"

/// Of a watch's budget. A second's worth can be saved up, and snapshots have whatever is not used.
#define EP_COMBAT_SHARE (1.0 / 3)

/// Bytes that may be sent now, for a budget in bytes a second. It is below 0 in debt.
static inline double ep_combat_room(const ep_session *session, double budget, double now)
{
    return EP_COMBAT_SHARE * budget - ep_bucket_level(&session->combat_bytes, EP_COMBAT_SHARE * budget, now);
}

/// What a player is party to is sent whatever the room, but runs up a debt of one second at most.
static inline void ep_spend_on_combat(ep_session *session, double budget, double now, double bytes)
{
    ep_bucket_add(&session->combat_bytes, EP_COMBAT_SHARE * budget, now, bytes);
    session->combat_bytes.level = ep_min(session->combat_bytes.level, 2 * EP_COMBAT_SHARE * budget);
    session->combat_bytes_owed = ep_min(session->combat_bytes_owed + bytes, 2 * EP_COMBAT_SHARE * budget);
}

/// The range shrinks once half of the room is used, and so settles where the events within it just fill the budget.
/// Choosing the nearest of each batch would not do, since a batch may hold only one.
static inline double ep_combat_range(double range, double budget, double room)
{
    double left = 2 * room / (EP_COMBAT_SHARE * budget);
    return left >= 1 || isinf(range) ? range : ep_min(range, EP_DEFAULT_COMBAT_RANGE) * (left * left) * (left * left);
}
