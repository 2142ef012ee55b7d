// Ray casts.
#include "sim/query/ray.h"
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

bool ep_check_ray(ep_world *world, const ep_ray_query *query, ep_checked_ray *checked, ep_error *error)
{
    const ep_state *state = ep_enter(world);
    ep_frame *frame = ep_frame_named(world, query->frame, "frame", error);
    const ep_entity *ignored = frame != NULL && query->ignore != NULL
                                   ? ep_entities_find(&state->entities, query->ignore, "ignore", error)
                                   : NULL;
    if (frame == NULL || (query->ignore != NULL && ignored == NULL) || !check_ray(query, error)) {
        return false;
    }
    *checked = (ep_checked_ray){.frame = frame,
                                .ray = {.origin = query->origin,
                                        .direction = ep_unit(query->direction),
                                        .range = query->range > 0 ? query->range : DEFAULT_RANGE},
                                .ignored = ignored != NULL ? ignored->id : 0,
                                .viewer = query->viewer};
    return !query->through_frames || ep_check_local_frame(frame, error);
}

/// In a record of the past, one who has since come out of a closed cabin was still hidden there.
static bool was_in_sight(const void *context, const ep_hitboxes *set, const ep_hitbox *box)
{
    const char *viewer = context;
    const ep_entity *entity = ep_entities_get(&set->state->entities, box->id);
    if (entity == NULL || !ep_is_shown_to(set->state, viewer, entity)) {
        return false;
    }
    ep_id cabin = box->parent != EP_NO_HITBOX && box->motion != EP_MOTION_DOCKED ? set->boxes.items[box->parent].id : 0;
    const ep_entity *host = ep_entities_get(&set->state->entities, cabin);
    return viewer == NULL || cabin == 0 ||
           (host != NULL && (host == ep_host_of(entity->course.frame) ||
                             (host->interior != NULL && ep_is_open_to(set->state, viewer, &host->interior->frame))));
}

ep_ray_hit ep_answer_ray(ep_hitboxes *set, const ep_checked_ray *checked, double ago)
{
    const ep_framed_ray *ray = &checked->ray;
    ep_sweep_rules rules = {.ignored = checked->ignored, .is_solid = was_in_sight, .context = checked->viewer};
    ep_strike strike = ep_cast_through(set, ray, ago, rules);
    ep_ray_hit hit = {.is_hit = isfinite(strike.fraction),
                      .entity = strike.victim,
                      .distance = ep_min(strike.fraction, 1) * ray->range};
    hit.position = ep_add_scaled(ray->origin, ray->direction, hit.distance);
    if (hit.is_hit) {
        hit.normal = ep_unrotate(ray->frame.orientation, ep_outer_normal(set, &strike, ago));
    }
    return hit;
}

static ep_ray_hit cast_in_frame(ep_state *state, const ep_checked_ray *checked)
{
    ep_ray cast = {.origin = checked->ray.origin, .direction = checked->ray.direction, .length = checked->ray.range};
    ep_scene_builder builder = {.state = state};
    if (ep_has_contact(checked->frame)) {
        set_on_floor(&builder, state, checked->frame);
    } else {
        set_in_space(&builder, state, checked->frame, &cast);
    }
    ep_filter_scene(&builder, state, is_in_sight, &(viewpoint){.state = state, .account = checked->viewer});
    ep_ray_hit hit = {0};
    hit.is_hit = ep_scene_cast(&builder.scene, &cast, checked->ignored, &hit.entity);
    hit.distance = cast.length;
    hit.position = ep_add_scaled(cast.origin, cast.direction, cast.length);
    hit.normal = cast.normal;
    ep_scene_builder_free(&builder);
    return hit;
}

bool ep_world_cast_ray(ep_world *world, const ep_ray_query *ray, ep_ray_hit *hit, ep_error *error)
{
    ep_checked_ray checked;
    if (!ep_check_ray(world, ray, &checked, error)) {
        return false;
    }
    *hit = ray->through_frames
               ? ep_answer_ray(ep_hitboxes_along(&world->state, checked.frame, &checked.ray), &checked, 0)
               : cast_in_frame(&world->state, &checked);
    return true;
}
