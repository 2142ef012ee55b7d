#include "sim/base/map.h"

#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/memory.h"

#include <string.h>

typedef struct ep_map_slot {
    const char *key;
    void *value;
} ep_map_slot;

/// The slot that holds `key`, or the empty one where it would go.
static ep_map_slot *probe(const ep_map *map, const char *key)
{
    size_t mask = map->capacity - 1;
    size_t index = (size_t)ep_hash_text(key) & mask;
    while (map->slots[index].key != NULL && strcmp(map->slots[index].key, key) != 0) {
        index = (index + 1) & mask;
    }
    return &map->slots[index];
}

static void grow(ep_map *map)
{
    ep_map old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : 16;
    map->slots = ep_allocate(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key != NULL) {
            *probe(map, old.slots[i].key) = old.slots[i];
        }
    }
    free(old.slots);
}

void *ep_map_get(const ep_map *map, const char *key)
{
    return map->count > 0 ? probe(map, key)->value : NULL;
}

void ep_map_add(ep_map *map, const char *key, void *value)
{
    if (2 * ++map->count > map->capacity) {
        grow(map);
    }
    ep_map_slot *slot = probe(map, key);
    assert(slot->key == NULL);
    *slot = (ep_map_slot){.key = key, .value = value};
}

void ep_map_remove(ep_map *map, const char *key)
{
    ep_map_slot *slot = probe(map, key);
    assert(slot->key != NULL);
    *slot = (ep_map_slot){0};
    map->count--;
    // The keys behind the gap may have probed through it, so each is placed again.
    size_t mask = map->capacity - 1;
    for (size_t i = (size_t)(slot - map->slots + 1) & mask; map->slots[i].key != NULL; i = (i + 1) & mask) {
        ep_map_slot moved = map->slots[i];
        map->slots[i] = (ep_map_slot){0};
        *probe(map, moved.key) = moved;
    }
}

void ep_map_free(ep_map *map)
{
    free(map->slots);
    *map = (ep_map){0};
}
