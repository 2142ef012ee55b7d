// The entities that one client holds, and what it has been told of each.
#pragma once

#include "server/snapshot/history.h"

/// So that an index fits 16 bits, with one left over for none.
#define EP_MAX_GHOSTS 60000
#define EP_NO_GHOST UINT16_MAX

/// One record at a time is *in flight*, and becomes the baseline if its packet arrives. Those that are sent meanwhile
/// go into a spare slot. So nothing has to be kept for each record, and a report costs nothing for each entity.
typedef struct ep_ghost {
    ep_entity_history *history; ///< NULL if this place is free.
    uint32_t handle;            ///< In a free place, the next free index plus one.
    uint32_t sent, acked;       ///< The serials of the last record and of the last that is known to have arrived, or 0.
    uint32_t packet;            ///< That has the record in flight.
    uint16_t flight_gap;        ///< Serials from the record in flight up to `sent`.
    uint16_t trend_gap;         ///< From the baseline's own baseline up to it, or 0 if it had none.
    uint16_t version;           ///< The history's, when the stream last told of it.
    uint8_t period;             ///< Passes between looks while the budget allows, or 0 for one of the nearest.
    bool slot : 1;              ///< The one of the first two that has the baseline.
    bool has_baseline : 1;
    bool is_in_flight : 1, flight_is_delta : 1, flight_can_be_baseline : 1;
    bool is_withheld : 1; ///< It is hidden, or the client is not ready for its cabin.
    bool is_leaving : 1;
    bool is_large : 1; ///< On screen.
} ep_ghost;

/// A ghost keeps its index for as long as it lasts. Empty when zeroed.
typedef struct ep_ghost_table {
    ep_ghost *items;
    uint16_t *dues;   ///< The pass in which each is next due. They are apart, since every pass goes through them all.
    uint16_t *places; ///< A hash table by id, of indices plus one.
    uint32_t count;   ///< With the free ones among them.
    uint32_t capacity, place_count;
    uint32_t held;
    uint32_t first_free; ///< An index plus one, or 0.
} ep_ghost_table;

static inline uint16_t ep_index_of(const ep_ghost_table *all, const ep_ghost *ghost)
{
    return (uint16_t)(ghost - all->items);
}

/// NULL if there is none.
ep_ghost *ep_ghosts_find(const ep_ghost_table *all, ep_id id);

/// Takes over an acquired history, of which there is no ghost yet. The others may move.
ep_ghost *ep_ghosts_add(ep_ghost_table *all, ep_entity_history *history);
void ep_ghosts_remove(ep_ghost_table *all, ep_ghost *ghost, ep_history_table *histories);

/// Leaves it empty.
void ep_ghosts_clear(ep_ghost_table *all, ep_history_table *histories);
