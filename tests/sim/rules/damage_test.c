// An entity whose thrust or torque is scaled.
#include "sim/math/quaternion.h"
#include "tests/support/test_world.h"

#define CRAFT "{'name': '%s', 'mass': 1000, 'size': [2, 3, 4], 'thrust': [%d, %d, %d], 'torque': [%d, %d, %d]}"

/// "ship" is of a class that has twice the thrust and four times the torque of the class "weak".
static test_world *open_with(const char *class)
{
    test_world *place = open_test_world(POINT_MASS ", 'classes': [" CRAFT ", " CRAFT "]", "strong", 2000, 2000, 8000,
                                        800, 800, 800, "weak", 1000, 1000, 4000, 200, 200, 200);
    SPAWN(place, "'name': 'ship', 'class': '%s', 'orbit': {'semi_major_axis': 7e6}", class);
    return place;
}

Test(damage, a_scaled_ship_flies_and_is_forecast_just_as_one_of_a_weaker_class)
{
    test_world *places[] = {open_with("strong"), open_with("weak")};
    const char *paths[2];
    call(places[0], "entity.set", "'entity': 'ship', 'thrust_scale': 0.5, 'torque_scale': 0.25");
    for (size_t i = 0; i < EP_COUNT(places); i++) {
        call(places[i], "entity.control", "'entity': 'ship', 'thrust': [0.3, 0, -1], 'torque': [0, 0.5, 0]");
        run_for(places[i], 2);
        call(places[i], "entity.control",
             "'entity': 'ship', 'thrust': [0, 0, 0], 'torque': [0, 0, 0], 'hold': 'normal'");
        call(places[i], "maneuver.add",
             "'entity': 'ship', 'trigger': {'time': 60}, 'delta_v': {'prograde': 40}, 'finite': true");
        paths[i] = printed(call(places[i], "path.get", "'entity': 'ship', 'duration': 200"));
        run_every_way(places[i], 80);
    }
    EXPECT_TEXT(paths[0], paths[1]);
    EXPECT_TEXT(printed(places[0]->events), printed(places[1]->events));
    // 40 m/s at 4 m/s² take ten seconds, centred on the trigger.
    EXPECT_NEAR(number_at(await_event(places[0], "burn_started", 0), "time"), 55, 0.02);
    EXPECT_NEAR(number_at(await_event(places[0], "burn", 0), "time"), 65, 0.04);
    EXPECT_EQUAL(number_at(call(restored(places[0]), "entity.get", "'entity': 'ship'"), "torque_scale"), 0.25);
}

Test(damage, a_ship_that_is_mended_is_as_if_it_had_never_been_scaled)
{
    test_world *place = open_with("strong");
    uint64_t whole = ep_world_hash(place->world);
    call(place, "entity.set", "'entity': 'ship', 'thrust_scale': 2e-17");
    EXPECT_EQUAL(entity(place, "ship").thrust_scale, 0);
    EXPECT(ep_world_hash(place->world) != whole);
    call(place, "entity.set", "'entity': 'ship', 'thrust_scale': 1");
    EXPECT(ep_world_hash(place->world) == whole);
}

/// It starts facing prograde, so it is locked to that hold, and still turning toward the other.
Test(damage, with_no_torque_it_keeps_its_spin_at_no_cost_and_takes_up_its_hold_when_mended)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        test_world *place = open_with("strong");
        call(place, "entity.control", "'entity': 'ship', 'hold': '%s'", sign > 0 ? "prograde" : "retrograde");
        run_for(place, 1);
        ep_vec3 spin = entity(place, "ship").pose.angular_velocity;
        call(place, "entity.set", "'entity': 'ship', 'torque_scale': 0");
        call(place, "entity.push", "'entity': 'ship', 'impulse': [5e5, 0, 0]");
        uint64_t looks = ep_world_stats(place->world).looks;
        run_for(place, 1000);
        EXPECT_BETWEEN(ep_length(spin), sign > 0 ? 1e-3 : 0.1, 1);
        EXPECT_VECTOR(entity(place, "ship").pose.angular_velocity, spin, 0);
        EXPECT_BETWEEN(ep_world_stats(place->world).looks - looks, 0, 100);
        call(place, "entity.set", "'entity': 'ship', 'torque_scale': 1");
        run_for(place, 60);
        ep_pose pose = entity(place, "ship").pose;
        EXPECT_VECTOR(ep_rotate(pose.orientation, EP_FORWARD), ep_scale(ep_unit(pose.velocity), sign), 1e-6);
    }
}

Test(damage, a_burn_that_it_can_no_longer_make_fails_at_once_if_under_way_and_otherwise_when_due)
{
    static const char BURN[] = "'entity': 'ship', 'trigger': {'time': %d}, 'delta_v': {'prograde': 80}, 'finite': %s";
    static const char *const KEYS[] = {"thrust_scale", "torque_scale"};
    for (size_t i = 0; i < EP_COUNT(KEYS); i++) {
        in_case("%s", KEYS[i]);
        test_world *place = open_with("strong");
        call(place, "maneuver.add", BURN, 40, "true");
        call(place, "maneuver.add", BURN, 100, "true");
        call(place, "maneuver.add", BURN, 110, "false");
        run_to(place, 41);
        call(place, "entity.set", "'entity': 'ship', '%s': 0", KEYS[i]);
        EXPECT_TEXT(refusal(place, "maneuver.add", BURN, 200, "true"), text("no_engine: entity: its %s is 0", KEYS[i]));
        EXPECT_EQUAL(number_at(await_event(place, "maneuver_failed", 0), "time"), 41);
        run_every_way(restored(place), 120);
        const cJSON *second = await_event(place, "maneuver_failed", 60);
        EXPECT_EQUAL(number_at(second, "time"), 100);
        EXPECT_TEXT(text_at(second, "reason"), "no_engine");
        EXPECT_EQUAL(number_at(await_event(place, i == 0 ? "maneuver_failed" : "burn", 11), "time"), 110);
    }
}

Test(damage, a_lander_with_too_little_thrust_stays_down_until_it_is_mended)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    call(place, "entity.set", "'entity': 'ship', 'thrust_scale': 0.1");
    call(place, "entity.control", "'entity': 'ship', 'thrust': [0, 1, 0]");
    run_for(place, 5);
    EXPECT_EQUAL(count_events(place, "lifted_off"), 0);
    call(place, "entity.set", "'entity': 'ship', 'thrust_scale': 1");
    await_event(place, "lifted_off", 1);
}

Test(damage, a_path_leaves_out_the_burns_that_will_fail_and_a_dead_ship_gets_no_plan)
{
    test_world *place = open_with("strong");
    call(place, "maneuver.add",
         "'entity': 'ship', 'trigger': {'time': 90}, 'delta_v': {'prograde': 80}, 'finite': true");
    call(place, "entity.set", "'entity': 'ship', 'torque_scale': 0");
    ep_vec3 foreseen =
        vector_at(call(place, "path.get", "'entity': 'ship', 'duration': 200"), "segments.-1.end_position");
    run_to(place, 200);
    EXPECT_VECTOR(entity(place, "ship").pose.position, foreseen, 1e-3);
    call(place, "entity.set", "'entity': 'ship', 'thrust_scale': 0");
    EXPECT_CONTAINS(refusal(place, "plan.hohmann", "'entity': 'ship', 'radius': 9e6"), "no_engine");
}
