#include "epicycle/conventions.h"

#include "sim/math/quaternion.h"

/// How far a look controller may pitch. At 90 its heading would be undefined.
static const double STEEPEST_LOOK_DEG = 89.9;

/// Folds an angle into (-180, 180].
static double signed_degrees(double degrees)
{
    degrees = fmod(degrees, 360);
    return degrees > 180 ? degrees - 360 : degrees <= -180 ? degrees + 360 : degrees;
}

ep_quat ep_quat_from_euler(ep_euler angles)
{
    ep_quat aim = ep_compose(ep_turn_deg(EP_UP, angles.yaw_deg), ep_turn_deg(EP_RIGHT, angles.pitch_deg));
    return ep_compose(aim, ep_turn_deg((ep_vec3){0, 0, 1}, angles.roll_deg));
}

ep_euler ep_euler_from_quat(ep_quat rotation)
{
    // Two pairs of sums each hold one half-angle, yaw plus roll or yaw minus roll, and their sizes give the pitch.
    // Unlike a reading of the matrix, this stays accurate up to the poles, where one pair vanishes.
    ep_quat q = rotation;
    double sum = ep_atan2(q.y + q.z, q.w - q.x);
    double difference = ep_atan2(q.y - q.z, q.w + q.x);
    double down = ep_length((ep_vec3){q.y + q.z, q.w - q.x, 0});
    double up = ep_length((ep_vec3){q.y - q.z, q.w + q.x, 0});
    if (down < 1e-12 * up) {
        sum = difference;
    } else if (up < 1e-12 * down) {
        difference = sum;
    }
    return (ep_euler){
        .pitch_deg = ep_degrees(2 * ep_atan2(up, down) - EP_PI / 2),
        .yaw_deg = signed_degrees(ep_degrees(sum + difference)),
        .roll_deg = signed_degrees(ep_degrees(sum - difference)),
    };
}

ep_look ep_look_turn(ep_look look, double pitch_deg, double yaw_deg)
{
    return (ep_look){.pitch_deg = ep_clamp(look.pitch_deg + pitch_deg, -STEEPEST_LOOK_DEG, STEEPEST_LOOK_DEG),
                     .yaw_deg = signed_degrees(look.yaw_deg + yaw_deg)};
}

ep_quat ep_look_orientation(ep_look look)
{
    return ep_quat_from_euler((ep_euler){look.pitch_deg, look.yaw_deg, 0});
}

ep_vec3 ep_look_heading(ep_look look)
{
    ep_sincos yaw = ep_sincos_deg(look.yaw_deg);
    return (ep_vec3){-yaw.sin, 0, -yaw.cos};
}

void ep_quat_to_gltf(ep_quat rotation, double xyzw[4])
{
    xyzw[0] = rotation.x;
    xyzw[1] = rotation.y;
    xyzw[2] = rotation.z;
    xyzw[3] = rotation.w;
}

ep_quat ep_quat_from_gltf(const double xyzw[4])
{
    return (ep_quat){xyzw[3], xyzw[0], xyzw[1], xyzw[2]};
}

ep_vec3 ep_vec3_from_z_up(ep_vec3 vector)
{
    return (ep_vec3){vector.x, vector.z, -vector.y};
}

ep_vec3 ep_vec3_to_z_up(ep_vec3 vector)
{
    return (ep_vec3){vector.x, -vector.z, vector.y};
}

ep_mat4 ep_mat4_model(ep_vec3 position, ep_quat orientation)
{
    ep_vec3 x = ep_rotate(orientation, (ep_vec3){1, 0, 0});
    ep_vec3 y = ep_rotate(orientation, (ep_vec3){0, 1, 0});
    ep_vec3 z = ep_rotate(orientation, (ep_vec3){0, 0, 1});
    return (ep_mat4){
        .m = {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, position.x, position.y, position.z, 1}};
}

ep_mat4 ep_mat4_view(ep_vec3 position, ep_quat orientation)
{
    return ep_mat4_model(ep_unrotate(orientation, ep_scale(position, -1)), ep_inverse(orientation));
}

ep_mat4 ep_mat4_multiply(ep_mat4 left, ep_mat4 right)
{
    ep_mat4 product = {.m = {0}};
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++) {
            for (int k = 0; k < 4; k++) {
                product.m[4 * column + row] += left.m[4 * k + row] * right.m[4 * column + k];
            }
        }
    }
    return product;
}

ep_mat4 ep_mat4_perspective(double vertical_fov_deg, double aspect, double near_plane, double far_plane)
{
    ep_sincos half = ep_sincos_deg(vertical_fov_deg / 2);
    double focal = half.cos / half.sin;
    double slope = near_plane / (far_plane - near_plane);
    return (ep_mat4){
        .m = {[0] = focal / aspect, [5] = focal, [10] = slope, [11] = -1, [14] = near_plane * (1 + slope)}};
}
