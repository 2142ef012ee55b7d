#include "server/replication/event_ring.h"

#include "epicycle/limits.h"
#include "sim/base/assert.h"
#include "sim/base/text.h"

static char **slot_of(const ep_event_ring *ring, uint64_t seq)
{
    return &ring->lines.items[(seq - ring->first) % EP_MAX_RECENT_EVENTS];
}

void ep_event_ring_add(ep_event_ring *ring, uint64_t seq, const char *json)
{
    if (ring->lines.count == 0) {
        ring->first = seq;
    }
    if (ring->lines.count < EP_MAX_RECENT_EVENTS) {
        EP_PUSH(&ring->lines, NULL);
    }
    ring->last = seq;
    free(*slot_of(ring, seq));
    *slot_of(ring, seq) = ep_text_copy(json);
}

const char *ep_event_ring_get(const ep_event_ring *ring, uint64_t seq)
{
    assert(seq <= ring->last && ring->last - seq < ring->lines.count);
    return *slot_of(ring, seq);
}

void ep_event_ring_reset(ep_event_ring *ring, uint64_t last)
{
    EP_EACH (json, &ring->lines) {
        free(*json);
    }
    free(ring->lines.items);
    *ring = (ep_event_ring){.last = last};
}
