// The entities that are, or were just now, in one client's view, and what it has been told of each.
#pragma once

#include "proto/wire/slot.h"
#include "server/core/board.h"

/// What a client holds of an entity.
typedef struct ep_told {
    uint64_t handle, facts;
    uint64_t version, acked_version; ///< Of its records, from 1.
    uint64_t era_version;            ///< The first that had this frame and motion.
    double sent_at;
    ep_record *exact; ///< The last record, if `sent` is 0.
    uint32_t era, frame;
    uint32_t sent, acked, earlier; ///< Serials of the bulletin's states, or 0. The third was the second's baseline.
} ep_told;

/// Whether the last record that the client acknowledged is still in its slot, with the present frame and motion.
static inline bool ep_told_has_baseline(const ep_told *told)
{
    return told->acked_version >= told->era_version && told->version - told->acked_version < EP_SLOTS;
}

/// The serial of the oldest state that its next delta would need, or 0.
static inline uint32_t ep_told_oldest(const ep_told *told)
{
    uint32_t oldest = told->earlier != 0 ? told->earlier : told->acked;
    return ep_told_has_baseline(told) ? oldest : 0;
}

typedef struct ep_known {
    ep_id id;
    ep_bulletin *bulletin; ///< NULL until the client has been told of it.
    int64_t right_until;   ///< While the entity has this revision, the client has it right until this tick.
    uint32_t revision;
    uint32_t survey; ///< The last that had it in view.
    uint32_t period; ///< Rounds between looks, or 0 for one of the nearest.
    double seen_at;
    ep_told told;
} ep_known;

/// An array in the order of arrival, with an index by id. Empty when zeroed.
typedef struct ep_acquaintance {
    ep_known *items;
    size_t count, capacity;
    uint16_t *dues;   ///< The round in which each is next due. They are apart, since every round goes through them all.
    uint32_t *places; ///< Each is an index plus one, or 0.
    size_t due_capacity, place_count;
} ep_acquaintance;

static inline uint16_t *ep_due_of(const ep_acquaintance *all, const ep_known *known)
{
    return &all->dues[known - all->items];
}

/// NULL if there is none.
ep_known *ep_acquaintance_find(const ep_acquaintance *all, ep_id id);

/// An id, and where it last was in the array.
typedef struct ep_mention {
    ep_id id;
    size_t index;
} ep_mention;

static inline ep_mention ep_mention_of(const ep_acquaintance *all, const ep_known *known)
{
    return (ep_mention){known->id, (size_t)(known - all->items)};
}

/// The same as finding it, but quicker unless it has moved.
static inline ep_known *ep_acquaintance_get(const ep_acquaintance *all, ep_mention mention)
{
    return mention.index < all->count && all->items[mention.index].id == mention.id
               ? &all->items[mention.index]
               : ep_acquaintance_find(all, mention.id);
}

/// Starts to bring an item into the processor's cache.
static inline void ep_acquaintance_prefetch(const ep_acquaintance *all, size_t index)
{
    if (index < all->count) {
        ep_prefetch(&all->items[index]);
        ep_prefetch(&all->items[index].told.acked_version);
        ep_prefetch(&all->items[index].told.earlier);
    }
}

/// Adds an id that is not there yet. The others may move.
ep_known *ep_acquaintance_add(ep_acquaintance *all, ep_id id, uint16_t due);

/// Whoever removes an item calls the first for it, and the second afterwards.
void ep_known_forget(ep_known *known, ep_board *board);
void ep_acquaintance_reindex(ep_acquaintance *all);

/// Leaves it empty.
void ep_acquaintance_clear(ep_acquaintance *all, ep_board *board);
