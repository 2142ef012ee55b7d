#include "epicycle/conventions.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

static ep_vec3 turned(ep_euler angles, ep_vec3 vector)
{
    return ep_rotate(ep_quat_from_euler(angles), vector);
}

/// The point that a matrix makes of `point`, after the division by w.
static ep_vec3 projected(ep_mat4 matrix, ep_vec3 point)
{
    double out[4];
    for (int row = 0; row < 4; row++) {
        out[row] =
            matrix.m[row] * point.x + matrix.m[4 + row] * point.y + matrix.m[8 + row] * point.z + matrix.m[12 + row];
    }
    return vec(out[0] / out[3], out[1] / out[3], out[2] / out[3]);
}

Test(conventions, pitch_looks_up_yaw_turns_left_and_roll_never_steers)
{
    EXPECT_VECTOR(turned((ep_euler){.pitch_deg = 30}, EP_FORWARD), vec(0, 0.5, -sqrt(0.75)), 1e-15);
    EXPECT_VECTOR(turned((ep_euler){.yaw_deg = 90}, EP_FORWARD), vec(-1, 0, 0), 1e-15);
    EXPECT_VECTOR(turned((ep_euler){.roll_deg = 90}, EP_RIGHT), EP_UP, 1e-15);
    EXPECT_VECTOR(turned((ep_euler){30, 90, 77}, EP_FORWARD), vec(-sqrt(0.75), 0.5, 0), 1e-15);
}

Test(conventions, euler_angles_come_back_as_they_went_in)
{
    ep_random random = {.seed = 1};
    for (int i = 0; i < 10000; i++) {
        ep_euler angles = {.pitch_deg = between(&random, -89, 89)};
        angles.yaw_deg = between(&random, -179.9, 179.9);
        angles.roll_deg = between(&random, -179.9, 179.9);
        ep_euler back = ep_euler_from_quat(ep_quat_from_euler(angles));
        EXPECT_VECTOR(vec(back.pitch_deg, back.yaw_deg, back.roll_deg),
                      vec(angles.pitch_deg, angles.yaw_deg, angles.roll_deg), 1e-10);
    }
    EXPECT_EQUAL(ep_euler_from_quat(ep_quat_from_euler((ep_euler){.yaw_deg = -180})).yaw_deg, 180);
}

Test(conventions, looking_straight_up_or_down_folds_roll_into_yaw)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        ep_euler back = ep_euler_from_quat(ep_quat_from_euler((ep_euler){90 * sign, 50, 20}));
        EXPECT_VECTOR(vec(back.pitch_deg, back.yaw_deg, back.roll_deg), vec(90 * sign, 50 - 20 * sign, 0), 1e-9);
    }
}

Test(conventions, a_look_stops_short_of_the_poles_and_never_rolls)
{
    ep_random random = {.seed = 2};
    ep_look look = {0};
    EXPECT_VECTOR(ep_look_heading(look), EP_FORWARD, 0);
    for (int i = 0; i < 1000; i++) {
        double pitch = between(&random, -120, 120);
        look = ep_look_turn(look, pitch, between(&random, -400, 400));
        ep_vec3 ahead = ep_rotate(ep_look_orientation(look), EP_FORWARD);
        EXPECT(fabs(look.pitch_deg) < 90 && look.yaw_deg > -180 && look.yaw_deg <= 180);
        EXPECT_NEAR(ep_rotate(ep_look_orientation(look), EP_RIGHT).y, 0, 1e-15);
        EXPECT_VECTOR(ep_look_heading(look), ep_unit(ep_flatten(ahead, EP_UP)), 1e-10);
    }
}

Test(conventions, gltf_puts_w_last_and_textbooks_put_z_up)
{
    double xyzw[4];
    ep_quat_to_gltf((ep_quat){0.1, 0.7, -0.5, 0.5}, xyzw);
    EXPECT(xyzw[0] == 0.7 && xyzw[1] == -0.5 && xyzw[2] == 0.5 && xyzw[3] == 0.1);
    ep_quat back = ep_quat_from_gltf(xyzw);
    EXPECT(back.w == 0.1 && back.x == 0.7 && back.y == -0.5 && back.z == 0.5);
    EXPECT_VECTOR(ep_vec3_from_z_up(vec(1, 2, 3)), vec(1, 3, -2), 0);
    EXPECT_VECTOR(ep_vec3_to_z_up(vec(1, 3, -2)), vec(1, 2, 3), 0);
}

Test(conventions, matrices_are_column_major_and_a_view_undoes_its_model)
{
    ep_quat left = ep_quat_from_euler((ep_euler){.yaw_deg = 90});
    ep_mat4 model = ep_mat4_model(vec(10, 20, 30), left);
    EXPECT_VECTOR(vec(model.m[12], model.m[13], model.m[14]), vec(10, 20, 30), 0);
    EXPECT_VECTOR(projected(model, vec(0, 0, -2)), vec(8, 20, 30), 1e-14);
    EXPECT_VECTOR(projected(ep_mat4_view(vec(10, 20, 30), left), vec(8, 20, 30)), vec(0, 0, -2), 1e-14);
    ep_mat4 shift = ep_mat4_model(vec(0, 0, -5), EP_IDENTITY);
    EXPECT_VECTOR(projected(ep_mat4_multiply(model, shift), EP_ZERO), vec(5, 20, 30), 1e-14);
}

Test(conventions, reverse_z_puts_the_near_plane_at_1_and_the_far_at_0)
{
    ep_mat4 finite = ep_mat4_perspective(90, 2, 0.1, 1000);
    EXPECT_VECTOR(projected(finite, vec(0.2, 0.1, -0.1)), vec(1, 1, 1), 1e-14);
    EXPECT_VECTOR(projected(finite, vec(-2000, 0, -1000)), vec(-1, 0, 0), 1e-14);
    ep_mat4 endless = ep_mat4_perspective(90, 2, 0.1, INFINITY);
    EXPECT_NEAR(projected(endless, vec(0, 0, -0.1)).z, 1, 1e-15);
    EXPECT_NEAR(projected(endless, vec(0, 0, -1e12)).z, 1e-13, 1e-28);
}
