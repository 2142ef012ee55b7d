// The flaws that players find in a character's movement.
#include "tests/support/room_fixture.h"

#define AHEAD "'move': [0, 0, -1]"

/// The character is entity 2.
static test_world *walker_at(ep_vec3 position, const char *colliders)
{
    test_world *place = open_room(64, colliders);
    put_aboard(place, "character", position, "");
    return place;
}

/// They rise by 18 cm every 28 cm from z = -2.
static const char *stairs(int count)
{
    const char *boxes = "";
    for (int i = 1; i <= count; i++) {
        boxes = text("%s, {'position': [0, %g, %g], 'size': [6, %g, 12]}", boxes, 0.09 * i, -7.72 - 0.28 * i, 0.18 * i);
    }
    return boxes;
}

Test(mover, stairs_do_not_lift_a_character_through_a_hatch_and_it_can_walk_back_down)
{
    const char *hatches[] = {", {'position': [0, 2.6, -4], 'size': [6, 0.2, 8]}",
                             ", {'vertices': [[-9, 2.5, 0], [9, 2.5, 0], [0, 2.5, -19]], 'triangles': [[0, 1, 2]]}"};
    for (int i = 0; i < 4; i++) {
        in_case("hatch %d", i);
        test_world *place = walker_at(vec(0, 0.9, 0), text("%s%s", stairs(15), hatches[i % 2]));
        for (int tick = 0; tick < 384; tick++) {
            WALK(place, "2", AHEAD ", 'run': %s, 'jump': %s", i / 2 ? "true" : "false", i / 2 ? "true" : "false");
            run_ticks(place, 1);
            EXPECT_BETWEEN(position_of(place, "2").y, 0.89, 1.6);
        }
        EXPECT_BETWEEN(position_of(place, "2").z, -3.3, -2.2);
        WALK(place, "2", "'move': [0, 0, 1], 'run': false");
        run_for(place, 3);
        EXPECT_BETWEEN(position_of(place, "2").z, 2, 5);
    }
}

Test(mover, a_runner_loses_no_speed_on_stairs_and_keeps_to_them_on_the_way_down)
{
    test_world *level = walker_at(vec(0, 0.9, 0), "");
    test_world *place = walker_at(vec(0, 0.9, 0), stairs(8));
    WALK(level, "2", AHEAD ", 'run': true");
    WALK(place, "2", AHEAD ", 'run': true");
    run_for(level, 2);
    run_for(place, 2);
    EXPECT_VECTOR(position_of(place, "2"), ep_add(position_of(level, "2"), vec(0, 8 * 0.18, 0)), 1e-6);
    WALK(place, "2", "'move': [0, 0, 1]");
    for (int tick = 0; tick < 192; tick++) {
        run_ticks(place, 1);
        EXPECT(entity(place, "2").character.is_grounded);
    }
    EXPECT_NEAR(position_of(place, "2").y, 0.9, 1e-6);
}

Test(mover, a_character_stands_level_over_a_crack)
{
    test_world *place = walker_at(vec(0, 2.9, -0.005), ", {'position': [0, 1.9, 2], 'size': [4, 0.2, 4]}, "
                                                       "{'position': [0, 1.9, -2.01], 'size': [4, 0.2, 4]}");
    for (int tick = 0; tick < 64; tick++) {
        run_ticks(place, 1);
        EXPECT_NEAR(position_of(place, "2").y, 2.9, 1e-3);
    }
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
}

