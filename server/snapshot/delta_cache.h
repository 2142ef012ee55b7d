// What a worker has worked out in this batch that other clients will need too. Those that hold the same entity have
// mostly acknowledged the same states of it, and so need the same bytes.
#pragma once

#include "server/snapshot/history.h"

/// A line of a processor's cache.
typedef struct ep_delta {
    _Alignas(EP_CACHE_LINE) const ep_entity_history *history;
    uint32_t batch;
    uint32_t acked_at;  ///< The batch of the baseline.
    uint16_t trend_gap; ///< From that of its own baseline, or 0 if it has none.
    uint8_t size;       ///< 0 if there can be no such delta, or it is too long to keep.
    uint8_t bytes[45];
} ep_delta;

/// How a group has changed since some batch.
typedef struct ep_group_change {
    const ep_group *group;
    uint32_t batch, since;
    ep_members changed;
    ep_members judged, astray; ///< One is astray if a client that has what it was then has it wrong by now.
} ep_group_change;

#define EP_DELTA_CACHE_BITS 14

/// Each thing has one place in it, which others may take over. Empty when zeroed. Each thread has its own.
typedef struct ep_delta_cache {
    ep_delta deltas[1 << EP_DELTA_CACHE_BITS];
    ep_group_change changes[2048];
} ep_delta_cache;

/// What tells one delta of an entity from another: its baselines, and the batch.
typedef struct ep_delta_key {
    uint32_t batch, acked_at;
    uint16_t trend_gap;
} ep_delta_key;

/// Neighbouring ids, which tend to be seen together, get neighbouring places.
static inline ep_delta *ep_delta_place(ep_delta_cache *cache, const ep_entity_history *history, ep_delta_key key)
{
    uint32_t offset = ((key.batch - key.acked_at) << 16 | key.trend_gap) * 0x9e3779b1U >> (32 - EP_DELTA_CACHE_BITS);
    return &cache->deltas[(history->id + offset) % EP_COUNT(cache->deltas)];
}

static inline bool ep_delta_is_for(const ep_delta *delta, const ep_entity_history *history, ep_delta_key key)
{
    return delta->history == history && delta->batch == key.batch && delta->acked_at == key.acked_at &&
           delta->trend_gap == key.trend_gap;
}

/// Codes the entity's newest state.
void ep_code_delta(ep_delta *delta, const ep_entity_history *history, ep_delta_key key, int tick_hz);
/// Starts to fetch what that will read.
void ep_foresee_delta(const ep_entity_history *history, ep_delta_key key);

/// It lasts until the next call.
ep_group_change *ep_change_of(ep_delta_cache *cache, const ep_group *group, uint32_t batch, uint32_t since);
bool ep_is_any_astray(ep_group_change *change, ep_members members, int tick_hz);
