// Hulls that never move.
#include "sim/world/authority.h"
#include "tests/support/room_fixture.h"

/// Its roof is 10 m over the ground, and the wall toward +Z is missing.
#define TOWER                                                                                                          \
    "'classes': [{'name': 'tower', 'kind': 'structure', 'size': [40, 10, 40], 'interior': {'colliders': ["             \
    "{'position': [0, -5, 0], 'size': [44, 0.2, 44]}, {'position': [0, 4.9, 0], 'size': [40, 0.2, 40]}, "              \
    "{'position': [0, 0, -20], 'size': [40, 10, 0.2]}]}}]"

static test_world *open_tower(void)
{
    test_world *place = open_test_world(TERRA ", " TOWER);
    SPAWN(place, "'name': 'tower', 'class': 'tower', 'surface': {'body': 'Luna'}");
    return place;
}

Test(structures, a_person_walks_in_from_the_ground_and_is_stopped_by_the_far_wall)
{
    test_world *place = open_tower();
    SPAWN(place, "'name': 'ada', 'class': 'character', 'frame': 'i:1', 'position': [0, -4, 25]");
    EXPECT_CONTAINS(frame_of(place, "ada"), "sf:");
    WALK(place, "ada", "'move': [0, 0, -1], 'run': true");
    run_for(place, 12);
    EXPECT_TEXT(frame_of(place, "ada"), "i:1");
    EXPECT_VECTOR(position_of(place, "ada"), vec(0, -4, -19.6), 0.01);
}

Test(structures, a_ship_lands_on_the_roof_in_sight_of_all_and_a_fast_one_is_destroyed)
{
    test_world *place = open_tower();
    call(place, "entity.set", "'entity': 'tower', 'owner': 'bo'");
    ep_vec3 before = position_of(place, "tower");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'i:1', 'position': [0, 10, 0]");
    EXPECT_TEXT(text_at(await_event(place, "landed", 5), "other"), "1");
    EXPECT_NEAR(position_of(place, "ship").y, 5 + entity(place, "ship").class_def->gear->y, 1e-6);
    EXPECT(ep_world_shows_entity(place->world, "ada", 2));
    SPAWN(place, "'class': 'shuttle', 'frame': 'i:1', 'position': [0, 2, -60], 'velocity': [0, 0, 80]");
    EXPECT_TEXT(text_at(await_event(place, "destroyed", 1), "entity"), "3");
    EXPECT_VECTOR(position_of(place, "tower"), before, 0);
}

Test(structures, one_stands_on_another_and_stays_when_that_is_removed_but_none_is_put_in_space)
{
    test_world *place = open_tower();
    SPAWN(place, "'name': 'upper', 'class': 'tower', 'frame': 'i:1', 'position': [0, 10, 0]");
    SPAWN(place, "'name': 'box', 'class': 'crate', 'frame': 'i:1', 'position': [0, 16, 0]");
    run_every_way(place, 4);
    EXPECT_NEAR(pose_in(place, "box", "i:1").position.y, 15.4, 0.01);
    ep_vec3 before = pose_in(place, "upper", "Luna/fixed").position;
    call(place, "entity.remove", "'entity': 'tower'");
    run_every_way(place, 8);
    EXPECT_EQUAL(entity(place, "upper").motion, EP_MOTION_LANDED);
    EXPECT_VECTOR(pose_in(place, "upper", "Luna/fixed").position, before, 1e-6);
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'class': 'tower', 'frame': 'Luna', 'orbit': {'altitude': 1e5}"),
                    "a structure needs");
}

#define BLOCKS                                                                                                         \
    "'classes': [{'name': 'plinth', 'kind': 'structure', 'size': [40, 10, 40]}, {'name': 'spire', 'kind': "            \
    "'structure', 'size': [40, 600, 40]}]"

Test(structures, a_ship_lands_on_one_that_has_no_interior_and_lifts_off_again)
{
    test_world *place = open_test_world(TERRA ", " BLOCKS);
    SPAWN(place, "'class': 'plinth', 'surface': {'body': 'Luna'}, 'owner': 'bo'");
    SPAWN(place, "'class': 'plinth', 'frame': 'i:1', 'position': [0, 10, 0]");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'i:2', 'position': [0, 10, 0]");
    run_every_way(place, 5);
    EXPECT_TEXT(text_at(await_event(place, "landed", 0), "other"), "2");
    EXPECT_NEAR(position_of(place, "ship").y, 5 + entity(place, "ship").class_def->gear->y, 1e-6);
    EXPECT(ep_world_shows_entity(place->world, "ada", 3));
    call(place, "class.set", "'class': {'name': 'plinth', 'kind': 'structure', 'size': [50, 10, 50]}");
    call(place, "entity.control", "'entity': 'ship', 'thrust': [0, 1, 0]");
    await_event(place, "lifted_off", 1);
}

Test(structures, one_that_is_taller_than_the_hills_stops_what_coasts)
{
    test_world *place = open_test_world(TERRA ", " BLOCKS);
    SPAWN(place, "'frame': 'Luna', 'orbit': {'altitude': 500, 'true_anomaly_deg': -1}");
    run_for(place, 2);
    SPAWN(place, "'class': 'spire', 'surface': {'body': 'Luna'}");
    run_every_way(place, 25);
    double radius = LUNA_RADIUS + 500;
    double seconds = (radius * EP_PI / 180 - 21) / sqrt(LUNA_GM / radius);
    EXPECT_NEAR(number_at(await_event(place, "destroyed", 0), "time"), seconds, 0.1);
}
