// Deltas that have been coded in this batch. Clients that hold the same entity have mostly acknowledged the same
// states of it, and so need the same bytes.
#pragma once

#include "server/snapshot/history.h"

typedef struct ep_delta_key {
    const ep_entity_history *history;
    uint32_t batch;
    uint16_t age, trend_gap; ///< Of the baseline.
} ep_delta_key;

/// A line of a processor's cache.
typedef struct ep_delta {
    _Alignas(EP_CACHE_LINE) ep_delta_key key;
    uint8_t size;  ///< 0 if there can be no such delta, or it is too long to keep.
    bool is_right; ///< A client that has only the baseline needs no correction.
    uint8_t bytes[46];
} ep_delta;

#define EP_DELTA_CACHE_BITS 14

/// A delta has one place in it, which others may take over. Empty when zeroed. Each thread has its own.
typedef struct ep_delta_cache {
    ep_delta places[1 << EP_DELTA_CACHE_BITS];
} ep_delta_cache;

/// Neighbouring ids, which tend to be seen together, get neighbouring places.
static inline ep_delta *ep_delta_place(ep_delta_cache *cache, const ep_delta_key *key)
{
    uint32_t offset = ((uint32_t)key->age << 16 | key->trend_gap) * 0x9e3779b1U >> (32 - EP_DELTA_CACHE_BITS);
    return &cache->places[(key->history->id + offset) % EP_COUNT(cache->places)];
}

static inline bool ep_delta_is_for(const ep_delta *delta, const ep_delta_key *key)
{
    return delta->key.history == key->history && delta->key.batch == key->batch && delta->key.age == key->age &&
           delta->key.trend_gap == key->trend_gap;
}
