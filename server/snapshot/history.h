// What all clients share: for each entity that any holds, its newest state and those before it that may be baselines.
//
// Encoders read histories, and name their states by serial. The world's thread writes what they read only between
// batches.
#pragma once

#include "proto/wire/quantize.h"
#include "proto/wire/record.h"
#include "sim/base/memory.h"
#include "sim/query/net_state.h"

#define EP_CACHE_LINE 64

/// The states that a ring can hold: two waits of over 6 s each, at 20 snapshots a second.
#define EP_LONGEST_RING 256

typedef struct ep_entity_history {
    // An encoder that finds its delta in the cache reads only these, which share a line of the processor's cache.
    _Alignas(EP_CACHE_LINE) ep_id id;
    ep_id host;
    uint32_t serial; ///< Of the newest state. It rises when a client's copy could go wrong. 0 is never one.
    uint32_t first_of_generation; ///< The first serial that had this frame and motion.
    uint32_t count, capacity;     ///< Of the ring.
    uint16_t version;             ///< It rises when there is something new to tell on the stream.
    bool is_gone, is_steady, is_hull;
    bool is_exact; ///< It cannot go as quantized numbers.
    ep_quantized_pose *ring;

    ep_record record; ///< As it was last read. Its `frame` is unused.
    double gm;        ///< That a client carries a coast forward by.
    char frame[EP_FRAME_ID_SIZE];

    // The rest is the world's thread's alone.
    ep_record reference;           ///< The exact state at which the serial last rose.
    double worst_slip, worst_spin; ///< By how much the rates have differed from the reference's since.
    uint64_t facts, parts;
    uint16_t facts_version;
    uint32_t revision, epoch;
    uint32_t wanted_capacity;
    double watched_at; ///< When a client last had a snapshot from this entity, or from aboard it.
    size_t readers, index;
    struct ep_shared_facts *shared_facts; ///< Owned, and NULL until they are written.
    struct ep_entity_history *next;       ///< In its bucket.
} ep_entity_history;

/// All that it takes to tell that a history is still right.
typedef struct ep_history_entry {
    ep_entity_history *history;
    uint32_t revision;
    uint16_t slot; ///< In the world's table of revisions.
    bool is_moving;
} ep_history_entry;

/// Empty when zeroed.
typedef struct ep_history_table {
    EP_ARRAY(ep_history_entry) entries;
    ep_entity_history **buckets;
    size_t bucket_count;
    size_t moving_count, ring_bytes;
    uint32_t epoch, swept_epoch, sweeps;
} ep_history_table;

/// NULL if no client holds the entity.
ep_entity_history *ep_history_find(const ep_history_table *histories, ep_id id);
/// The entity's history, which lasts until each who acquired it has released it. Update it before use.
ep_entity_history *ep_history_acquire(ep_history_table *histories, ep_id id);
void ep_history_release(ep_history_table *histories, ep_entity_history *history);

/// Brings one up to the world's present. False if the entity is gone.
bool ep_history_update(ep_history_table *histories, ep_entity_history *history, ep_world *world);
/// The same for all of them. It returns how many it had to read.
size_t ep_histories_update(ep_history_table *histories, ep_world *world);
/// For when the world's revisions have started again, or it is another world.
void ep_histories_distrust(ep_history_table *histories);

/// Has the ring grow to hold so many states, once it is full.
void ep_history_want_length(ep_entity_history *history, uint32_t length);

/// How many serials ago that one was the newest.
static inline uint32_t ep_age_of(const ep_entity_history *history, uint32_t serial)
{
    return history->serial - serial;
}

/// Whether a state, which may be none, had the present frame and motion.
static inline bool ep_is_of_generation(const ep_entity_history *history, uint32_t serial)
{
    return serial != 0 && ep_age_of(history, serial) <= ep_age_of(history, history->first_of_generation);
}

/// The quantized state of this age, or NULL if it has dropped out.
static inline const ep_quantized_pose *ep_history_state(const ep_entity_history *history, uint32_t age)
{
    return age < history->count ? &history->ring[(history->serial - age) & (history->capacity - 1)] : NULL;
}

/// Starts to bring so many bytes into the processor's cache.
static inline void ep_prefetch_all(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += EP_CACHE_LINE) {
        ep_prefetch((const char *)start + offset);
    }
}
