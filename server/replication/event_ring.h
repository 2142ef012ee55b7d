// The latest events, kept so that a subscription can go on from where it stopped.
#pragma once

#include "sim/base/memory.h"

#include <stdint.h>

/// Empty when zeroed.
typedef struct ep_event_ring {
    EP_ARRAY(char *) lines; ///< Their JSON.
    uint64_t first;         ///< The `seq` of the first that was ever put in.
    uint64_t last;
    size_t count, bytes; ///< Of those that it still holds, which end with `last`.
} ep_event_ring;

/// Events come in order of `seq`.
void ep_event_ring_add(ep_event_ring *ring, uint64_t seq, const char *json);

/// The JSON of an event that is still in the ring.
const char *ep_event_ring_get(const ep_event_ring *ring, uint64_t seq);

/// Frees all that it holds. It then goes on from the event `last`.
void ep_event_ring_reset(ep_event_ring *ring, uint64_t last);
