#include "sim/rules/rays.h"

#include "sim/base/error.h"
#include "sim/rules/gathering.h"
#include "sim/rules/scene_builder.h"
#include "sim/state/position_cache.h"

/// Metres that are gathered beyond a ray, so that one gathering serves a whole crowd that fires within a tick.
static const double VICINITY = 1000;

ep_hitboxes *ep_hitboxes_around(ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius)
{
    ep_hitboxes *set = &ep_workspace_of(state)->shot_room.hitboxes;
    ep_hitboxes_restart(set, state, sphere, 0);
    EP_PUSH(&set->regions, (ep_ball){.position = centre, .radius = radius});
    ep_gather_hitboxes(set, true);
    return set;
}

/// Its span is that of shots, so a ray has the same bits whichever of them it was gathered for.
static ep_hitboxes *start_range(ep_state *state, ep_ray_range *range, ep_frame *sphere)
{
    range->arrangement = ep_arrangement_of(state);
    ep_hitboxes_restart(&range->hitboxes, state, sphere, 1.0 / ep_state_hz(state));
    EP_PUSH(&range->hitboxes.regions, (ep_ball){.position = range->centre, .radius = range->radius});
    return &range->hitboxes;
}

static bool is_in_sphere(const ep_ray_range *range, const ep_frame *sphere)
{
    return strcmp(range->hitboxes.sphere_id, sphere->id) == 0;
}

ep_hitboxes *ep_start_hitboxes(ep_state *state, ep_frame *sphere)
{
    ep_shot_room *room = &ep_workspace_of(state)->shot_room;
    for (ep_ray_range *range = room->ranges; range < room->ranges + EP_RAY_RANGES; range++) {
        if (range->used == state->tick - 1 && is_in_sphere(range, sphere)) {
            return start_range(state, range, sphere);
        }
    }
    ep_hitboxes_restart(&room->hitboxes, state, sphere, 1.0 / ep_state_hz(state));
    return &room->hitboxes;
}

/// At least all that is now within a ball of a sphere.
static ep_hitboxes *range_around(ep_state *state, ep_frame *sphere, ep_vec3 centre, double radius)
{
    ep_ray_range *ranges = ep_workspace_of(state)->shot_room.ranges;
    uint64_t arrangement = ep_arrangement_of(state);
    ep_ray_range *oldest = ranges;
    for (ep_ray_range *range = ranges; range < ranges + EP_RAY_RANGES; range++) {
        if (range->arrangement == arrangement && ep_distance(centre, range->centre) + radius <= range->radius &&
            is_in_sphere(range, sphere)) {
            range->used = state->tick;
            // A sphere that is empty may have been dropped and made again.
            range->hitboxes.sphere = sphere;
            ep_hitboxes_refresh(&range->hitboxes);
            return &range->hitboxes;
        }
        // One that is out of date goes first, and the first of those, so that few ever take memory.
        if (oldest->arrangement == arrangement && (range->arrangement != arrangement || range->used < oldest->used)) {
            oldest = range;
        }
    }
    oldest->centre = centre;
    oldest->radius = radius + VICINITY;
    oldest->used = state->tick;
    ep_gather_hitboxes(start_range(state, oldest, sphere), true);
    return &oldest->hitboxes;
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
