#include <string.h>

#include "sim/world/authority.h"
#include "tests/support/room_fixture.h"

#define AHEAD "'move': [0, 0, -1]"

/// The character is entity 2.
static test_world *standing_in_room(const char *colliders)
{
    test_world *place = open_room(64, colliders);
    put_aboard(place, "character", vec(0, 0.9, 0), "");
    run_to(place, 1);
    return place;
}

Test(characters, one_walks_and_runs_at_its_gait_the_way_that_it_faces_and_then_sleeps)
{
    test_world *place = standing_in_room("");
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    WALK(place, "2", AHEAD);
    run_for(place, 1);
    EXPECT_VECTOR(entity(place, "2").pose.velocity, vec(0, 0, -2), 1e-9);
    WALK(place, "2", "'yaw_deg': 90, 'pitch_deg': 60, 'run': true, 'move': [1, 0, -1]");
    run_for(place, 1);
    EXPECT_VECTOR(entity(place, "2").pose.velocity, vec(-sqrt(18), 0, -sqrt(18)), 1e-9);
    EXPECT_NEAR(entity(place, "2").character.yaw_deg, 90, 1e-9);
    WALK(place, "2", "'move': [0, 0, 0]");
    run_for(place, 1);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_NEAR(position_of(place, "2").y, 0.9, 1e-9);
}

static ep_vec3 after_walking_at(const char *obstacle)
{
    test_world *place = standing_in_room(obstacle);
    WALK(place, "2", AHEAD);
    run_for(place, 5);
    return position_of(place, "2");
}

/// A ramp that rises from the floor at z = -2.
static const char *ramp_of(double degrees)
{
    ep_sincos slope = ep_sincos_deg(degrees);
    return text(", {'position': [0, %g, %g], 'size': [4, 0.2, 20], 'rotation_deg': [%g, 0, 0]}",
                10 * slope.sin - 0.1 * slope.cos, -2 - 10 * slope.cos - 0.1 * slope.sin, degrees);
}

Test(characters, one_climbs_steps_and_ramps_but_not_ledges_or_cliffs)
{
    EXPECT_VECTOR(after_walking_at(", {'position': [0, 0, -12], 'size': [4, 0.7, 20]}"), vec(0, 1.25, -9.9), 0.05);
    EXPECT_VECTOR(after_walking_at(", {'position': [0, 0, -12], 'size': [4, 1.4, 20]}"), vec(0, 0.9, -1.7), 0.02);
    // On a slope, the round end of its capsule holds it a little over the ground that is straight below.
    double raised = 0.3 / cos(ep_radians(40)) - 0.3;
    EXPECT_VECTOR(after_walking_at(ramp_of(40)), vec(0, 0.9 + raised + 7.9 * tan(ep_radians(40)), -9.9), 0.03);
    EXPECT(after_walking_at(ramp_of(60)).y < 1.3);
    const char *stairs = "";
    for (int i = 0; i < 8; i++) {
        stairs = text("%s, {'position': [0, %g, %g], 'size': [4, 0.2, 10]}", stairs, 0.1 + 0.2 * i, -7 - 0.28 * i);
    }
    EXPECT_VECTOR(after_walking_at(stairs), vec(0, 2.5, -9.9), 0.2);
}

static double highest_of_jump(test_world *place, const char *name)
{
    double start = position_of(place, name).y;
    double highest = start;
    WALK(place, name, "'jump': true");
    do {
        run_ticks(place, 1);
        highest = fmax(highest, position_of(place, name).y);
    } while (!entity(place, name).character.is_grounded);
    return highest - start;
}

Test(characters, a_jump_is_as_high_as_the_frames_gravity_allows)
{
    EXPECT_NEAR(highest_of_jump(standing_in_room(""), "2"), 16 / (2 * 9.81), 0.01);
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'class': 'character', 'surface': {'body': 'Luna'}");
    run_to(place, 1);
    EXPECT_NEAR(highest_of_jump(place, "1"), 16 * LUNA_RADIUS * LUNA_RADIUS / (2 * LUNA_GM), 0.01);
}

Test(characters, a_jump_in_a_hard_turning_hull_lands_where_it_would_in_a_parked_one)
{
    test_world *places[] = {standing_in_room(""), standing_in_room("")};
    call(places[1], "entity.control", "'entity': 'hall', 'thrust': [1, 1, 1], 'torque': [1, -1, 1]");
    for (int i = 0; i < 2; i++) {
        WALK(places[i], "2", AHEAD);
        run_for(places[i], 1);
        EXPECT(highest_of_jump(places[i], "2") > 0.8);
    }
    EXPECT(ep_length(entity(places[1], "hall").pose.angular_velocity) > 3);
    EXPECT_VECTOR(position_of(places[1], "2"), position_of(places[0], "2"), 0);
}

