// The entities that are, or were just now, in one client's view, and what it has been told of each.
#pragma once

#include "proto/wire/delta_codec.h"
#include "server/snapshot/history.h"

/// What a client holds of an entity.
typedef struct ep_ack_state {
    uint64_t handle, facts;
    uint64_t version, acked_version; ///< Of its records, from 1.
    uint64_t first_of_generation;    ///< The first that had this frame and motion.
    double sent_at;
    ep_record *exact; ///< The last record, if `sent` is 0.
    uint32_t baseline_generation, frame;
    uint32_t sent, acked, earlier; ///< Serials of the history's states, or 0. The third was the second's baseline.
} ep_ack_state;

/// Whether the last record that the client acknowledged is still in its slot, with the present frame and motion.
static inline bool ep_has_baseline(const ep_ack_state *acks)
{
    return acks->acked_version >= acks->first_of_generation && acks->version - acks->acked_version < EP_SLOTS;
}

/// The serial of the oldest state that its next delta would need, or 0.
static inline uint32_t ep_oldest_needed(const ep_ack_state *acks)
{
    uint32_t oldest = acks->earlier != 0 ? acks->earlier : acks->acked;
    return ep_has_baseline(acks) ? oldest : 0;
}

/// The parts of a hull that a client knows to be away from their first stops.
typedef struct ep_known_parts {
    uint64_t stamp; ///< Of them all, as the network state has it.
    size_t count;
    struct ep_known_part {
        size_t part;
        uint64_t stamp;
    } items[]; ///< In the order of their indices.
} ep_known_parts;

typedef struct ep_ghost {
    ep_id id;
    ep_entity_history *history; ///< NULL until the client has been told of it.
    int64_t right_until;        ///< While the entity has this revision, the client has it right until this tick.
    uint32_t revision;
    uint32_t interest_query; ///< The last that had it in view.
    uint32_t period;         ///< Passes between looks, or 0 for one of the nearest.
    double seen_at;
    ep_ack_state acks;
    ep_known_parts *parts; ///< Owned, and NULL if there are none.
} ep_ghost;

/// An array in the order of arrival, with an index by id. Empty when zeroed.
typedef struct ep_ghost_table {
    ep_ghost *items;
    size_t count, capacity;
    uint16_t *dues;   ///< The pass in which each is next due. They are apart, since every pass goes through them all.
    uint32_t *places; ///< Each is an index plus one, or 0.
    size_t due_capacity, place_count;
} ep_ghost_table;

static inline uint16_t *ep_due_of(const ep_ghost_table *all, const ep_ghost *ghost)
{
    return &all->dues[ghost - all->items];
}

/// NULL if there is none.
ep_ghost *ep_ghosts_find(const ep_ghost_table *all, ep_id id);

/// An id, and where it last was in the array.
typedef struct ep_ghost_ref {
    ep_id id;
    size_t index;
} ep_ghost_ref;

static inline ep_ghost_ref ep_ghost_ref_of(const ep_ghost_table *all, const ep_ghost *ghost)
{
    return (ep_ghost_ref){.id = ghost->id, .index = (size_t)(ghost - all->items)};
}

/// The same as finding it, but quicker unless it has moved.
static inline ep_ghost *ep_ghosts_get(const ep_ghost_table *all, ep_ghost_ref ref)
{
    return ref.index < all->count && all->items[ref.index].id == ref.id ? &all->items[ref.index]
                                                                        : ep_ghosts_find(all, ref.id);
}

/// Starts to bring an item into the processor's cache.
static inline void ep_ghosts_prefetch(const ep_ghost_table *all, size_t index)
{
    if (index < all->count) {
        ep_prefetch(&all->items[index]);
        ep_prefetch(&all->items[index].acks.acked_version);
        ep_prefetch(&all->items[index].acks.earlier);
    }
}

/// Adds an id that is not there yet. The others may move.
ep_ghost *ep_ghosts_add(ep_ghost_table *all, ep_id id, uint16_t due);

/// Whoever removes an item calls the first for it, and the second afterwards.
void ep_ghost_free(ep_ghost *ghost, ep_history_table *histories);
void ep_ghosts_reindex(ep_ghost_table *all);

/// Leaves it empty.
void ep_ghosts_clear(ep_ghost_table *all, ep_history_table *histories);
