// Encoding for one client: whether its copy of an entity has gone wrong, and the packet that puts it right.
//
// It reads bulletins, and writes only what is that client's own and the cache that it is lent. So couriers can work on
// several threads at once.
#pragma once

#include "proto/wire/slot.h"
#include "server/core/deltas.h"
#include "server/core/flow.h"

// In bytes.
#define EP_LONGEST_HEAD 36
#define EP_LONGEST_HANDLE 10

typedef struct ep_courier {
    ep_flow *flow;
    ep_deltas *deltas;
    double now;
    int tick_hz;
    ep_id own;    ///< The watched entity.
    size_t room;  ///< For records in a packet.
    size_t cargo; ///< Records in the packet so far.
    size_t size;  ///< Their bytes.
    uint8_t bytes[EP_MAX_DATAGRAM_BYTES + EP_LONGEST_HEAD];
} ep_courier;

void ep_courier_start(ep_courier *courier, ep_flow *flow, ep_deltas *deltas, double now, int tick_hz, ep_id own);

/// Whether the entity needs another record. `gm` is that of the frame that the client has it in.
bool ep_courier_must_send(const ep_courier *courier, const ep_known *known, double gm);

/// Whether that record will be exact. If not, the bulletin's state must be posted first. A watched hull's is, since the
/// camera turns with it, and its rounding would shake the whole view. A character's camera follows the player's hand.
static inline bool ep_courier_is_exact(const ep_courier *courier, const ep_known *known)
{
    return known->bulletin->is_exact || (known->id == courier->own && known->bulletin->glance.is_hull);
}

/// Whether the packet has to go before another record is added.
static inline bool ep_courier_is_full(const ep_courier *courier)
{
    return courier->size + EP_LONGEST_HANDLE + EP_LONGEST_SLOT > courier->room;
}

/// Adds the bulletin's state, in the frame `known->told.frame`.
void ep_courier_add(ep_courier *courier, ep_known *known, size_t index);

/// Puts the head before the records, and starts afresh. The bytes last until the next is added.
ep_bytes ep_courier_close(ep_courier *courier, const ep_packet_head *head);
