// Sorting by a number, in about linear time and with no allocation once it has grown.
#pragma once

#include "sim/base/memory.h"

#include <stdint.h>

typedef struct ep_keyed_id {
    double key;  ///< Not NaN.
    uint64_t id; ///< Breaks ties.
} ep_keyed_id;

/// An array, and the room to sort it. Empty when zeroed.
typedef struct ep_keyed_list {
    ep_keyed_id *items;
    size_t count, capacity;
    EP_ARRAY(ep_keyed_id) spare;
    EP_ARRAY(uint32_t) buckets;
} ep_keyed_list;

void ep_keyed_sort(ep_keyed_list *ranking);
/// Sorts the first `sorted` items, and the rest only so far that each of the `cuts` has the right ones before it. No
/// item is far from its place.
void ep_keyed_sort_roughly(ep_keyed_list *ranking, size_t sorted, const size_t *cuts, size_t cut_count);
void ep_keyed_list_free(ep_keyed_list *ranking);
