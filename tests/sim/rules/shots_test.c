// Shots in flight, and beams: what they hit, and the frames that they cross.
#include "tests/support/armoury.h"
#include "tests/support/room_fixture.h"

#define ORBIT_RADIUS 6771000.0
#define EYE vec(0, EYE_HEIGHT, 0)

/// Two shuttles on one circular orbit, 1 km apart and nose to nose.
static test_world *open_duel(int tick_hz)
{
    test_world *place = open_test_world("'tick_hz': %d", tick_hz);
    arm(place, "shuttle", GUN ", " LASER);
    double speed = sqrt(number_at(call(place, "frame.get", "'frame': 'Earth'"), "gm") / ORBIT_RADIUS);
    for (int side = -1; side <= 1; side += 2) {
        double angle = side * 500 / ORBIT_RADIUS;
        SPAWN(place,
              "'name': '%s', 'owner': '%s', 'class': 'shuttle', 'frame': 'Earth', 'position': %s, 'velocity': %s, "
              "'rotation_deg': [0, %d, 0]",
              side < 0 ? "red" : "blue", side < 0 ? "ada" : "bo",
              vector_text(ep_scale(vec(cos(angle), 0, -sin(angle)), ORBIT_RADIUS)),
              vector_text(ep_scale(vec(-sin(angle), 0, -cos(angle)), speed)), side < 0 ? 0 : 180);
    }
    return place;
}

static void expect_hit_on_nose(test_world *place, const char *victim, const char *weapon, double time, double speed)
{
    cJSON *hit = await_event(place, "hit", 2);
    bool is_blue = strcmp(victim, "blue") == 0;
    EXPECT_TEXT(text_at(hit, "entity"), id_of(place, victim));
    EXPECT_TEXT(text_at(hit, "other"), id_of(place, is_blue ? "red" : "blue"));
    EXPECT_TEXT(text_at(hit, "account"), is_blue ? "ada" : "bo");
    EXPECT_TEXT(text_at(hit, "weapon"), weapon);
    EXPECT_NEAR(number_at(hit, "time"), time, 1e-4);
    EXPECT_NEAR(number_at(hit, "speed"), speed, 0.01);
    EXPECT_VECTOR(vector_at(hit, "normal"), vec(0, 0, is_blue ? 1 : -1), 1e-9);
}

Test(shots, ships_in_low_orbit_hit_each_other_with_gun_and_laser_at_any_tick_rate)
{
    static const int RATES[] = {20, 60, 64};
    for (size_t i = 0; i < EP_COUNT(RATES); i++) {
        in_case("%d Hz", RATES[i]);
        test_world *place = open_duel(RATES[i]);
        call(place, "weapon.fire", "'entity': 'red', 'weapon': 'laser'");
        call(place, "weapon.fire", "'entity': 'blue', 'weapon': 'laser'");
        expect_hit_on_nose(place, "blue", "laser", 0, 0);
        expect_hit_on_nose(place, "red", "laser", 0, 0);
        // They meet head on, and pass through each other.
        call(place, "weapon.fire", "'entity': 'red', 'weapon': 'gun'");
        call(place, "weapon.fire", "'entity': 'blue', 'weapon': 'gun'");
        run_every_way(place, 1.5);
        cJSON *first = await_event(place, "hit", 0);
        place->events_awaited--;
        bool is_blue_first = strcmp(text_at(first, "entity"), id_of(place, "blue")) == 0;
        expect_hit_on_nose(place, is_blue_first ? "blue" : "red", "gun", 0.98, 1000);
        expect_hit_on_nose(place, is_blue_first ? "red" : "blue", "gun", 0.98, 1000);
        EXPECT_EQUAL(count_events(place, "hit"), 4);
    }
}

Test(shots, shots_in_flight_survive_a_save_a_patch_and_a_rollback)
{
    test_world *place = open_duel(64);
    call(place, "weapon.fire", "'entity': 'red', 'weapon': 'gun'");
    run_to(place, 0.4);
    uint64_t hash = ep_world_hash(place->world);
    EXPECT_CONTAINS(refusal(place, "batch",
                            "'commands': [{'method': 'weapon.fire', 'params': {'entity': 'blue', 'weapon': 'gun'}}, "
                            "{'method': 'body.add', 'params': {'parent': 'Sun', 'body': {'gm': 1, 'radius': 1, "
                            "'orbit': {'periapsis': 9e12}}}}, "
                            "{'method': 'weapon.fire', 'params': {'entity': 'red', 'weapon': 'laser'}}, "
                            "{'method': 'entity.remove', 'params': {'entity': 'nobody'}}]"),
                    "commands[3]");
    test_world *copy = restored(place);
    EXPECT(ep_world_hash(copy->world) == hash);
    call(place, "body.add", "'parent': 'Sun', 'body': {'gm': 1, 'radius': 1, 'orbit': {'periapsis': 9e12}}");
    call(place, "entity.remove", "'entity': 'red'");
    cJSON *hit = await_event(place, "hit", 1);
    EXPECT_TEXT(text_at(hit, "account"), "ada");
    EXPECT_VECTOR(vector_at(hit, "point"), vector_at(await_event(copy, "hit", 1), "point"), 0);
    run_for(place, 2);
    EXPECT_EQUAL(count_events(place, "hit"), 1);
}

