#include "tests/support/random.h"
#include "tests/support/room_fixture.h"

Test(contact, ten_stacked_crates_stand_for_a_minute_and_sleep)
{
    for (int hz = 60; hz <= 64; hz += 4) {
        test_world *place = open_room(hz, "");
        ep_random random = {.seed = 1};
        for (int i = 0; i < 10; i++) {
            double x = between(&random, -0.02, 0.02);
            put_aboard(place, "crate", vec(x, 0.4 + 0.81 * i, 0),
                       text(", 'rotation_deg': [0, %g, 0]", i % 2 * between(&random, -20, 20)));
        }
        run_to(place, 30);
        uint64_t looks = ep_world_stats(place->world).looks;
        run_to(place, 60);
        EXPECT_EQUAL(ep_world_stats(place->world).looks, looks);
        for (int i = 0; i < 10; i++) {
            EXPECT_EQUAL(entity(place, text("%d", i + 2)).motion, EP_MOTION_RESTING);
            EXPECT_VECTOR(position_of(place, text("%d", i + 2)), vec(0, 0.4 + 0.8 * i, 0), 0.04);
        }
    }
}

Test(contact, taking_a_crate_from_under_a_sleeping_stack_lets_the_rest_down)
{
    test_world *place = open_room(64, "");
    for (int i = 0; i < 3; i++) {
        put_aboard(place, "crate", vec(0, 0.4 + 0.8 * i, 0), "");
    }
    run_to(place, 5);
    call(place, "entity.remove", "'entity': '2'");
    run_every_way(place, 10);
    EXPECT_NEAR(position_of(place, "4").y, 1.2, 0.005);
}

Test(contact, a_crate_slides_as_far_as_its_friction_says)
{
    test_world *place = open_room(64, "");
    put_aboard(place, "crate", vec(0, 0.4, 0), ", 'velocity': [3, 0, 4]");
    run_to(place, 3);
    EXPECT_VECTOR(position_of(place, "2"), ep_add_scaled(vec(0, 0.4, 0), vec(0.6, 0, 0.8), 25 / (2 * 0.5 * 9.81)),
                  0.03);
}

/// It stands on its corners, so the friction's arm is half of its diagonal.
Test(contact, a_spinning_crate_slows_as_its_friction_says)
{
    test_world *place = open_room(64, "");
    put_aboard(place, "crate", vec(0, 0.4, 0), ", 'angular_velocity': [0, 10, 0]");
    run_to(place, 0.25);
    double slowing = 0.5 * 9.81 * 0.4 * sqrt(2) / (0.8 * 0.8 / 6);
    EXPECT_VECTOR(entity(place, "2").pose.angular_velocity, vec(0, 10 - 0.25 * slowing, 0), 0.1);
}

/// A friction of 0.5 holds up to 26.6 degrees.
Test(contact, a_crate_holds_on_a_gentle_slope_and_slides_down_a_steep_one)
{
    for (int degrees = 24; degrees <= 32; degrees += 8) {
        test_world *place = open_room(
            64, text(", {'position': [0, 10, 0], 'size': [4, 0.2, 20], 'rotation_deg': [%d, 0, 0]}", degrees));
        ep_sincos slope = ep_sincos_deg(degrees);
        put_aboard(place, "crate", vec(0, 10 + 0.5 * slope.cos, 0.5 * slope.sin),
                   text(", 'rotation_deg': [%d, 0, 0]", degrees));
        run_to(place, 2);
        EXPECT_NEAR(ep_length(entity(place, "2").pose.velocity), 2 * 9.81 * fmax(slope.sin - 0.5 * slope.cos, 0), 0.02);
    }
}

Test(contact, a_ball_bounces_by_its_restitution_and_comes_to_rest)
{
    test_world *place = open_room(64, "");
    put_aboard(place, "ball", vec(0, 5.1, 0), ", 'velocity': [0.5, 0, 0]");
    run_to(place, 1.1);
    double highest = 0;
    for (int tick = 0; tick < 64; tick++) {
        run_ticks(place, 1);
        highest = fmax(highest, position_of(place, "2").y - 0.1);
    }
    EXPECT_NEAR(highest, 5 * 0.6 * 0.6, 0.08);
    run_to(place, 30);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_NEAR(position_of(place, "2").y, 0.1, 1e-3);
}

