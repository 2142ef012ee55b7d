#include "sim/rules/sphere.h"

#include "sim/rules/safe_time.h"

static ep_frame *child_around(const ep_state *state, const ep_body *centre, ep_vec3 position)
{
    double distance = ep_length(position);
    for (size_t i = 0; i < centre->def->body_count; i++) {
        ep_body *child = &centre->children[i];
        if (ep_is_in_band(child, distance) &&
            ep_distance(position, ep_frame_pose(&child->inertial, ep_now(state)).position) <
                EP_ENTER_AT * child->sphere) {
            return &child->inertial;
        }
    }
    return NULL;
}

static ep_frame *system_around(const ep_state *state, ep_place place)
{
    ep_frame *system = NULL;
    ep_stars stars = {0};
    ep_universe_stars_near(state->universe, place, 0, &stars);
    EP_EACH (star, &stars) {
        if (ep_star_distance(star, place) < EP_ENTER_AT * star->reach) {
            system = &ep_universe_system(state->universe, star->id)->inertial;
        }
    }
    free(stars.items);
    return system;
}

static ep_frame *frame_between_stars(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    ep_place place = ep_place_moved(frame->place, position);
    ep_frame *system = system_around(state, place);
    if (system != NULL) {
        return system;
    }
    bool stays = frame->kind == EP_FRAME_SECTOR && ep_largest(position) <= EP_SECTOR_EXIT;
    return stays ? frame : ep_universe_sector(state->universe, place.sector);
}

/// One step toward where a point belongs: children before the parent. It is `frame` itself at the end.
static ep_frame *next_frame(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    const ep_body *centre = ep_centre_of(frame);
    if (centre == NULL) {
        return frame->depth > 1 ? frame->parent : frame_between_stars(state, frame, position);
    }
    ep_frame *child = child_around(state, centre, position);
    if (child != NULL) {
        return child;
    }
    if (ep_length(position) <= EP_LEAVE_AT * centre->sphere) {
        return frame;
    }
    return frame->depth > 1 ? frame->parent : frame_between_stars(state, frame, position);
}

ep_frame *ep_sphere_around(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    // No honest walk is longer than out of the deepest moon and into another. Only a sphere that is smaller than the
    // rounding of its own position could go on.
    for (int steps = 0; steps < 2 * EP_MAX_BODY_DEPTH + EP_MAX_NESTING + 10; steps++) {
        ep_frame *next = next_frame(state, frame, position);
        if (next == frame) {
            break;
        }
        position = ep_reframe_position(position, frame, next, ep_now(state));
        frame = next;
    }
    return frame;
}