Test(shots, a_shot_that_misses_expires_and_then_costs_nothing)
{
    test_world *place = open_duel(64);
    run_to(place, 700);
    fire(place, "red", "gun", vec(0, 1, 0));
    EXPECT_EQUAL(number_at(await_event(place, "shot", 0), "until"), 705);
    run_to(place, 704.9);
    EXPECT_EQUAL(ep_world_next_tick(place->world), ep_world_tick(place->world) + 1);
    run_to(place, 705);
    EXPECT(ep_world_next_tick(place->world) > ep_world_tick(place->world) + 64);
    EXPECT_EQUAL(count_events(place, "hit"), 0);
}

Test(shots, a_thin_hull_is_hit_at_any_closing_speed)
{
    for (int decade = 0; decade <= 8; decade++) {
        double speed = pow(10, decade);
        in_case("%g m/s", speed);
        test_world *place = open_test_world(POINT_MASS ", 'classes': [{'name': 'foil', 'size': [10, 10, 0.02]}]");
        arm(place, "probe", "{'name': 'gun', 'speed': 1, 'range': 100}");
        SPAWN(place, "'name': 'gun', 'frame': 'u:1,2,3'");
        SPAWN(place, "'class': 'foil', 'frame': 'u:1,2,3', 'position': [0, 6.2, %.17g], 'velocity': [0, 0, %g]",
              -1.3 * speed - 0.01, speed);
        fire(place, "gun", "gun", vec(0, 1, 0));
        cJSON *hit = await_event(place, "hit", 2);
        EXPECT_NEAR(number_at(hit, "time"), 1.3, 1e-6);
        EXPECT_NEAR(number_at(hit, "speed"), hypot(speed, 1), 1e-6 * speed);
    }
}

Test(shots, a_shot_takes_its_muzzles_velocity_and_falls_in_a_cabin)
{
    test_world *place = open_room(64, "");
    arm(place, "character", "{'name': 'sling', 'position': [0, 0.7, 0], 'speed': 10, 'range': 100}");
    put_aboard(place, "character", vec(0, 0.9, 0), "");
    WALK(place, "2", "'move': [1, 0, 0]");
    run_to(place, 1);
    ep_vec3 start = ep_add(position_of(place, "2"), EYE);
    call(place, "weapon.fire", "'entity': '2', 'weapon': 'sling'");
    run_every_way(place, 2);
    double fall = sqrt(2 * start.y / 9.81);
    cJSON *hit = await_event(place, "hit", 0);
    EXPECT_TEXT(text_at(hit, "entity"), "1");
    EXPECT_TEXT(text_at(hit, "frame"), "i:1");
    EXPECT_VECTOR(vector_at(hit, "point"), vec(start.x + 2 * fall, 0, start.z - 10 * fall), 2e-3);
}

Test(shots, a_cabin_keeps_its_precision_far_from_any_star)
{
    test_world *place =
        open_test_world("'systems': [{'id': 'LAB', 'gm': 1e20, 'reach': 1e16}], 'classes': [" ROOM_CLASS("") "]");
    arm(place, "character", RIFLE ", " PISTOL);
    SPAWN(place, "'class': 'hall', 'position': [4e15, 3e15, 0], 'rotation_deg': [10, 20, 30]");
    put_aboard(place, "character", vec(0, 0.9, 0), "");
    put_aboard(place, "character", vec(0, 0.9, -15), "");
    call(place, "weapon.fire", "'entity': '2', 'weapon': 'rifle', 'direction': [0, -0.7, -14.7]");
    EXPECT_VECTOR(vector_at(await_event(place, "hit", 0), "point"), vec(0, 0.9, -14.7), 1e-6);
    call(place, "weapon.fire", "'entity': '2', 'weapon': 'pistol'");
    EXPECT_TEXT(text_at(await_event(place, "hit", 1), "entity"), "3");
}

