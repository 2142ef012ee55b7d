// Sorting by a number, in about linear time and with no allocation once it has grown.
#pragma once

#include "sim/base/memory.h"

#include <stdint.h>

typedef struct ep_ranked {
    double key;  ///< Not NaN.
    uint64_t id; ///< Breaks ties.
} ep_ranked;

/// An array, and the room to sort it. Empty when zeroed.
typedef struct ep_ranking {
    ep_ranked *items;
    size_t count, capacity;
    EP_ARRAY(ep_ranked) spare;
    EP_ARRAY(uint32_t) buckets;
} ep_ranking;

void ep_ranking_sort(ep_ranking *ranking);
void ep_ranking_free(ep_ranking *ranking);
