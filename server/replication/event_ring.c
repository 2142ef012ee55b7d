#include "server/replication/event_ring.h"

#include "epicycle/limits.h"
#include "sim/base/assert.h"
#include "sim/base/text.h"

static char **slot_of(const ep_event_ring *ring, uint64_t seq)
{
    return &ring->lines.items[(seq - ring->first) % EP_MAX_RECENT_EVENTS];
}

static void drop_oldest(ep_event_ring *ring)
{
    char **slot = slot_of(ring, ring->last - --ring->count);
    ring->bytes -= strlen(*slot);
    free(*slot);
    *slot = NULL;
}

void ep_event_ring_add(ep_event_ring *ring, uint64_t seq, const char *json)
{
    if (ring->lines.count == 0) {
        ring->first = seq;
    }
    if (ring->lines.count < EP_MAX_RECENT_EVENTS) {
        EP_PUSH(&ring->lines, NULL);
    }
    size_t size = strlen(json);
    while (ring->count == EP_MAX_RECENT_EVENTS || (ring->count > 0 && ring->bytes + size > EP_MAX_RECENT_EVENT_BYTES)) {
        drop_oldest(ring);
    }
    ring->last = seq;
    ring->count++;
    ring->bytes += size;
    *slot_of(ring, seq) = ep_text_copy(json);
}

const char *ep_event_ring_get(const ep_event_ring *ring, uint64_t seq)
{
    assert(seq <= ring->last && ring->last - seq < ring->count);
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
