#include "sim/rules/rays.h"

#include "sim/base/error.h"
#include "sim/rules/gathering.h"
#include "sim/rules/scene_builder.h"

ep_hitboxes *ep_hitboxes_around(ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius)
{
    ep_hitboxes *set = &ep_workspace_of(state)->shot_room.hitboxes;
    ep_hitboxes_restart(set, state, sphere, 0);
    EP_PUSH(&set->regions, (ep_ball){.position = centre, .radius = radius});
    ep_gather_hitboxes(set, true);
    return set;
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
    return ep_hitboxes_around(state, ep_sphere_of(frame), ep_ray_in_sphere(ray, ray->range / 2), ray->range / 2);
}

bool ep_check_local_frame(const ep_frame *frame, ep_error *error)
{
    return frame->parent != NULL ||
           EP_INVALID(error, "frame", "the galaxy's own coordinates are too coarse; use a system's or a sector's");
}
