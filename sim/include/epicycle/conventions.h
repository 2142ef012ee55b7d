// Conversions between Epicycle's conventions and those of look controllers, model files and renderers.
#pragma once

#include "epicycle/types.h"

/// R = Ry(yaw) Rx(pitch) Rz(roll). Positive pitch looks up, positive yaw turns left, and roll never steers.
typedef struct ep_euler {
    double pitch_deg, yaw_deg, roll_deg;
} ep_euler;

EP_API ep_quat ep_quat_from_euler(ep_euler angles);

/// Pitch comes back in [-90, 90], yaw and roll in (-180, 180]. Looking straight up or down, roll is 0.
EP_API ep_euler ep_euler_from_quat(ep_quat rotation);

/// A first-person view. It keeps angles rather than a quaternion, so that turning can never add roll.
typedef struct ep_look {
    double pitch_deg, yaw_deg;
} ep_look;

/// Turns a view, stopping its pitch short of the poles.
EP_API ep_look ep_look_turn(ep_look look, double pitch_deg, double yaw_deg);
EP_API ep_quat ep_look_orientation(ep_look look);
/// The level direction in which a view walks: -Z at yaw 0.
EP_API ep_vec3 ep_look_heading(ep_look look);

/// glTF writes a quaternion as x, y, z, w.
EP_API void ep_quat_to_gltf(ep_quat rotation, double xyzw[4]);
EP_API ep_quat ep_quat_from_gltf(const double xyzw[4]);

/// Textbooks put +Z up. Their (x, y, z) is (x, z, -y) here.
EP_API ep_vec3 ep_vec3_from_z_up(ep_vec3 vector);
EP_API ep_vec3 ep_vec3_to_z_up(ep_vec3 vector);

/// Column-major: the element in `row` and `column` is `m[4 * column + row]`.
typedef struct ep_mat4 {
    double m[16];
} ep_mat4;

/// Takes an object's own coordinates to its frame's.
EP_API ep_mat4 ep_mat4_model(ep_vec3 position, ep_quat orientation);
/// Takes a frame's coordinates to those of a camera in it.
EP_API ep_mat4 ep_mat4_view(ep_vec3 position, ep_quat orientation);
/// The transform that applies `right` and then `left`.
EP_API ep_mat4 ep_mat4_multiply(ep_mat4 left, ep_mat4 right);
/// Reverse-Z: depth is 1 at `near_plane` and 0 at `far_plane`, which may be infinite.
EP_API ep_mat4 ep_mat4_perspective(double vertical_fov_deg, double aspect, double near_plane, double far_plane);
