// What all clients share: for each entity that any was told of, the states that were lately sent.
//
// A client names those states by serial instead of copying them, so that a thousand clients still fit a processor's
// cache.
#pragma once

#include "proto/wire/quantize.h"
#include "sim/base/memory.h"
#include "sim/query/net_state.h"

typedef struct ep_entity_history {
    uint64_t number; ///< No other of the table's ever has it.
    int64_t tick;    ///< That of the network state, which had this revision.
    uint32_t revision;
    uint32_t baseline_generation; ///< It rises when the frame or the motion changes.
    uint32_t newest;              ///< The serial of the last state in the ring. 0 is never one.
    uint32_t count, capacity;
    bool is_exact;   ///< It cannot go as quantized numbers.
    bool is_in_ring; ///< The newest state is that of the network state.
    ep_quantized_pose *ring;
    ep_net_state net_state;

    ep_id id;
    uint64_t frame; ///< A hash of its id.
    size_t readers;
    char *notice;                   ///< The start of the notice of its public facts, or NULL. It is owned.
    uint64_t notice_facts;          ///< The network state's, when that was written.
    struct ep_entity_history *next; ///< In its bucket.
} ep_entity_history;

/// Empty when zeroed.
typedef struct ep_history_table {
    ep_entity_history **buckets;
    size_t bucket_count, count;
    uint64_t made;
} ep_history_table;

/// The entity's history, which lasts until each who followed it has left it.
ep_entity_history *ep_history_acquire(ep_history_table *histories, ep_id id);
void ep_history_release(ep_history_table *histories, ep_entity_history *history);

/// Reads the network state of an entity whose revision is known. False if it is gone.
bool ep_history_update(ep_entity_history *history, ep_world *world, uint32_t revision);

/// Puts the network state in the ring. That grows when the state `needed`, unless it is 0, is near to dropping
/// out.
void ep_history_push(ep_entity_history *history, uint32_t needed);

/// The state with this serial, or NULL if it has dropped out.
static inline const ep_quantized_pose *ep_history_state(const ep_entity_history *history, uint32_t serial)
{
    return serial != 0 && history->newest - serial < history->count ? &history->ring[serial & (history->capacity - 1)]
                                                                    : NULL;
}

// These start to bring it, and two of its states, into the processor's cache.
static inline void ep_history_prefetch(const ep_entity_history *history)
{
    ep_prefetch(history);
    ep_prefetch(&history->net_state.host);
    ep_prefetch(&history->net_state.pose.velocity.z);
}

static inline void ep_history_prefetch_states(const ep_entity_history *history, uint32_t one, uint32_t other)
{
    if (history->ring != NULL) {
        const ep_quantized_pose *states[] = {&history->ring[one & (history->capacity - 1)],
                                             &history->ring[other & (history->capacity - 1)]};
        ep_prefetch(states[0]);
        ep_prefetch(&states[0]->position[2]);
        ep_prefetch(states[1]);
        ep_prefetch(&states[1]->rates[EP_RATES - 1]);
    }
}
