// Finding all that is within a radius, whichever frame it is in.
#include "epicycle/query.h"
#include "sim/base/error.h"
#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/rays.h"

typedef EP_ARRAY(ep_neighbour) neighbours;

static int compare_neighbours(const void *left, const void *right)
{
    const ep_neighbour *a = left;
    const ep_neighbour *b = right;
    return a->distance != b->distance ? EP_ORDER(a->distance, b->distance) : EP_ORDER(a->id, b->id);
}

/// The frame to search in, and the pose there of the axes that the query and its answer use.
static ep_frame *axes_of(ep_world *world, const ep_near_query *query, ep_pose *axes, ep_error *error)
{
    *axes = EP_REST_POSE;
    if ((query->frame != NULL) == (query->entity != NULL)) {
        ep_error_set(error, EP_INVALID_PARAMS, "", "give exactly one of \"frame\" and \"entity\"");
        return NULL;
    }
    if (query->frame != NULL) {
        ep_frame *frame = ep_frame_named(world, query->frame, "frame", error);
        return frame != NULL && ep_check_local_frame(frame, error) ? frame : NULL;
    }
    const ep_entity *entity = ep_entities_find(&world->state.entities, query->entity, "entity", error);
    if (entity == NULL) {
        return NULL;
    }
    *axes = ep_pose_now(&world->state, entity);
    return entity->course.frame;
}

static bool check_ball(const ep_near_query *query, ep_error *error)
{
    return (query->radius >= 0 && query->radius <= EP_MAX_NEAR_RADIUS &&
            ep_length(query->position) <= 2 * EP_MAX_DISTANCE) ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "radius", "it is at most %g m, from within the galaxy",
                   EP_MAX_NEAR_RADIUS);
}

bool ep_world_entities_near(ep_world *world, const ep_near_query *query, ep_neighbour *found, size_t *count,
                            ep_error *error)
{
    ep_state *state = ep_enter(world);
    ep_pose axes;
    ep_frame *frame = check_ball(query, error) ? axes_of(world, query, &axes, error) : NULL;
    if (frame == NULL) {
        return false;
    }
    ep_vec3 centre = ep_add(axes.position, ep_rotate(axes.orientation, query->position));
    ep_frame *sphere = ep_sphere_of(frame);
    ep_hitboxes *set =
        ep_hitboxes_around(state, sphere, ep_reframe_position(centre, frame, sphere, ep_now(state)), query->radius);
    neighbours all = {0};
    // Filling one in adds what is aboard it.
    for (size_t i = 0; i < set->boxes.count; i++) {
        const ep_entity *entity = ep_entities_get(&state->entities, ep_hitbox_at(set, i)->id);
        if (entity == NULL) {
            continue;
        }
        ep_vec3 position = ep_pose_from_parent(axes, ep_pose_in(state, entity, frame)).position;
        double distance = ep_distance(position, query->position);
        if (distance <= query->radius && ep_is_shown_to(state, query->viewer, entity)) {
            EP_PUSH(&all, (ep_neighbour){.id = entity->id, .distance = distance, .position = position});
        }
    }
    state->universe->visits += 2 * set->boxes.count;
    EP_SORT(&all, compare_neighbours);
    *count = all.count < *count ? all.count : *count;
    for (size_t i = 0; i < *count; i++) {
        found[i] = all.items[i];
    }
    free(all.items);
    return true;
}
