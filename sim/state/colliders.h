// Turning a class's boxes, convex hulls and meshes into convex pieces.
#pragma once

#include "epicycle/class.h"
#include "sim/contact/geometry.h"

ep_quat ep_rotation_of(ep_vec3 pitch_yaw_roll_deg);

/// The rotation that one of the two gives. It refuses both.
bool ep_read_rotation(ep_vec3 rotation_deg, const ep_quat *orientation, ep_quat *rotation, ep_error *error);

/// The shape that is the convex hull of some points, about the origin. It blames "points".
bool ep_make_convex(const ep_vec3 *points, size_t count, ep_shape *shape, ep_arena *arena, ep_error *error);

/// Empty when zeroed. Its owner frees `items`.
typedef struct ep_collider_list {
    ep_collider *items;
    size_t count, capacity;
    size_t defined, triangles; ///< Totals, with copies, that are held to the limits. They outlast the items.
} ep_collider_list;

/// Adds the pieces of each of a list with this key, and of its copies.
bool ep_add_colliders(ep_collider_list *list, const ep_box_def *defs, size_t count, const char *key, ep_arena *arena,
                      ep_error *error);