Test(characters, one_pushes_a_crate_then_carries_it_and_throws_it)
{
    test_world *place = standing_in_room("");
    put_aboard(place, "crate", vec(0, 0.4, -4), "");
    EXPECT_CONTAINS(refusal(place, "character.pick_up", "'entity': '2', 'prop': '3'"), "out_of_reach");
    WALK(place, "2", AHEAD);
    run_for(place, 3);
    EXPECT(position_of(place, "3").z < -6);
    call(place, "character.pick_up", "'entity': '2', 'prop': '3'");
    run_every_way(place, 15);
    EXPECT_EQUAL(entity(place, "3").motion, EP_MOTION_CARRIED);
    EXPECT_CONTAINS(refusal(place, "character.drop", "'entity': '2'"), "no room");
    WALK(place, "2", "'yaw_deg': 180, 'pitch_deg': 30, 'move': [0, 0, 0]");
    run_for(place, 1);
    ep_vec3 held = pose_in(place, "3", "i:1").position;
    call(place, "character.drop", "'entity': '2', 'speed': 6");
    EXPECT_TEXT(frame_of(place, "3"), "i:1");
    EXPECT_VECTOR(position_of(place, "3"), held, 1e-12);
    EXPECT_VECTOR(entity(place, "3").pose.velocity, vec(0, 3, sqrt(27)), 1e-9);
}

Test(characters, a_pilots_seat_gives_command_of_the_hull_while_it_is_sat_in)
{
    test_world *place = open_traffic();
    SPAWN(
        place,
        "'name': 'ada', 'owner': 'ada', 'class': 'character', 'frame': 'shuttle/interior', 'position': [-1, -1.4, -7]");
    SPAWN(place, "'name': 'bo', 'class': 'character', 'frame': 'shuttle/interior', 'position': [1, -1.4, -7]");
    place->session.claims = (ep_claims){EP_ROLE_PLAYER, "ada"};
    EXPECT_CONTAINS(refusal(place, "character.sit", "'entity': 'ada', 'seat': 'right'"), "out_of_reach");
    call(place, "character.sit", "'entity': 'ada', 'seat': 'left'");
    EXPECT_CONTAINS(refusal(place, "entity.control", "'entity': 'shuttle', 'assist': true"), "forbidden");
    call(place, "character.stand", "'entity': 'ada'");
    call(place, "character.sit", "'entity': 'ada'");
    call(place, "entity.control", "'entity': 'shuttle', 'assist': true");
    run_for(place, 2);
    EXPECT_VECTOR(position_of(place, "ada"), vec(0, -1.4, -8), 1e-12);
    place->session.claims.role = EP_ROLE_ADMIN;
    EXPECT_CONTAINS(refusal(place, "character.sit", "'entity': 'bo', 'seat': 'pilot'"), "occupied");
    call(place, "character.stand", "'entity': 'ada'");
    EXPECT(!ep_world_is_commanded_by(place->world, 3, "ada"));
}

Test(characters, one_stands_along_a_rings_spin_and_walks_all_the_way_round)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'class': 'ring', 'orbit': {'periapsis': 7e6}");
    SPAWN(place, "'class': 'character', 'frame': 'i:1'");
    WALK(place, "2", "'yaw_deg': 90, 'run': true, " AHEAD);
    double turned = 0;
    for (int second = 0; second < 110; second++) {
        ep_vec3 before = position_of(place, "2");
        run_for(place, 1);
        ep_pose pose = entity(place, "2").pose;
        turned += ep_angle_about(EP_UP, before, pose.position);
        EXPECT_BETWEEN(ep_length(pose.position), 99.05, 99.35);
        EXPECT_VECTOR(ep_rotate(pose.orientation, EP_UP), ep_unit(ep_scale(pose.position, -1)), 2e-3);
    }
    EXPECT_NEAR(fabs(turned), 110 * 6 / 99.15, 0.03);
}

Test(characters, one_crosses_a_planet_from_one_surface_frame_to_the_next)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'character', 'surface': {'body': 'Mars', 'latitude_deg': 10, 'longitude_deg': 179.95, "
                 "'yaw_deg': -90}");
    ep_vec3 start = pose_in(place, "1", "Mars/fixed").position;
    WALK(place, "1", "'run': true, " AHEAD);
    run_for(place, 1);
    for (int tick = 0; tick < 64 * 1200; tick++) {
        ep_vec3 before = pose_in(place, "1", "Mars/fixed").position;
        run_ticks(place, 1);
        ep_pose after = pose_in(place, "1", "Mars/fixed");
        EXPECT_VECTOR(after.position, ep_add_scaled(before, after.velocity, 1.0 / 64), 1e-6);
    }
    EXPECT_NEAR(ep_distance(pose_in(place, "1", "Mars/fixed").position, start), 6 * 1201, 20);
    EXPECT_EQUAL(count_events(place, "frame_changed"), 3);
    EXPECT_EQUAL(ep_world_stats(place->world).frames, ep_world_stats(open_bundled("sol")->world).frames + 1);
}

