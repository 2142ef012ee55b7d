#include "sim/state/muster.h"

typedef struct ep_marker {
    ep_vec3 position;
    ep_id id;
} marker;

/// The frame's markers, which are as many as its members that do not coast.
static const marker *markers_of(ep_state *state, ep_frame *frame)
{
    if (state->muster == 0 || state->mustered_at != state->tick) {
        // Frames outlive states, so the universe numbers the musters.
        state->muster = ++state->universe->musters;
        state->mustered_at = state->tick;
        state->markers.count = 0;
    }
    if (frame->muster != state->muster) {
        frame->muster = state->muster;
        frame->first_marker = state->markers.count;
        EP_LIST_EACH (member, &frame->members) {
            const ep_entity *entity = ep_entity_of(member);
            EP_PUSH(&state->markers, (marker){ep_point_at(state, entity, ep_now(state)).position, entity->id});
        }
    }
    return &state->markers.items[frame->first_marker];
}

void ep_muster_offer(ep_state *state, ep_frame *frame, ep_vec3 eye, ep_id except, ep_nearest *nearest)
{
    size_t count = frame->member_count - frame->coast_count;
    const marker *markers = count > 0 ? markers_of(state, frame) : NULL;
    // The margin is for rounding. The offer itself decides.
    double bound = nearest->horizon * nearest->horizon * (1 + 1e-12);
    for (size_t i = 0; i < count; i++) {
        ep_vec3 offset = ep_sub(markers[i].position, eye);
        if (ep_dot(offset, offset) <= bound && markers[i].id != except) {
            ep_nearest_offer(nearest, markers[i].id, ep_length(offset));
            bound = nearest->horizon * nearest->horizon * (1 + 1e-12);
        }
    }
}
