// A pass: one client's snapshot in a batch. This is what the world's thread gives a worker for it, and gets back.
#pragma once

#include "proto/wire/datagram.h"
#include "server/snapshot/delta_cache.h"
#include "server/snapshot/relevance.h"
#include "server/snapshot/survey.h"

/// Where a datagram came from, or goes. These are only compared and handed back, so unused bytes must be zero.
typedef struct ep_address {
    _Alignas(8) uint8_t bytes[32];
} ep_address;

/// What all the passes of a batch have in common.
typedef struct ep_publication {
    uint32_t batch; ///< Its number.
    double now;
    int64_t tick;
    int tick_hz;
    double warp;
    const ep_history_table *histories;
} ep_publication;

/// Reports that wait for the client's next pass.
typedef struct ep_ack_queue {
    ep_acks items[4];
    size_t count;
} ep_ack_queue;

typedef struct ep_pass {
    ep_recipient *recipient;
    ep_ack_queue acks;
    uint64_t notices;
    uint16_t input;
    ep_id open_cabin; ///< The host of the client's own cabin, if all that is in that may be sent.
    /// With this, the world's thread has just examined the nearest and `due`, and no other is to be looked at.
    bool is_examined;
    const uint16_t *due;
    size_t due_count;

    ep_channel channel;
    uint64_t last_sequence; ///< That it may use. There is no path by UDP if it is 0.
    ep_address address;

    ep_pick_order pick; ///< To be carried out after the packets, unless it has no survey.

    EP_ARRAY(char *) lines; ///< The packets that must go on the stream, as notifications that the caller frees.
} ep_pass;

typedef struct ep_addressed_datagram {
    ep_address address;
    ep_datagram datagram;
} ep_addressed_datagram;

typedef struct ep_short_ring {
    ep_entity_history *history;
    uint32_t length; ///< That it should have.
} ep_short_ring;

/// One thread's room to work in, and what it has to hand over. Empty when zeroed.
typedef struct ep_snapshot_worker {
    ep_delta_cache delta_cache;
    EP_ARRAY(ep_addressed_datagram) outbox; ///< Its own thread sends these.
    ep_subscription_indices due;
    ep_pick_room pick_room;
    ep_matches matches;
    // For the world's thread, once the batch is done.
    EP_ARRAY(ep_short_ring) short_rings;
    uint64_t datagram_bytes, packets_sent, packets_lost;
} ep_snapshot_worker;