Test(contact, a_collision_in_mid_air_keeps_the_momentum)
{
    test_world *place = open_room(64, "");
    put_aboard(place, "crate", vec(0, 15, 0), ", 'rotation_deg': [10, 20, 30]");
    put_aboard(place, "drum", vec(-2, 15.2, 0.1), ", 'velocity': [10, 0, 0], 'rotation_deg': [50, 0, 20]");
    run_to(place, 1);
    ep_vec3 momentum = ep_combine(entity(place, "2").pose.velocity, 20, entity(place, "3").pose.velocity, 5);
    EXPECT_VECTOR(momentum, vec(50, -25 * 9.81, 0), 1e-9);
    EXPECT(entity(place, "2").pose.velocity.x > 0.5);
}

Test(contact, nothing_thrown_at_50_m_a_second_passes_through_a_thin_wall)
{
    static const char *const CLASSES[] = {"crate", "ball", "drum", "character"};
    static const int RATES[] = {64, 60, 10};
    ep_random random = {.seed = 2};
    for (int i = 0; i < 240; i++) {
        in_case("throw %d", i);
        test_world *place = open_room(RATES[i % 3], "");
        ep_vec3 velocity = ep_scale(ep_unit(ep_add(vec(0, 0, -2), any_direction(&random))), 50);
        const char *spin = vector_text(any_vector(&random, 0.1, 40));
        const char *turn = vector_text(any_vector(&random, 1, 180));
        put_aboard(
            place, CLASSES[i % 4], vec(0, 5, between(&random, -18, -17)),
            text(", 'velocity': %s, 'angular_velocity': %s, 'rotation_deg': %s", vector_text(velocity), spin, turn));
        // One that is struck has no warning of the wall behind it.
        put_aboard(place, "ball",
                   ep_add_scaled(position_of(place, "2"), velocity, (-19.7 - position_of(place, "2").z) / velocity.z),
                   "");
        run_to(place, 0.3);
        EXPECT(position_of(place, "2").z > -20 && position_of(place, "3").z > -20);
    }
}

Test(contact, a_fast_ball_goes_through_a_gap_without_touching_its_edges)
{
    test_world *place = open_room(64, ", {'position': [1.15, 5, 0], 'size': [2, 10, 0.2], 'copies': 2}");
    put_aboard(place, "ball", vec(0, 5, 4.3), ", 'velocity': [0, 0, -50]");
    run_to(place, 0.25);
    EXPECT_VECTOR(entity(place, "2").pose.velocity, vec(0, -9.81 / 4, -50), 1e-9);
}

static void heap_up(test_world *place, const char *frame, ep_vec3 above)
{
    static const char *const CLASSES[] = {"crate", "ball", "drum"};
    ep_random random = {.seed = 3};
    for (int i = 0; i < 18; i++) {
        ep_vec3 position = ep_add(above, vec(between(&random, -0.6, 0.6), 1.3 * i, 0.1 * (i % 3)));
        SPAWN(place, "'class': '%s', 'frame': '%s', 'position': %s, 'rotation_deg': %s", CLASSES[i % 3], frame,
              vector_text(position), vector_text(any_vector(&random, 10, 180)));
    }
}

Test(contact, a_heap_of_every_shape_settles_alike_through_any_warp_and_any_save)
{
    test_world *place = open_room(64, "");
    heap_up(place, "i:1", vec(0, 1, 0));
    run_every_way(place, 4);
    run_to(place, 60);
    for (const cJSON *prop = json_at(call(place, "entity.list", "'frame': 'i:1'"), "entities.0"); prop != NULL;
         prop = prop->next) {
        in_case("entity %s", text_at(prop, "id"));
        EXPECT_TEXT(text_at(prop, "motion"), "resting");
        EXPECT_BETWEEN(vector_at(prop, "position").y, 0.098, 2);
    }
}

Test(contact, a_crate_comes_to_rest_on_rough_ground)
{
    test_world *place = open_bundled("sol");
    for (int i = 1; i <= 20; i++) {
        SPAWN(place, "'class': 'crate', 'surface': {'body': 'Mars', 'latitude_deg': %d, 'longitude_deg': %d}", 4 * i,
              15 * i);
    }
    run_to(place, 20);
    for (int i = 1; i <= 20; i++) {
        in_case("crate %d", i);
        ep_entity_info crate = entity(place, text("%d", i));
        EXPECT_EQUAL(crate.motion, EP_MOTION_RESTING);
        cJSON *hit =
            call(place, "ray.cast", "'frame': '%s', 'origin': %s, 'direction': %s, 'ignore': '%d'", crate.frame,
                 vector_text(crate.pose.position), vector_text(ep_rotate(crate.pose.orientation, vec(0, -1, 0))), i);
        EXPECT_NEAR(number_at(hit, "distance"), 0.4, 0.01);
    }
}

