#include "sim/rules/rays.h"

#include "sim/base/error.h"
#include "sim/rules/gathering.h"
#include "sim/rules/scene_builder.h"
#include "sim/state/position_cache.h"

/// Metres that are gathered beyond a ray, so that one gathering serves a whole crowd that fires within a tick.
static const double VICINITY = 1000;

static ep_hitboxes *gather(ep_hitboxes *set, const ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius)
{
    ep_hitboxes_restart(set, state, sphere, 0);
    EP_PUSH(&set->regions, (ep_ball){.position = centre, .radius = radius});
    ep_gather_hitboxes(set, true);
    return set;
}

ep_hitboxes *ep_hitboxes_around(ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius)
{
    return gather(&ep_workspace_of(state)->shot_room.hitboxes, state, sphere, centre, radius);
}

/// At least all that is now within a ball of a sphere.
static ep_hitboxes *range_around(ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius)
{
    ep_shot_room *room = &ep_workspace_of(state)->shot_room;
    ep_ray_range *ranges = room->ranges;
    if (room->arrangement != ep_arrangement_of(state)) {
        room->arrangement = ep_arrangement_of(state);
        room->ranges_made = 0;
    }
    for (size_t i = 0; i < room->ranges_made && i < EP_RAY_RANGES; i++) {
        ep_hitboxes *set = &ranges[i].hitboxes;
        if (ep_distance(centre, ranges[i].centre) + radius <= ranges[i].radius &&
            strcmp(set->sphere_id, sphere->id) == 0) {
            // A sphere that is empty may have been dropped and made again.
            set->sphere = sphere;
            ep_hitboxes_refresh(set);
            return set;
        }
    }
    ep_ray_range *range = &ranges[room->ranges_made++ % EP_RAY_RANGES];
    range->centre = centre;
    range->radius = radius + VICINITY;
    return gather(&range->hitboxes, state, sphere, centre, range->radius);
}

static ep_vec3 point_along(const ep_framed_ray *ray, double distance)
{
    return ep_add_scaled(ray->origin, ray->direction, distance);
}

ep_vec3 ep_ray_in_sphere(const ep_framed_ray *ray, double distance)
{
    return ep_add(ray->frame.position, ep_rotate(ray->frame.orientation, point_along(ray, distance)));
}

ep_strike ep_cast_through(ep_hitboxes *set, const ep_framed_ray *ray, double ago, ep_sweep_rules rules)
{
    ep_timed_line aboard = {
        .start = ray->origin, .end = point_along(ray, ray->range), .start_ago = ago, .end_ago = ago};
    ep_timed_line line = {
        .start = ep_ray_in_sphere(ray, 0), .end = ep_ray_in_sphere(ray, ray->range), .start_ago = ago, .end_ago = ago};
    rules.host = ray->host;
    rules.aboard = &aboard;
    return ep_sweep_hitboxes(set, &line, &rules);
}

ep_hitboxes *ep_hitboxes_along(ep_state *state, ep_frame *frame, ep_framed_ray *ray)
{
    ray->host = ep_host_of(frame) != NULL ? ep_host_of(frame)->id : 0;
    ray->frame = ep_reframe(EP_REST_POSE, frame, ep_sphere_of(frame), ep_now(state));
    return range_around(state, ep_sphere_of(frame), ep_ray_in_sphere(ray, ray->range / 2), ray->range / 2);
}

bool ep_check_local_frame(const ep_frame *frame, ep_error *error)
{
    return frame->parent != NULL ||
           EP_INVALID(error, "frame", "the galaxy's own coordinates are too coarse; use a system's or a sector's");
}
