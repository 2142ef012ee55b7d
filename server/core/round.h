// One round of a binary watch: it looks at the world for each entity that is offered, and sends the courier's packets.
#pragma once

#include "server/core/courier.h"
#include "server/core/feed.h"

typedef struct ep_round {
    ep_core *core;
    ep_session *session;
    ep_feed *feed;
    const ep_watch *watch;
    int64_t tick;
    const uint32_t *revisions;
    ep_id open_cabin; ///< The host of the last that was found to be open to the client.
    size_t looks;
    bool has_sent;
    ep_courier courier;
} ep_round;

void ep_round_start(ep_round *round, ep_core *core, ep_session *session, const ep_watch *watch);

/// Bytes of the allowance that are left.
static inline double ep_round_room(const ep_round *round)
{
    return round->feed->allowance - (double)round->courier.size;
}

/// Sends an entity, unless the client has it right, may not see it, or is not ready for it.
void ep_round_offer(ep_round *round, ep_known *known);

/// Sends the last packet.
void ep_round_finish(ep_round *round);