Test(mover, a_character_rests_walks_and_jumps_in_a_trough_of_any_steepness)
{
    for (int degrees = 20; degrees <= 80; degrees += 5) {
        in_case("%d degrees", degrees);
        ep_sincos slope = ep_sincos_deg(degrees);
        test_world *place = walker_at(
            vec(0.05, 4.5, 0),
            text(", {'vertices': [[0, 1, -15], [0, 1, 15], [%g, %g, -15], [%g, %g, 15], [%g, %g, -15], [%g, %g, 15]], "
                 "'triangles': [[0, 1, 2], [1, 3, 2], [0, 4, 1], [1, 4, 5]]}",
                 6 * slope.cos, 1 + 6 * slope.sin, 6 * slope.cos, 1 + 6 * slope.sin, -6 * slope.cos, 1 + 6 * slope.sin,
                 -6 * slope.cos, 1 + 6 * slope.sin));
        run_for(place, 4);
        EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
        // The centre of the capsule's lower end is a radius from each side.
        double height = 1 + 0.3 / slope.cos + 0.6;
        EXPECT_NEAR(position_of(place, "2").y, height, 0.06);
        WALK(place, "2", AHEAD);
        run_for(place, 2);
        EXPECT_NEAR(position_of(place, "2").z, -3.9, 0.05);
        WALK(place, "2", "'jump': true");
        run_for(place, 0.4);
        EXPECT_NEAR(position_of(place, "2").y, height + 16 / (2 * 9.81), 0.1);
    }
}

Test(mover, a_crate_that_is_pushed_against_a_wall_stays_on_the_floor)
{
    test_world *place = walker_at(vec(0, 0.9, 0), ", {'position': [0, 1.5, -4], 'size': [6, 3, 0.1]}");
    put_aboard(place, "crate", vec(0, 0.4, -2), "");
    WALK(place, "2", AHEAD ", 'run': true");
    run_for(place, 10);
    EXPECT_NEAR(position_of(place, "3").y, 0.4, 0.01);
    EXPECT_NEAR(position_of(place, "3").z, -3.55, 0.03);
}

Test(mover, a_character_keeps_its_place_on_the_roof_of_a_climbing_ship_and_walks_there_at_any_height)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'name': 's', 'class': 'shuttle', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    SPAWN(place, "'name': 'c', 'class': 'character', 'frame': 's/interior', 'position': [0, 4.5, 5]");
    run_for(place, 2);
    ep_vec3 start = pose_in(place, "c", "s/interior").position;
    call(place, "entity.control", "'entity': 's', 'assist': true, 'thrust': [0, 0.02, 0]");
    run_to(place, 45);
    call(place, "entity.control", "'entity': 's', 'thrust': [0, 0, 0]");
    run_every_way(place, 60);
    EXPECT_TEXT(frame_of(place, "c"), MOON_FRAME);
    EXPECT_VECTOR(pose_in(place, "c", "s/interior").position, start, 0.02);
    WALK(place, "c", AHEAD);
    run_for(place, 3);
    EXPECT(entity(place, "c").character.is_grounded);
    EXPECT_VECTOR(pose_in(place, "c", "s/interior").position, ep_add(start, vec(0, 0, -5.9)), 0.05);
}

Test(mover, a_tumbling_crate_gives_whoever_steps_on_it_no_more_energy_than_it_has)
{
    for (int spin = 4; spin <= 12; spin += 2) {
        in_case("%d rad/s", spin);
        test_world *place = open_room(64, "");
        put_aboard(place, "crate", vec(0, 0.6, 0), text(", 'angular_velocity': [0, 0, %d]", spin));
        put_aboard(place, "character", vec(0, 1.9, 0), "");
        const ep_class_def *crate = entity(place, "2").class_def;
        double energy = crate->mass * crate->size.x * crate->size.x / 6 * spin * spin / 2;
        for (int tick = 0; tick < 12; tick++) {
            run_ticks(place, 1);
            ep_entity_info walker = entity(place, "3");
            // Legs that straighten lift it too, but do not throw it.
            ep_vec3 gained = walker.pose.velocity;
            gained.y = walker.character.is_grounded ? 0 : ep_max(gained.y, 0);
            EXPECT_BETWEEN(walker.class_def->mass * ep_dot(gained, gained) / 2, 0, energy);
        }
    }
}