Test(shots, a_shot_pushes_a_prop_with_its_momentum)
{
    test_world *place = open_test_world(POINT_MASS);
    arm(place, "probe", "{'name': 'gun', 'speed': 100, 'mass': 5}");
    SPAWN(place, "'name': 'gun', 'frame': 'u:1,2,3'");
    SPAWN(place, "'name': 'box', 'class': 'crate', 'frame': 'u:1,2,3', 'position': [0, 0, -30]");
    call(place, "weapon.fire", "'entity': 'gun', 'weapon': 'gun'");
    run_every_way(place, 1);
    // The two end at one speed, and the crate is 20 kg.
    EXPECT_VECTOR(entity(place, "box").pose.velocity, vec(0, 0, -100.0 * 5 / 25), 1e-9);

    place = open_room(64, "");
    arm(place, "character", PISTOL);
    put_aboard(place, "character", vec(0, 0.9, 0), "");
    put_aboard(place, "crate", vec(0, 0.4, -5), "");
    run_to(place, 3);
    EXPECT_EQUAL(entity(place, "3").motion, EP_MOTION_RESTING);
    fire(place, "2", "pistol", vec(0, -1.3, -4.6));
    run_every_way(place, 6);
    EXPECT(position_of(place, "3").z < -5.2);
}

Test(shots, a_shot_leaves_by_an_open_airlock_and_stops_at_a_closed_one)
{
    test_world *place = open_duel(64);
    arm(place, "character", RIFLE ", " PISTOL);
    SPAWN(place, "'name': 'ada', 'class': 'character', 'frame': 'red/interior', 'position': [2, -1.4, 0]");
    ep_pose ship = entity(place, "red").pose;
    SPAWN(place, "'name': 'buoy', 'frame': 'Earth', 'position': %s, 'velocity': %s",
          vector_text(ep_add(ship.position, vec(60, -1, 0))), vector_text(ship.velocity));
    static const char *const WEAPONS[] = {"rifle", "pistol"};
    for (int open = 0; open <= 1; open++) {
        call(place, "door.set", "'entity': 'red', 'door': 'airlock', 'open': %s", open ? "true" : "false");
        for (size_t i = 0; i < EP_COUNT(WEAPONS); i++) {
            in_case("%s, open %d", WEAPONS[i], open);
            fire(place, "ada", WEAPONS[i], vec(1, 0, 0));
            run_every_way(place, ep_world_time(place->world) + 1);
            cJSON *hit = await_event(place, "hit", 0);
            EXPECT_TEXT(text_at(hit, "entity"), id_of(place, open ? "buoy" : "red"));
            EXPECT_TEXT(text_at(hit, "frame"), open ? EARTH_FRAME : text("i:%s", id_of(place, "red")));
            EXPECT(open || strcmp(text_at(hit, "part"), "airlock") == 0);
        }
    }
    EXPECT_EQUAL(count_events(place, "shot_crossed"), 1);
}

Test(shots, a_shot_flies_into_a_hangar_and_hits_what_is_parked_there)
{
    test_world *place = open_test_world(" ");
    arm(place, "probe", "{'name': 'gun', 'speed': 400}, {'name': 'laser'}");
    SPAWN(place, "'name': 'carrier', 'class': 'carrier', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'name': 'parked', 'class': 'shuttle', 'frame': 'carrier/interior'");
    ep_pose hangar = entity(place, "carrier").pose;
    ep_vec3 berth = position_of(place, "parked");
    SPAWN(place, "'name': 'raider', 'frame': 'Earth', 'position': %s, 'velocity': %s",
          vector_text(ep_add(hangar.position, ep_rotate(hangar.orientation, vec(berth.x, berth.y + 1, 300)))),
          vector_text(hangar.velocity));
    ep_vec3 aim = ep_unrotate(entity(place, "raider").pose.orientation, ep_rotate(hangar.orientation, EP_FORWARD));
    fire(place, "raider", "laser", aim);
    fire(place, "raider", "gun", aim);
    run_every_way(place, 1);
    cJSON *beam = await_event(place, "hit", 0);
    EXPECT_TEXT(text_at(beam, "entity"), id_of(place, "parked"));
    cJSON *crossing = await_event(place, "shot_crossed", 0);
    EXPECT_TEXT(text_at(crossing, "frame"), "i:1");
    EXPECT_VECTOR(vector_at(crossing, "gravity"), vec(0, -9.81, 0), 0);
    cJSON *hit = await_event(place, "hit", 0);
    EXPECT_TEXT(text_at(hit, "entity"), id_of(place, "parked"));
    EXPECT_VECTOR(vector_at(hit, "point"), vector_at(beam, "point"), 0.2);
}