Test(characters, two_who_meet_where_two_surface_frames_overlap_collide)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'class': 'character', 'surface': {'body': 'Luna'}");
    SPAWN(place, "'class': 'character', 'surface': {'body': 'Luna', 'latitude_deg': %.17g, 'yaw_deg': 180}",
          ep_degrees(2400 / LUNA_RADIUS));
    EXPECT(strcmp(frame_of(place, "1"), frame_of(place, "2")) != 0);
    const char *older = frame_of(place, "1");
    WALK(place, "1", "'run': true, " AHEAD);
    WALK(place, "2", "'run': true, " AHEAD);
    run_every_way(place, 200.3);
    EXPECT_TEXT(frame_of(place, "2"), older);
    EXPECT_VECTOR(ep_sub(position_of(place, "2"), position_of(place, "1")), vec(0, 0, -0.6), 0.01);
}

Test(characters, a_long_fall_is_a_collision_and_a_jetpack_lifts_one_off_a_moon)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'class': 'character', 'frame': 'Luna/fixed', 'position': [0, %.17g, 0]", LUNA_RADIUS + 100.9);
    EXPECT_NEAR(number_at(await_event(place, "collision", 20), "speed"), sqrt(200 * LUNA_GM) / LUNA_RADIUS, 0.05);
    run_for(place, 1);
    WALK(place, "1", "'jump': true");
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 1, 0]");
    run_for(place, 20);
    EXPECT_TEXT(frame_of(place, "1"), LUNA_FRAME);
    EXPECT_NEAR(ep_length(entity(place, "1").pose.velocity), 4 + 20 * (2 - LUNA_GM / (LUNA_RADIUS * LUNA_RADIUS)),
                0.05);
}

Test(characters, a_weightless_one_takes_any_attitude_and_one_with_weight_does_not_roll)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'class': 'character', 'orbit': {'altitude': 4e5, 'inclination_deg': 90}");
    // It faces -X, and leans left until its head is toward +Z.
    WALK(place, "1", "'yaw_deg': 90, 'pitch_deg': 0, 'roll_deg': 90");
    run_for(place, 1);
    EXPECT_VECTOR(ep_rotate(entity(place, "1").pose.orientation, EP_FORWARD), vec(-1, 0, 0), 1e-12);
    EXPECT_VECTOR(ep_rotate(entity(place, "1").pose.orientation, EP_UP), vec(0, 0, 1), 1e-12);
    WALK(place, "1", "'yaw_deg': 0, 'pitch_deg': 30, 'roll_deg': 180");
    EXPECT_VECTOR(ep_rotate(entity(place, "1").pose.orientation, EP_FORWARD), vec(0, 0.5, -sqrt(0.75)), 1e-12);
    EXPECT_VECTOR(ep_rotate(entity(place, "1").pose.orientation, EP_RIGHT), vec(-1, 0, 0), 1e-12);

    place = standing_in_room("");
    WALK(place, "2", "'yaw_deg': 90, 'roll_deg': 90");
    EXPECT_VECTOR(ep_rotate(entity(place, "2").pose.orientation, EP_UP), EP_UP, 1e-12);
}

Test(characters, one_steps_out_from_under_a_crate_or_a_ship_and_sleeps)
{
    test_world *place = standing_in_room("");
    put_aboard(place, "crate", vec(0, 2.3, 0), "");
    run_to(place, 10);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_NEAR(position_of(place, "3").y, 0.4, 0.01);

    place = open_test_world(TERRA);
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Luna'}");
    SPAWN(place, "'class': 'character', 'surface': {'body': 'Luna'}");
    run_to(place, 10);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_NEAR(position_of(place, "2").y, 0.9, 0.001);
    EXPECT_BETWEEN(fabs(pose_in(place, "2", "i:1").position.x), 4.29, 6);
}

Test(characters, a_throw_in_open_space_keeps_the_momentum)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'class': 'character', 'frame': 'u:1,2,3'");
    SPAWN(place, "'class': 'crate', 'frame': 'u:1,2,3', 'position': [0, 0, -1]");
    call(place, "character.pick_up", "'entity': '1', 'prop': '2'");
    run_to(place, 1);
    call(place, "character.drop", "'entity': '1', 'speed': 10");
    EXPECT_VECTOR(entity(place, "2").pose.velocity, vec(0, 0, -10), 1e-12);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(0, 0, 2.5), 1e-12);
}
