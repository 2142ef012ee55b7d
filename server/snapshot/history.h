// What all clients share of one entity: its newest state, and those before it that may be baselines.
//
// Encoders read histories, and name their states by the batch in which they were the newest. The world's thread writes
// what encoders read only between batches.
#pragma once

#include "proto/wire/quantize.h"
#include "proto/wire/record.h"
#include "server/snapshot/group.h"
#include "sim/base/memory.h"
#include "sim/query/net_state.h"

#define EP_SHORTEST_RING 8
/// The states that a ring can hold: two waits of over 6 s each, at 20 snapshots a second.
#define EP_LONGEST_RING 256

typedef struct ep_past_state {
    uint32_t batch; ///< The first in which it was the newest.
    ep_quantized_pose steps;
} ep_past_state;

typedef struct ep_entity_history {
    // An encoder that finds its delta in the cache reads only these, which share a line of the processor's cache.
    _Alignas(EP_CACHE_LINE) ep_id id;
    ep_id host;
    uint32_t changed_at;    ///< The last batch in which a client's copy could have gone wrong. 0 until it is read.
    uint32_t generation_at; ///< That in which its frame or motion last changed, or 0.
    uint32_t news_at;       ///< That in which there was last something new to tell on the stream, or 0.
    uint16_t newest, count, capacity; ///< Of the ring, which is empty unless it moves and can be quantized.
    uint8_t place;                    ///< In its group.
    bool is_gone, is_steady, is_hull;
    bool is_exact; ///< It cannot go as quantized numbers.
    ep_past_state *ring;
    ep_group *group;

    ep_record record;            ///< As it was last read. Its `frame` is unused.
    double gm;                   ///< That a client carries a coast forward by.
    uint32_t facts_at, parts_at; ///< The batches in which those last changed, or 0.
    char frame[EP_FRAME_ID_SIZE];

    // The rest is the world's thread's alone.
    ep_record reference;           ///< The exact state at which it last changed.
    double worst_slip, worst_spin; ///< By how much the rates have differed from the reference's since.
    uint64_t facts, parts;
    uint32_t wanted_capacity, added_ring_bytes;
    uint32_t epoch;                       ///< The table's, when it was read.
    bool is_revised;                      ///< Since then.
    bool is_forsaken;                     ///< It is in the table's list of those.
    uint32_t unsettled;                   ///< Its index in the table's list of those plus one, or 0.
    uint32_t readers;                     ///< Clients and surveys.
    uint32_t holders;                     ///< Clients.
    double reach;                         ///< Of the view that it last entered. It may be infinite.
    double watched_at;                    ///< When a client last had a snapshot from this entity, or from aboard it.
    struct ep_shared_facts *shared_facts; ///< Owned, and NULL until they are written.
} ep_entity_history;

/// Seconds of the world's time for which a steady entity is trusted. Rounding takes far longer to add up.
#define EP_TRUST_SECONDS 600

/// Brings it up to the world's present, in this batch.
void ep_history_read(ep_entity_history *history, ep_world *world, uint32_t batch);

/// Whether the ring is full, and too short for some client's baselines.
bool ep_history_needs_room(const ep_entity_history *history);
/// Returns the bytes that it adds.
size_t ep_history_lengthen(ep_entity_history *history);

/// How many states ago the one of this batch was the newest. It is `count` if that is not in the ring.
uint32_t ep_history_age_at(const ep_entity_history *history, uint32_t batch);

/// The quantized state of this age, or NULL if it is not in the ring.
static inline const ep_quantized_pose *ep_history_state(const ep_entity_history *history, uint32_t age)
{
    return age < history->count ? &history->ring[(history->newest - age) & (history->capacity - 1U)].steps : NULL;
}
