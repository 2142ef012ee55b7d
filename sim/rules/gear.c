#include "sim/rules/gear.h"

#include "sim/state/hold.h"

enum {
    CORNERS = 4
};

double ep_height_over_ground(const ep_body *body, ep_vec3 position)
{
    return ep_length(position) - body->def->radius - ep_terrain_height(&body->terrain, ep_unit(position));
}

/// One of the four points (±x, y, ±z) of the hull, going round.
static ep_vec3 corner_at(ep_pose pose, ep_vec3 extent, int index)
{
    ep_vec3 local = {index < 2 ? extent.x : -extent.x, extent.y, index == 1 || index == 2 ? extent.z : -extent.z};
    return ep_add(pose.position, ep_rotate(pose.orientation, local));
}

static double lowest_of(const ep_body *body, ep_pose pose, ep_vec3 extent)
{
    double lowest = INFINITY;
    for (int i = 0; i < CORNERS; i++) {
        lowest = ep_min(lowest, ep_height_over_ground(body, corner_at(pose, extent, i)));
    }
    return lowest;
}

static ep_vec3 feet_of(const ep_class_def *class)
{
    return (ep_vec3){class->gear->x, -class->gear->y, class->gear->z};
}

double ep_least_corner_height(const ep_body *body, const ep_class_def *class, ep_pose pose)
{
    return ep_min(lowest_of(body, pose, feet_of(class)), lowest_of(body, pose, ep_scale(class->size, 0.5)));
}

double ep_clearance(const ep_body *body, const ep_class_def *class, ep_pose pose)
{
    double centre = ep_height_over_ground(body, pose.position);
    return centre > EP_CLEAR_REACHES * ep_class_reach(class) ? centre : ep_least_corner_height(body, class, pose);
}

/// The normal of the plane that best fits the ground under the four feet.
static ep_vec3 footing(const ep_body *body, const ep_class_def *class, ep_pose pose)
{
    ep_vec3 ground[CORNERS];
    for (int i = 0; i < CORNERS; i++) {
        ep_vec3 foot = corner_at(pose, feet_of(class), i);
        ground[i] = ep_add_scaled(foot, ep_unit(foot), -ep_height_over_ground(body, foot));
    }
    return ep_unit(ep_cross(ep_sub(ground[3], ground[1]), ep_sub(ground[2], ground[0])));
}

ep_pose ep_resting_pose(const ep_body *body, const ep_class_def *class, ep_pose pose)
{
    ep_vec3 up = ep_unit(pose.position);
    ep_quat level = ep_point_axis(pose.orientation, EP_UP, up);
    ep_pose rest = {.position = pose.position, .orientation = level};
    if (class->kind == EP_CLASS_STRUCTURE) {
        rest.position = ep_add_scaled(pose.position, up, class->gear->y - ep_height_over_ground(body, pose.position));
        return rest;
    }
    // Leaning and sinking move the feet, so each is done again from where they then stand.
    for (int i = 0; i < 3; i++) {
        rest.orientation = ep_point_axis(level, EP_UP, footing(body, class, rest));
        rest.position = ep_add_scaled(rest.position, up, -lowest_of(body, rest, feet_of(class)));
    }
    return rest;
}
