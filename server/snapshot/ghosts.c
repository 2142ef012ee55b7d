#include "server/snapshot/ghosts.h"

#include "sim/base/assert.h"
#include "sim/base/hash.h"

#include <string.h>

static_assert(sizeof(ep_ghost) <= 32, "a client's memory is mostly its ghosts");

static ep_id id_at(const ep_ghost_table *all, size_t place)
{
    return all->items[all->places[place] - 1].history->id;
}

/// The place that has this id, or else the empty one where it would go.
static size_t place_of(const ep_ghost_table *all, ep_id id)
{
    size_t last = all->place_count - 1;
    size_t place = ep_spread_id(id) & last;
    while (all->places[place] != 0 && id_at(all, place) != id) {
        place = (place + 1) & last;
    }
    return place;
}

ep_ghost *ep_ghosts_find(const ep_ghost_table *all, ep_id id)
{
    uint16_t found = all->held > 0 ? all->places[place_of(all, id)] : 0;
    return found != 0 ? &all->items[found - 1] : NULL;
}

static void add_places(ep_ghost_table *all)
{
    free(all->places);
    all->place_count = all->place_count > 0 ? 2 * all->place_count : 16;
    all->places = ep_allocate(all->place_count * sizeof *all->places);
    EP_EACH (ghost, all) {
        if (ghost->history != NULL) {
            all->places[place_of(all, ghost->history->id)] = ep_index_of(all, ghost) + 1;
        }
    }
}

static void *moved_to_room(void *old, size_t size, size_t room)
{
    void *moved = ep_allocate(room);
    if (old != NULL) {
        memcpy(moved, old, size);
    }
    free(old);
    return moved;
}

/// By a quarter, since doubling would waste too much for thousands of clients.
static void add_room(ep_ghost_table *all)
{
    all->capacity += all->capacity / 4 + 16;
    all->items = moved_to_room(all->items, all->count * sizeof *all->items, all->capacity * sizeof *all->items);
    all->dues = moved_to_room(all->dues, all->count * sizeof *all->dues, all->capacity * sizeof *all->dues);
}

ep_ghost *ep_ghosts_add(ep_ghost_table *all, ep_entity_history *history)
{
    assert(all->held < EP_MAX_GHOSTS);
    if (3 * all->held >= 2 * all->place_count) {
        add_places(all);
    }
    if (all->first_free == 0 && all->count == all->capacity) {
        add_room(all);
    }
    ep_ghost *ghost = &all->items[all->first_free != 0 ? all->first_free - 1 : all->count++];
    all->first_free = all->first_free != 0 ? ghost->handle : 0;
    *ghost = (ep_ghost){.history = history};
    all->places[place_of(all, history->id)] = ep_index_of(all, ghost) + 1;
    all->held++;
    return ghost;
}

void ep_ghosts_remove(ep_ghost_table *all, ep_ghost *ghost, ep_history_table *histories)
{
    size_t last = all->place_count - 1;
    size_t hole = place_of(all, ghost->history->id);
    // Whatever had to pass over the hole moves back into it.
    for (size_t place = (hole + 1) & last; all->places[place] != 0; place = (place + 1) & last) {
        if (((place - ep_spread_id(id_at(all, place))) & last) >= ((place - hole) & last)) {
            all->places[hole] = all->places[place];
            hole = place;
        }
    }
    all->places[hole] = 0;
    ep_history_release(histories, ghost->history);
    *ghost = (ep_ghost){.handle = all->first_free};
    all->first_free = ep_index_of(all, ghost) + 1U;
    all->held--;
}

void ep_ghosts_clear(ep_ghost_table *all, ep_history_table *histories)
{
    EP_EACH (ghost, all) {
        if (ghost->history != NULL) {
            ep_history_release(histories, ghost->history);
        }
    }
    free(all->items);
    free(all->dues);
    free(all->places);
    *all = (ep_ghost_table){0};
}
