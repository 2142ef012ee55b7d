// A hash table from text to pointers. It cannot be iterated, so its order can decide nothing.
#pragma once

#include <stddef.h>

/// Empty when zeroed. Keys are borrowed, and must stay put while they are in the map.
typedef struct ep_map {
    struct ep_map_slot *slots;
    size_t count, capacity;
} ep_map;

/// NULL if `key` is absent.
void *ep_map_get(const ep_map *map, const char *key);
/// `key` must be absent.
void ep_map_add(ep_map *map, const char *key, void *value);
/// `key` must be present.
void ep_map_remove(ep_map *map, const char *key);
void ep_map_free(ep_map *map);
