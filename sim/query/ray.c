// Ray casts.
#include "epicycle/query.h"
#include "sim/base/error.h"
#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/activity.h"
#include "sim/rules/scene_builder.h"

static const double DEFAULT_RANGE = 100;

/// In open space the scene is whatever is near enough to the ray's origin.
static void set_in_space(ep_scene_builder *builder, const ep_state *state, ep_frame *frame, const ep_ray *ray)
{
    ep_find_coasting(state, (ep_search){.frame = frame, .point = {.position = ray->origin}, .radius = ray->length},
                     &builder->things);
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        ep_entity *entity = ep_entity_of(member);
        if (ep_distance(ep_point_at(state, entity, ep_now(state)).position, ray->origin) <=
            ray->length + ep_entity_extent(entity)) {
            EP_PUSH(&builder->things, entity);
        }
    }
    state->universe->visits +=
        ep_occupants_of(frame)->member_count - ep_occupants_of(frame)->coast_count + builder->things.count;
    ep_sort_by_id(&builder->things);
    EP_EACH (entity, &builder->things) {
        if (ep_is_hull(*entity)) {
            ep_add_hull(builder, *entity, ep_pose_now(state, *entity));
        } else {
            EP_PUSH(&builder->scene.bodies, ep_rigid_body_of(*entity, ep_pose_now(state, *entity)));
        }
    }
}

/// A character is hit down to its soles, though it walks on a probe.
static void set_on_floor(ep_scene_builder *builder, const ep_state *state, ep_frame *frame)
{
    ep_build_scene(builder, state, frame);
    for (size_t i = 0; i < builder->things.count; i++) {
        builder->scene.bodies.items[i] =
            ep_rigid_body_of(builder->things.items[i], ep_pose_now(state, builder->things.items[i]));
    }
}

typedef struct viewpoint {
    const ep_state *state;
    const char *account;
} viewpoint;

static bool is_in_sight(const void *context, const ep_entity *entity)
{
    const viewpoint *viewer = context;
    return ep_is_shown_to(viewer->state, viewer->account, entity);
}

static bool check_ray(const ep_ray_query *ray, ep_error *error)
{
    if (!(ep_length(ray->direction) > 0 && isfinite(ep_length(ray->direction)))) {
        return EP_INVALID(error, "direction", "a zero or infinite vector points nowhere");
    }
    return (ray->range >= 0 && ray->range <= EP_MAX_RAY && ep_length(ray->origin) <= 2 * EP_MAX_DISTANCE) ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "range", "a ray spans at most %g m, from within the galaxy", EP_MAX_RAY);
}

bool ep_world_cast_ray(ep_world *world, const ep_ray_query *ray, ep_ray_hit *hit, ep_error *error)
{
    const ep_state *state = ep_enter(world);
    ep_frame *frame = ep_frame_named(world, ray->frame, "frame", error);
    const ep_entity *ignored =
        frame != NULL && ray->ignore != NULL ? ep_entities_find(&state->entities, ray->ignore, "ignore", error) : NULL;
    if (frame == NULL || (ray->ignore != NULL && ignored == NULL) || !check_ray(ray, error)) {
        return false;
    }
    ep_ray cast = {.origin = ray->origin,
                   .direction = ep_unit(ray->direction),
                   .length = ray->range > 0 ? ray->range : DEFAULT_RANGE};
    ep_scene_builder builder = {.state = &world->state};
    if (ep_has_contact(frame)) {
        set_on_floor(&builder, state, frame);
    } else {
        set_in_space(&builder, state, frame, &cast);
    }
    ep_filter_scene(&builder, state, is_in_sight, &(viewpoint){.state = state, .account = ray->viewer});
    hit->is_hit = ep_scene_cast(&builder.scene, &cast, ignored != NULL ? ignored->id : 0, &hit->entity);
    hit->distance = cast.length;
    hit->position = ep_add_scaled(cast.origin, cast.direction, cast.length);
    hit->normal = cast.normal;
    ep_scene_builder_free(&builder);
    return true;
}
