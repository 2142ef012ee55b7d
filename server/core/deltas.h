// Deltas that were lately coded. Clients that see the same entity have mostly acknowledged the same states of it, and
// so need the same bytes.
#pragma once

#include "server/core/board.h"

typedef struct ep_delta_key {
    uint64_t bulletin;          ///< Its number.
    uint32_t state;             ///< A serial.
    uint16_t baseline, earlier; ///< The ages of those states, from 1, or 0 for none.
} ep_delta_key;

/// Half a line of a processor's cache. A longer delta is seldom shared.
typedef struct ep_delta {
    ep_delta_key key;
    uint8_t size;
    uint8_t bytes[15];
} ep_delta;

#define EP_DELTAS 2048

/// A cache, in which a delta has one place that others may take over. Empty when zeroed. Each thread needs its own.
typedef struct ep_deltas {
    ep_delta places[EP_DELTAS];
} ep_deltas;

static inline ep_delta *ep_delta_place(ep_deltas *deltas, const ep_delta_key *key)
{
    return &deltas->places[(key->bulletin + (uint64_t)397 * key->baseline + (uint64_t)751 * key->earlier) % EP_DELTAS];
}

static inline bool ep_delta_is_for(const ep_delta *delta, const ep_delta_key *key)
{
    return delta->key.bulletin == key->bulletin && delta->key.state == key->state &&
           delta->key.baseline == key->baseline && delta->key.earlier == key->earlier;
}
