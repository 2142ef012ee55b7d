#include "server/core/acquaintance.h"

#include "sim/base/hash.h"
#include "sim/base/memory.h"

/// The place that has this id, or else the empty one where it would go.
static uint32_t *place_of(const ep_acquaintance *all, ep_id id)
{
    size_t last = all->place_count - 1;
    size_t place = ep_spread_id(id) & last;
    while (all->places[place] != 0 && all->items[all->places[place] - 1].id != id) {
        place = (place + 1) & last;
    }
    return &all->places[place];
}

ep_known *ep_acquaintance_find(const ep_acquaintance *all, ep_id id)
{
    uint32_t found = all->count > 0 ? *place_of(all, id) : 0;
    return found != 0 ? &all->items[found - 1] : NULL;
}

void ep_acquaintance_reindex(ep_acquaintance *all)
{
    memset(all->places, 0, all->place_count * sizeof *all->places);
    for (size_t i = 0; i < all->count; i++) {
        *place_of(all, all->items[i].id) = (uint32_t)i + 1;
    }
}

ep_known *ep_acquaintance_add(ep_acquaintance *all, ep_id id, uint16_t due)
{
    if (2 * all->count >= all->place_count) {
        free(all->places);
        all->place_count = all->place_count > 0 ? 2 * all->place_count : 16;
        all->places = ep_allocate(all->place_count * sizeof *all->places);
        all->dues = ep_grow(all->dues, &all->due_capacity, all->place_count / 2, sizeof *all->dues);
        ep_acquaintance_reindex(all);
    }
    *place_of(all, id) = (uint32_t)all->count + 1;
    all->dues[all->count] = due;
    EP_PUSH(all, (ep_known){id});
    return &all->items[all->count - 1];
}

void ep_known_forget(ep_known *known, ep_board *board)
{
    if (known->bulletin != NULL) {
        ep_board_leave(board, known->bulletin);
    }
    free(known->told.exact);
}

void ep_acquaintance_clear(ep_acquaintance *all, ep_board *board)
{
    EP_EACH (known, all) {
        ep_known_forget(known, board);
    }
    free(all->items);
    free(all->dues);
    free(all->places);
    *all = (ep_acquaintance){0};
}
