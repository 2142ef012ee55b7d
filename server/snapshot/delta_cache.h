// Deltas that were lately coded. Clients that see the same entity have mostly acknowledged the same states of it, and
// so need the same bytes.
#pragma once

#include "server/snapshot/history.h"

typedef struct ep_delta_key {
    uint64_t history;           ///< Its number.
    uint32_t state;             ///< A serial.
    uint16_t baseline, earlier; ///< The ages of those states, from 1, or 0 for none.
} ep_delta_key;

/// Half a line of a processor's cache. A longer delta is seldom shared.
typedef struct ep_delta {
    ep_delta_key key;
    uint8_t size;
    uint8_t bytes[15];
} ep_delta;

#define EP_DELTA_CACHE_SIZE 2048

/// A cache, in which a delta has one place that others may take over. Empty when zeroed. Each thread needs its own.
typedef struct ep_delta_cache {
    ep_delta places[EP_DELTA_CACHE_SIZE];
} ep_delta_cache;

static inline ep_delta *ep_delta_place(ep_delta_cache *delta_cache, const ep_delta_key *key)
{
    return &delta_cache->places[(key->history + (uint64_t)397 * key->baseline + (uint64_t)751 * key->earlier) %
                                EP_DELTA_CACHE_SIZE];
}

static inline bool ep_delta_is_for(const ep_delta *delta, const ep_delta_key *key)
{
    return delta->key.history == key->history && delta->key.state == key->state &&
           delta->key.baseline == key->baseline && delta->key.earlier == key->earlier;
}
