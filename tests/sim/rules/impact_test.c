// Hard impacts obey both masses and both crash speeds, and say where they happened.
#include "tests/support/room_fixture.h"

#define CLASSES                                                                                                        \
    "'classes': [{'name': 'slug', 'mass': 0.05, 'size': [0.1, 0.1, 0.1]}, "                                            \
    "{'name': 'block', 'mass': 1000, 'size': [4, 4, 4], 'crash_speed': 15}, "                                          \
    "{'name': 'wall', 'kind': 'prop', 'mass': 100, 'size': [40, 40, 1]}]"

Test(impacts, a_light_fast_hull_gives_a_person_only_its_momentum_and_is_destroyed)
{
    test_world *place = open_test_world(POINT_MASS ", " CLASSES);
    SPAWN(place, "'class': 'character', 'frame': 'u:1,2,3'");
    SPAWN(place, "'class': 'slug', 'frame': 'u:1,2,3', 'position': [-100, 0, 0], 'velocity': [1000, 0, 0]");
    cJSON *hit = await_event(place, "collision", 1);
    EXPECT_NEAR(number_at(hit, "speed"), 1000, 1e-6);
    EXPECT_VECTOR(vector_at(hit, "normal"), vec(1, 0, 0), 1e-6);
    EXPECT_VECTOR(vector_at(hit, "point"), vec(-0.3, 0, 0), 0.02);
    EXPECT_TEXT(text_at(await_event(place, "destroyed", 1), "entity"), "2");
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(0.05 * 1000 / 80.05, 0, 0), 1e-3);
}

Test(impacts, a_fast_prop_and_a_ship_share_its_momentum_and_each_has_its_own_crash_speed)
{
    for (int speed = 100; speed <= 1000; speed *= 10) {
        in_case("%d m/s", speed);
        test_world *place = open_test_world(POINT_MASS ", " CLASSES);
        SPAWN(place, "'class': 'block', 'frame': 'u:1,2,3'");
        SPAWN(place, "'class': 'crate', 'frame': 'u:1,2,3', 'position': [-50, 0, 0], 'velocity': [%d, 0, 0]", speed);
        const ep_class_def *crate = entity(place, "2").class_def;
        run_every_way(place, 1);
        EXPECT_EQUAL(count_events(place, "collision"), 2);
        EXPECT_EQUAL(count_events(place, "destroyed"), speed == 100 ? 0 : 2);
        if (speed == 100) {
            EXPECT_VECTOR(entity(place, "1").pose.velocity,
                          vec((1 + crate->restitution) * crate->mass * 100 / (1000 + crate->mass), 0, 0), 1e-6);
        }
    }
}

Test(impacts, a_bolted_wall_stops_a_ship)
{
    test_world *place = open_test_world(TERRA ", " CLASSES);
    SPAWN(place, "'name': 'wall', 'class': 'wall', 'surface': {'body': 'Luna'}");
    call(place, "prop.bolt", "'entity': 'wall', 'bolted': true");
    ep_entity_info wall = entity(place, "wall");
    ep_vec3 facing = ep_rotate(wall.pose.orientation, vec(0, 0, 1));
    SPAWN(place, "'name': 'ship', 'class': 'block', 'frame': '%s', 'position': %s, 'velocity': %s", wall.frame,
          vector_text(ep_add_scaled(wall.pose.position, facing, 10)), vector_text(ep_scale(facing, -12)));
    EXPECT_NEAR(number_at(await_event(place, "collision", 2), "speed"), 12, 0.1);
    run_for(place, 1);
    EXPECT_BETWEEN(ep_dot(ep_sub(pose_in(place, "ship", wall.frame).position, wall.pose.position), facing), 2.5, 10);
}

Test(impacts, a_prop_that_hits_a_wall_aboard_is_reported_over_its_landing_speed_and_destroyed_over_its_crash_speed)
{
    static const int SPEEDS[] = {8, 40, 200};
    for (int i = 0; i < 3; i++) {
        test_world *place = open_room(64, "");
        put_aboard(place, "crate", vec(0, 1, -19), text(", 'velocity': [0, 0, %d]", -SPEEDS[i]));
        run_for(place, 0.2);
        EXPECT_EQUAL(count_events(place, "collision"), i > 0);
        EXPECT_EQUAL(count_events(place, "destroyed"), i > 1);
        if (i > 0) {
            cJSON *hit = await_event(place, "collision", 0);
            EXPECT_TEXT(text_at(hit, "other"), "1");
            EXPECT_NEAR(number_at(hit, "speed"), SPEEDS[i], 1e-6);
            EXPECT_VECTOR(vector_at(hit, "normal"), vec(0, 0, 1), 1e-9);
        }
    }
}

Test(impacts, a_prop_that_is_bolted_in_a_hangar_stops_a_ship_and_passes_the_impulse_to_the_carrier)
{
    for (int speed = 4; speed <= 400; speed *= 100) {
        in_case("%d m/s", speed);
        test_world *place = open_test_world(
            POINT_MASS ", 'classes': [{'name': 'block', 'size': [4, 4, 4]}, {'name': 'wall', 'kind': 'prop', 'size': "
                       "[8, 8, 1]}, {'name': 'carrier', 'mass': 9000, 'size': [60, 40, 60], 'interior': {'colliders': "
                       "[{'position': [0, -10, 0], 'size': [60, 1, 60]}]}}]");
        SPAWN(place, "'class': 'carrier', 'frame': 'u:1,2,3'");
        put_aboard(place, "wall", EP_ZERO, "");
        call(place, "prop.bolt", "'entity': '2', 'bolted': true");
        SPAWN(place, "'class': 'block', 'frame': 'u:1,2,3', 'position': [0, 0, 8], 'velocity': [0, 0, %d]", -speed);
        run_every_way(place, 2);
        cJSON *hit = await_event(place, "collision", 0);
        EXPECT_TEXT(text_at(hit, "other"), "2");
        EXPECT_NEAR(number_at(hit, "speed"), speed, 1e-6);
        EXPECT_VECTOR(vector_at(await_event(place, "collision", 0), "normal"), vec(0, 0, -1), 1e-9);
        EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(0, 0, -1.3 * speed / 10), 1e-6);
        EXPECT_EQUAL(count_events(place, "destroyed"), speed == 4 ? 0 : 2);
    }
}
