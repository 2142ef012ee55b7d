#include "server/snapshot/history.h"

#include "sim/base/hash.h"
#include "sim/base/memory.h"

/// Powers of two. The longest holds a state for every tick of two waits of 2 s, which a crowd's budget comes to.
enum {
    SHORTEST_RING = 4,
    LONGEST_RING = 512
};

/// The link that points to the entity's history, or that would.
static ep_entity_history **link_to(const ep_history_table *histories, ep_id id)
{
    ep_entity_history **link = &histories->buckets[ep_spread_id(id) & (histories->bucket_count - 1)];
    while (*link != NULL && (*link)->id != id) {
        link = &(*link)->next;
    }
    return link;
}

static void add_buckets(ep_history_table *histories)
{
    ep_history_table old = *histories;
    histories->bucket_count = old.bucket_count > 0 ? 2 * old.bucket_count : 64;
    histories->buckets = ep_allocate(histories->bucket_count * sizeof *histories->buckets);
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (ep_entity_history *history = old.buckets[i], *next; history != NULL; history = next) {
            next = history->next;
            history->next = NULL;
            *link_to(histories, history->id) = history;
        }
    }
    free(old.buckets);
}

ep_entity_history *ep_history_acquire(ep_history_table *histories, ep_id id)
{
    if (histories->count >= histories->bucket_count) {
        add_buckets(histories);
    }
    ep_entity_history **link = link_to(histories, id);
    if (*link == NULL) {
        *link = EP_NEW(ep_entity_history);
        **link = (ep_entity_history){.number = ++histories->made, .tick = -1, .id = id};
        histories->count++;
    }
    (*link)->readers++;
    return *link;
}

void ep_history_release(ep_history_table *histories, ep_entity_history *history)
{
    if (--history->readers > 0) {
        return;
    }
    *link_to(histories, history->id) = history->next;
    free(history->ring);
    free(history->notice);
    free(history);
    if (--histories->count == 0) {
        free(histories->buckets);
        *histories = (ep_history_table){.made = histories->made};
    }
}

bool ep_history_update(ep_entity_history *history, ep_world *world, uint32_t revision)
{
    ep_net_state *net_state = &history->net_state;
    ep_motion motion = net_state->motion;
    if (!ep_world_net_state(world, history->id, net_state)) {
        return false;
    }
    uint64_t frame = ep_hash_text(net_state->frame);
    history->baseline_generation += frame != history->frame || motion != net_state->motion;
    history->frame = frame;
    history->tick = ep_world_tick(world);
    history->revision = revision;
    history->is_exact = net_state->motion == EP_MOTION_COASTING || !ep_can_quantize(&net_state->pose);
    history->is_in_ring = false;
    return true;
}

static void lengthen_ring(ep_entity_history *history)
{
    ep_entity_history old = *history;
    history->capacity = old.capacity > 0 ? 2 * old.capacity : SHORTEST_RING;
    history->ring = ep_allocate(history->capacity * sizeof *history->ring);
    for (uint32_t serial = old.newest; old.newest - serial < old.count; serial--) {
        history->ring[serial & (history->capacity - 1)] = old.ring[serial & (old.capacity - 1)];
    }
    free(old.ring);
}

void ep_history_push(ep_entity_history *history, uint32_t needed)
{
    bool is_tight = needed != 0 && history->newest - needed >= history->capacity / 2;
    if (history->capacity == 0 ||
        (is_tight && history->count == history->capacity && history->capacity < LONGEST_RING)) {
        lengthen_ring(history);
    }
    if (!history->is_in_ring) {
        history->newest += history->newest == UINT32_MAX ? 2 : 1;
        history->count += history->count < history->capacity;
        history->ring[history->newest & (history->capacity - 1)] = ep_quantize(history->tick, &history->net_state.pose);
        history->is_in_ring = true;
    }
}