Test(shots, from_the_ground_a_hovering_ship_a_structure_and_the_terrain_are_hit)
{
    test_world *place = open_test_world("'classes': [{'name': 'tower', 'kind': 'structure', 'size': [6, 40, 6]}]");
    arm(place, "character", RIFLE ", " PISTOL ", {'name': 'gun', 'position': [0, 0.7, 0], 'speed': 900}");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    run_to(place, 1);
    const char *ground = text("%s", frame_of(place, "ada"));
    ep_vec3 feet = position_of(place, "ada");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': '%s', 'position': %s", ground,
          vector_text(ep_add(feet, vec(50, 150, 0))));
    call(place, "entity.control", "'entity': 'ship', 'assist': true, 'hold': 'surface_up'");
    SPAWN(place, "'name': 'tower', 'class': 'tower', 'frame': '%s', 'position': %s", ground,
          vector_text(ep_add(feet, vec(-60, 0, 0))));
    run_to(place, 3);
    EXPECT_EQUAL(entity(place, "ship").motion, EP_MOTION_FLYING);
    static const char *const TARGETS[] = {"ship", "tower"};
    static const char *const WEAPONS[] = {"rifle", "gun"};
    for (size_t i = 0; i < 4; i++) {
        in_case("%s at the %s", WEAPONS[i % 2], TARGETS[i / 2]);
        ep_vec3 target = ep_add(pose_in(place, TARGETS[i / 2], ground).position, vec(0, 2, 0));
        fire(place, "ada", WEAPONS[i % 2], way_to(place, "ada", EYE, ground, target));
        run_every_way(place, ep_world_time(place->world) + 0.5);
        EXPECT_TEXT(text_at(await_event(place, "hit", 0), "entity"), id_of(place, TARGETS[i / 2]));
    }
    in_case("a level shot over the pad");
    double fired_at = ep_world_time(place->world);
    fire(place, "ada", "pistol", EP_FORWARD);
    run_every_way(place, fired_at + 1);
    cJSON *hit = await_event(place, "hit", 0);
    EXPECT(json_at(hit, "entity") == NULL);
    EXPECT_NEAR(number_at(hit, "time") - fired_at, sqrt(2 * 1.6 / 9.79), 2e-3);
    EXPECT_NEAR(ep_length(vector_at(hit, "point")),
                ep_length(pose_in(place, "ada", text_at(hit, "frame")).position) - 0.9, 5e-3);
}

Test(shots, a_shot_passes_through_its_shooter_and_its_crew)
{
    test_world *place = open_duel(64);
    SPAWN(place, "'class': 'character', 'frame': 'red/interior', 'position': [0, -1.4, 0]");
    fire(place, "red", "gun", vec(0, -0.14, 1));
    fire(place, "red", "laser", vec(0, -0.14, 1));
    run_for(place, 6);
    EXPECT_EQUAL(count_events(place, "hit"), 0);
}

Test(shots, a_shot_crosses_from_one_sphere_of_influence_to_another)
{
    test_world *place = open_test_world(TERRA);
    arm(place, "probe", "{'name': 'gun', 'speed': 1e5, 'range': 1e6}, {'name': 'laser', 'range': 1e6}");
    double sphere = number_at(call(place, "frame.get", "'frame': 'Luna'"), "sphere");
    call(place, "class.set", "'class': {'name': 'barn', 'size': [2000, 2000, 2000]}");
    SPAWN(place, "'name': 'barn', 'class': 'barn', 'frame': 'Luna', 'position': [0, 0, %.17g]", 0.9 * sphere);
    SPAWN(place, "'name': 'gun', 'frame': 'Luna', 'position': [0, 0, %.17g]", 0.9 * sphere + 9e5);
    for (int step = 0; strcmp(frame_of(place, "gun"), LUNA_FRAME) == 0; step++) {
        double share = 0.9 + 0.005 * step;
        call(place, "entity.teleport", "'entity': 'barn', 'frame': 'Luna', 'position': [0, 0, %.17g]", share * sphere);
        call(place, "entity.teleport", "'entity': 'gun', 'frame': 'Luna', 'position': [0, 0, %.17g]",
             share * sphere + 9e5);
    }
    EXPECT_TEXT(frame_of(place, "barn"), LUNA_FRAME);
    fire(place, "gun", "laser", EP_FORWARD);
    EXPECT_TEXT(text_at(await_event(place, "hit", 0), "entity"), "1");
    fire(place, "gun", "gun", EP_FORWARD);
    run_every_way(place, 10);
    cJSON *hit = await_event(place, "hit", 0);
    EXPECT_TEXT(text_at(hit, "entity"), "1");
    EXPECT_NEAR(number_at(hit, "time"), 8.99, 1e-3);
}
