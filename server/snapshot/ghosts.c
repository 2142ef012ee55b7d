#include "server/snapshot/ghosts.h"

#include "sim/base/hash.h"
#include "sim/base/memory.h"

/// The place that has this id, or else the empty one where it would go.
static uint32_t *place_of(const ep_ghost_table *all, ep_id id)
{
    size_t last = all->place_count - 1;
    size_t place = ep_spread_id(id) & last;
    while (all->places[place] != 0 && all->items[all->places[place] - 1].id != id) {
        place = (place + 1) & last;
    }
    return &all->places[place];
}

ep_ghost *ep_ghosts_find(const ep_ghost_table *all, ep_id id)
{
    uint32_t found = all->count > 0 ? *place_of(all, id) : 0;
    return found != 0 ? &all->items[found - 1] : NULL;
}

void ep_ghosts_reindex(ep_ghost_table *all)
{
    memset(all->places, 0, all->place_count * sizeof *all->places);
    for (size_t i = 0; i < all->count; i++) {
        *place_of(all, all->items[i].id) = (uint32_t)i + 1;
    }
}

ep_ghost *ep_ghosts_add(ep_ghost_table *all, ep_id id, uint16_t due)
{
    if (2 * all->count >= all->place_count) {
        free(all->places);
        all->place_count = all->place_count > 0 ? 2 * all->place_count : 16;
        all->places = ep_allocate(all->place_count * sizeof *all->places);
        all->dues = ep_grow(all->dues, &all->due_capacity, all->place_count / 2, sizeof *all->dues);
        ep_ghosts_reindex(all);
    }
    *place_of(all, id) = (uint32_t)all->count + 1;
    all->dues[all->count] = due;
    EP_PUSH(all, (ep_ghost){.id = id});
    return &all->items[all->count - 1];
}

void ep_ghost_free(ep_ghost *ghost, ep_history_table *histories)
{
    if (ghost->history != NULL) {
        ep_history_release(histories, ghost->history);
    }
    free(ghost->acks.exact);
    free(ghost->parts);
}

void ep_ghosts_clear(ep_ghost_table *all, ep_history_table *histories)
{
    EP_EACH (ghost, all) {
        ep_ghost_free(ghost, histories);
    }
    free(all->items);
    free(all->dues);
    free(all->places);
    *all = (ep_ghost_table){0};
}
