// The entities that are, or were just now, in one client's view, and what it has been told of each.
#pragma once

#include "proto/wire/slot.h"

/// What a client holds of an entity.
typedef struct ep_told {
    uint64_t handle;
    uint64_t facts;
    uint64_t frame;                  ///< A hash of the id of the frame of `sent`.
    uint64_t version, acked_version; ///< Of its records, from 1.
    double sent_at;

    ep_slot sent, acked;
} ep_told;

/// Starts to bring it into the processor's cache. It may be NULL.
static inline void ep_told_prefetch(const ep_told *told)
{
    enum {
        CACHE_LINE = 64
    };
    for (size_t byte = 0; told != NULL && byte < sizeof *told; byte += CACHE_LINE) {
        __builtin_prefetch((const char *)told + byte);
    }
}

/// It is small, since each survey goes through them all.
typedef struct ep_known {
    ep_id id;
    ep_told *told; ///< NULL until the client has been told of it.
    double seen_at;
    uint32_t survey; ///< The last that had it in view.

    uint32_t period;   ///< Rounds between looks, or 0 for one of the nearest.
    uint32_t revision; ///< While the entity has this one, the client has it right until the tick `right_until`.
    int64_t right_until;
} ep_known;

/// An array in the order of arrival, with an index by id. Empty when zeroed.
typedef struct ep_acquaintance {
    ep_known *items;
    size_t count, capacity;
    uint32_t *dues;   ///< The round in which each is next due. They are apart, since every round goes through them all.
    uint32_t *places; ///< Each is an index plus one, or 0.
    size_t place_count;
} ep_acquaintance;

static inline uint32_t *ep_due_of(const ep_acquaintance *all, const ep_known *known)
{
    return &all->dues[known - all->items];
}

/// NULL if there is none.
ep_known *ep_acquaintance_find(const ep_acquaintance *all, ep_id id);

/// Adds an id that is not there yet. The others may move.
ep_known *ep_acquaintance_add(ep_acquaintance *all, ep_id id);

/// Whoever removes items calls this afterwards.
void ep_acquaintance_reindex(ep_acquaintance *all);

/// Leaves it empty.
void ep_acquaintance_clear(ep_acquaintance *all);
