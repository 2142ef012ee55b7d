#include "sim/state/position_cache.h"

typedef struct ep_cached_position {
    ep_vec3 position;
    ep_id id;
} cached_position;

uint64_t ep_arrangement_of(ep_state *state)
{
    if (state->position_cache == 0 || state->positions_cached_at != state->tick) {
        // Frames outlive states, so the universe numbers the position caches.
        state->position_cache = ++state->universe->position_caches_made;
        state->positions_cached_at = state->tick;
        state->cached_positions.count = 0;
    }
    return state->position_cache;
}

/// The frame's markers, which are as many as its members that do not coast.
static const cached_position *positions_of(ep_state *state, ep_frame *frame)
{
    if (ep_occupants_of(frame)->position_cache != ep_arrangement_of(state)) {
        ep_edit_occupants(frame)->position_cache = state->position_cache;
        ep_edit_occupants(frame)->first_cached_position = state->cached_positions.count;
        EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
            const ep_entity *entity = ep_entity_of(member);
            EP_PUSH(
                &state->cached_positions,
                (cached_position){.position = ep_point_at(state, entity, ep_now(state)).position, .id = entity->id});
        }
    }
    return &state->cached_positions.items[ep_occupants_of(frame)->first_cached_position];
}

void ep_position_cache_offer(ep_state *state, ep_frame *frame, ep_vec3 eye, ep_id except, ep_nearest *nearest)
{
    size_t count = ep_occupants_of(frame)->member_count - ep_occupants_of(frame)->coast_count;
    const cached_position *cached_positions = count > 0 ? positions_of(state, frame) : NULL;
    // The margin is for rounding. The offer itself decides.
    double bound = nearest->horizon * nearest->horizon * (1 + 1e-12);
    for (size_t i = 0; i < count; i++) {
        ep_vec3 offset = ep_sub(cached_positions[i].position, eye);
        if (ep_dot(offset, offset) <= bound && cached_positions[i].id != except) {
            ep_nearest_offer(nearest, cached_positions[i].id, ep_length(offset));
            bound = nearest->horizon * nearest->horizon * (1 + 1e-12);
        }
    }
}