Test(contact, a_crate_on_a_ship_at_800_m_a_second_is_bit_for_bit_as_on_a_parked_one)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    SPAWN(place, "'class': 'shuttle', 'frame': 'Earth/fixed', 'position': [6.39e6, 0, 0], 'velocity': [0, 800, 0]");
    call(place, "entity.control", "'entity': '2', 'thrust': [0.3, 1, -1], 'torque': [1, 0.2, 0]");
    for (int i = 1; i <= 2; i++) {
        SPAWN(place,
              "'class': 'crate', 'frame': 'i:%d', 'position': [1, 0, 2], 'velocity': [4, 2, -6], 'angular_velocity': "
              "[3, 4, 5]",
              i);
    }
    for (int tick = 0; tick < 400; tick++) {
        run_ticks(place, 1);
        ep_pose parked = entity(place, "3").pose;
        ep_pose flown = entity(place, "4").pose;
        EXPECT_VECTOR(flown.position, parked.position, 0);
        EXPECT_VECTOR(flown.velocity, parked.velocity, 0);
        EXPECT_VECTOR(ep_rotate(flown.orientation, vec(1, 2, 3)), ep_rotate(parked.orientation, vec(1, 2, 3)), 0);
    }
    EXPECT_EQUAL(entity(place, "4").motion, EP_MOTION_RESTING);
}

Test(contact, a_rising_hull_carries_what_stands_on_its_roof)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    put_aboard(place, "crate", vec(1, 2.9, 0), "");
    put_aboard(place, "character", vec(-1, 3.4, 0), "");
    run_to(place, 2);
    EXPECT_TEXT(frame_of(place, "2"), frame_of(place, "1"));
    call(place, "entity.control", "'entity': '1', 'assist': true, 'thrust': [0, 0.04, -0.01]");
    run_every_way(place, 30);
    EXPECT_TEXT(frame_of(place, "2"), EARTH_FRAME);
    EXPECT_VECTOR(pose_in(place, "2", "i:1").position, vec(1, 2.9, 0), 0.1);
    EXPECT_VECTOR(pose_in(place, "3", "i:1").position, vec(-1, 3.4, 0), 0.1);
}

Test(contact, a_bolted_prop_stays_put_until_it_is_freed)
{
    test_world *place = open_room(64, "");
    put_aboard(place, "crate", vec(0, 3, 0), "");
    call(place, "prop.bolt", "'entity': '2', 'bolted': true");
    put_aboard(place, "crate", vec(0, 6, 0), "");
    run_to(place, 5);
    EXPECT_VECTOR(position_of(place, "2"), vec(0, 3, 0), 0);
    EXPECT_NEAR(position_of(place, "3").y, 3.8, 0.01);
    EXPECT_CONTAINS(refusal(place, "entity.push", "'entity': '2', 'impulse': [1, 0, 0]"), "wrong_state");
    call(place, "prop.bolt", "'entity': '2', 'bolted': false");
    run_to(place, 10);
    EXPECT_NEAR(position_of(place, "3").y, 1.2, 0.01);
}

Test(contact, a_ray_meets_the_nearest_thing_in_its_frame)
{
    test_world *place = open_room(64, "");
    put_aboard(place, "crate", vec(0, 0.4, -5), "");
    cJSON *hit = call(place, "ray.cast", "'frame': 'hall/interior', 'origin': [0, 0.5, 0], 'direction': [0, 0, -3]");
    EXPECT_TEXT(text_at(hit, "entity"), "2");
    EXPECT_VECTOR(vector_at(hit, "position"), vec(0, 0.5, -4.6), 1e-12);
    EXPECT_VECTOR(vector_at(hit, "normal"), vec(0, 0, 1), 0);
    EXPECT_NEAR(number_at(call(place, "ray.cast",
                               "'frame': 'i:1', 'origin': [0, 0.5, 0], 'direction': [0, 0, -1], 'ignore': '2'"),
                          "distance"),
                20, 1e-12);
    EXPECT(cJSON_IsFalse(json_at(
        call(place, "ray.cast", "'frame': 'i:1', 'origin': [0, 0.5, 0], 'direction': [0, 0, -1], 'range': 4"), "hit")));
    EXPECT_NEAR(number_at(call(place, "ray.cast", "'frame': 'u:1,2,3', 'origin': [0, -90, 0], 'direction': [0, 1, 0]"),
                          "distance"),
                89, 1e-12);
}
