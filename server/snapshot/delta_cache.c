#include "server/snapshot/delta_cache.h"

#include "proto/wire/delta_codec.h"
#include "server/snapshot/tolerance.h"
#include "sim/base/hash.h"

static const ep_quantized_pose *state_at(const ep_entity_history *history, uint32_t batch)
{
    return ep_history_state(history, ep_history_age_at(history, batch));
}

static void prefetch_state(const ep_entity_history *history, uint32_t batch)
{
    // In a crowd each batch adds a state.
    const ep_quantized_pose *state = ep_history_state(history, history->changed_at - batch);
    if (state != NULL) {
        ep_prefetch((const char *)state - offsetof(ep_past_state, steps));
        ep_prefetch(&state->position[2]);
    }
}

void ep_foresee_delta(const ep_entity_history *history, ep_delta_key key)
{
    prefetch_state(history, history->changed_at);
    prefetch_state(history, key.acked_at);
    prefetch_state(history, key.acked_at - key.trend_gap);
}

void ep_code_delta(ep_delta *delta, const ep_entity_history *history, ep_delta_key key, int tick_hz)
{
    ep_outgoing record = {
        .steps = ep_history_state(history, 0),
        .baseline = state_at(history, key.acked_at),
        .earlier = key.trend_gap > 0 ? state_at(history, key.acked_at - key.trend_gap) : NULL,
    };
    *delta = (ep_delta){.history = history, .batch = key.batch, .acked_at = key.acked_at, .trend_gap = key.trend_gap};
    if (record.baseline == NULL || (key.trend_gap > 0 && record.earlier == NULL) ||
        !ep_can_follow(record.steps, record.baseline)) {
        return;
    }
    uint8_t room[EP_SLOT_ROOM];
    ep_bytes coded = {.items = room, .capacity = sizeof room};
    ep_slot_write(&coded, &record, tick_hz);
    // The first byte names the slots, which are each client's own.
    if (coded.count - 1 <= sizeof delta->bytes) {
        delta->size = (uint8_t)(coded.count - 1);
        memcpy(delta->bytes, room + 1, sizeof delta->bytes);
    }
}

/// Whether a client that has only this state of the ring, which may be NULL, has the entity right.
static bool is_right(const ep_entity_history *history, const ep_quantized_pose *state, int tick_hz)
{
    if (state == NULL) {
        return false;
    }
    const ep_pose *truth = &history->record.pose;
    ep_vec3 velocity = ep_dequantize_velocity(state);
    double seconds = (double)(history->record.tick - state->tick) / tick_hz;
    // This settles most of what moves.
    if (ep_is_astray(ep_add_scaled(ep_dequantize_position(state), velocity, seconds), velocity, truth)) {
        return false;
    }
    ep_pose copy =
        ep_record_pose(&(ep_record){.motion = history->record.motion, .pose = ep_dequantize(state)}, 0, seconds);
    return !ep_is_copy_wrong(&copy, truth);
}

ep_group_change *ep_change_of(ep_delta_cache *cache, const ep_group *group, uint32_t batch, uint32_t since)
{
    ep_group_change *change =
        &cache->changes[ep_spread_id((uintptr_t)group + (batch - since)) % EP_COUNT(cache->changes)];
    if (change->group != group || change->batch != batch || change->since != since) {
        *change = (ep_group_change){.group = group, .batch = batch, .since = since};
        EP_EACH_PLACE (place, group->present) {
            change->changed |= group->members[place]->changed_at > since ? ep_member_at(place) : 0;
        }
    }
    return change;
}

bool ep_is_any_astray(ep_group_change *change, ep_members members, int tick_hz)
{
    EP_EACH_PLACE (place, members & change->changed & (ep_members)~change->judged) {
        if ((change->astray & members) != 0) {
            break;
        }
        const ep_entity_history *history = change->group->members[place];
        change->judged |= ep_member_at(place);
        change->astray |= is_right(history, state_at(history, change->since), tick_hz) ? 0 : ep_member_at(place);
    }
    return (change->astray & members) != 0;
}
