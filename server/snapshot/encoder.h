// Encoding for one client: whether its copy of an entity has gone wrong, and the packet that puts it right.
//
// It reads histories, and writes only what is that client's own and the cache that it is lent. So encoders can work on
// several threads at once.
#pragma once

#include "proto/wire/delta_codec.h"
#include "server/snapshot/congestion.h"
#include "server/snapshot/delta_cache.h"

// In bytes.
#define EP_LONGEST_HEAD 36
#define EP_LONGEST_HANDLE 10

typedef struct ep_snapshot_encoder {
    ep_link_state *link;
    ep_delta_cache *delta_cache;
    double now;
    int tick_hz;
    ep_id own;           ///< The watched entity.
    size_t room;         ///< For records in a packet.
    size_t record_count; ///< Records in the packet so far.
    size_t size;         ///< Their bytes.
    uint8_t bytes[EP_MAX_DATAGRAM_BYTES + EP_LONGEST_HEAD];
} ep_snapshot_encoder;

void ep_encoder_start(ep_snapshot_encoder *encoder, ep_link_state *link, ep_delta_cache *delta_cache, double now,
                      int tick_hz, ep_id own);

/// Whether the entity needs another record. `gm` is that of the frame that the client has it in.
bool ep_encoder_must_send(const ep_snapshot_encoder *encoder, const ep_ghost *ghost, double gm);

/// Whether that record will be exact. If not, the history's state must be posted first. A watched hull's is, since the
/// camera turns with it, and its rounding would shake the whole view. A character's camera follows the player's hand.
static inline bool ep_encoder_is_exact(const ep_snapshot_encoder *encoder, const ep_ghost *ghost)
{
    return ghost->history->is_exact || (ghost->id == encoder->own && ghost->history->net_state.is_hull);
}

/// Whether the packet has to go before another record is added.
static inline bool ep_encoder_is_full(const ep_snapshot_encoder *encoder)
{
    return encoder->size + EP_LONGEST_HANDLE + EP_LONGEST_SLOT > encoder->room;
}

/// Adds the history's state, in the frame `ghost->acks.frame`.
void ep_encoder_add(ep_snapshot_encoder *encoder, ep_ghost *ghost, size_t index);

/// Puts the head before the records, and starts afresh. The bytes last until the next is added.
ep_bytes ep_encoder_close(ep_snapshot_encoder *encoder, const ep_packet_head *head);
