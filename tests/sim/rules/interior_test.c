#include "sim/world/authority.h"
#include <string.h>

#include "tests/support/room_fixture.h"

#define ORBIT "'frame': 'Earth', 'orbit': {'altitude': 5e5, 'inclination_deg': 30}"
#define OPEN(place, hull, door) call(place, "door.set", "'entity': '%s', 'door': '%s', 'open': true", hull, door)

static test_world *in_orbit(const char *class)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': '%s', " ORBIT, class);
    return place;
}

static const char *local_state(test_world *place, const char *name)
{
    return printed(call(place, "entity.get", "'entity': '%s'", name));
}

Test(interiors, occupants_are_untouched_as_the_hull_flies_burns_warps_and_changes_parent)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Moon'}");
    SPAWN(place, "'class': 'crate', 'frame': '1/interior'");
    run_to(place, 1);
    const char *before = local_state(place, "2");
    EXPECT_EQUAL(count_at(call(place, "frame.get", "'frame': 'i:1'"), "chain"), 7);
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 1, 0]");
    run_for(place, 60);
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 0, 0]");
    call(place, "maneuver.add", "'entity': '1', 'trigger': {'time': 100}, 'delta_v': {'prograde': 5000}");
    run_for(place, YEAR);
    EXPECT_TEXT(text_at(call(place, "frame.get", "'frame': 'i:1'"), "parent"), "s:SOL");
    EXPECT_TEXT(local_state(place, "2"), before);
    EXPECT_NEAR(ep_distance(pose_in(place, "2", "Sun").position, position_of(place, "1")),
                ep_length(position_of(place, "2")), 1e-3);
}

Test(interiors, someone_leaving_a_spinning_ring_departs_at_its_rim_speed)
{
    test_world *place = in_orbit("ring");
    SPAWN(place, "'class': 'character', 'frame': 'i:1'");
    OPEN(place, "1", "airlock");
    WALK(place, "2", "'move': [0, 0, -1]");
    await_event(place, "frame_changed", 10);
    run_for(place, 2);
    ep_vec3 departure = ep_sub(entity(place, "2").pose.velocity, entity(place, "1").pose.velocity);
    EXPECT_TEXT(frame_of(place, "2"), EARTH_FRAME);
    EXPECT_NEAR(ep_length(ep_flatten(departure, EP_UP)), 0.3132 * 99.1, 0.1);
    EXPECT_NEAR(departure.y, 2, 0.01);
}

Test(interiors, someone_who_steps_out_of_a_coasting_ship_stays_beside_it)
{
    test_world *place = in_orbit("shuttle");
    put_aboard(place, "character", vec(3, -1.4, 0), ", 'rotation_deg': [0, -90, 0]");
    WALK(place, "2", "'move': [0, 0, -0.1]");
    run_to(place, 10);
    EXPECT_VECTOR(position_of(place, "2"), vec(3.5, -1.4, 0), 0.01);
    OPEN(place, "1", "airlock");
    await_event(place, "frame_changed", 10);
    run_for(place, 5);
    call(place, "entity.control", "'entity': '2', 'thrust': [0, 0, 0.1]");
    run_for(place, 1);
    call(place, "entity.control", "'entity': '2', 'thrust': [0, 0, 0]");
    ep_vec3 beside = pose_in(place, "2", "i:1").position;
    run_every_way(place, 120);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_COASTING);
    EXPECT_VECTOR(beside, vec(5.35, -1.4, 0), 0.01);
    EXPECT_VECTOR(pose_in(place, "2", "i:1").position, beside, 0.2);
}

Test(interiors, a_wall_keeps_out_someone_who_drifts_into_it_from_outside)
{
    test_world *place = in_orbit("shuttle");
    put_aboard(place, "character", vec(-30, 0, 0), ", 'velocity': [50, 0, 0]");
    run_every_way(place, 5);
    EXPECT_TEXT(frame_of(place, "2"), EARTH_FRAME);
    EXPECT_NEAR(pose_in(place, "2", "i:1").position.x, -4.3, 0.05);
}

Test(interiors, standing_and_swaying_in_a_doorway_does_not_flap_and_blocks_the_door)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    OPEN(place, "1", "ramp");
    put_aboard(place, "character", vec(0, -1.4, 10.3), "");
    WALK(place, "2", "'move': [0, 0, -0.1]");
    run_for(place, 1);
    for (int i = 0; i < 40; i++) {
        WALK(place, "2", "'move': [0, 0, %g]", i % 2 ? 0.2 : -0.2);
        run_for(place, 0.375);
    }
    EXPECT_EQUAL(count_events(place, "frame_changed"), 1);
    EXPECT_CONTAINS(refusal(place, "door.set", "'entity': '1', 'door': 'ramp', 'open': false"),
                    "obstructed: door: entity 2 is in its way");
}

Test(interiors, a_shuttle_sets_down_in_a_hangar_travels_with_the_carrier_and_flies_out_crew_and_all)
{
    test_world *place = in_orbit("carrier");
    put_aboard(place, "shuttle", vec(0, -5, 130), ", 'name': 'tender', 'velocity': [0, -0.15, -3]");
    SPAWN(place, "'name': 'crew', 'class': 'character', 'frame': 'tender/interior'");
    run_to(place, 1);
    const char *crew = local_state(place, "crew");
    run_every_way(place, 30);
    EXPECT_TEXT(frame_of(place, "tender"), EARTH_FRAME);
    call(place, "entity.control", "'entity': 'tender', 'thrust': [0, 0, 0.1]");
    run_for(place, 1);
    call(place, "entity.control", "'entity': 'tender', 'thrust': [0, 0, 0]");
    run_every_way(place, 45);
    EXPECT_TEXT(text_at(await_event(place, "landed", 0), "other"), "1");
    EXPECT_TEXT(text_at(call(place, "frame.get", "'frame': 'tender/interior'"), "parent"), "i:1");
    EXPECT_NEAR(position_of(place, "tender").y, -14 + 3.5, 1e-6);

    const char *parked = local_state(place, "tender");
    call(place, "maneuver.add", "'entity': '1', 'trigger': {'time': 100}, 'delta_v': {'prograde': 4000}");
    run_for(place, 30 * DAY);
    EXPECT_TEXT(local_state(place, "tender"), parked);
    call(place, "entity.control", "'entity': 'tender', 'thrust': [0, 0.02, 0.1]");
    run_for(place, 2);
    call(place, "entity.control", "'entity': 'tender', 'thrust': [0, 0, 0.1]");
    run_for(place, 10);
    EXPECT_TEXT(frame_of(place, "tender"), "s:SOL");
    EXPECT(pose_in(place, "tender", "i:1").position.z > 200);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
    EXPECT_TEXT(local_state(place, "crew"), crew);
}

Test(interiors, someone_who_walks_up_a_parked_shuttles_ramp_belongs_to_the_shuttle)
{
    test_world *place = in_orbit("carrier");
    SPAWN(place, "'name': 'tender', 'class': 'shuttle', 'frame': 'i:1'");
    OPEN(place, "tender", "ramp");
    put_aboard(place, "character", vec(-12, -13.1, 20), ", 'rotation_deg': [0, 180, 0]");
    WALK(place, "3", "'move': [0, 0, -1]");
    run_every_way(place, 10);
    EXPECT_TEXT(frame_of(place, "3"), "i:2");
    EXPECT_VECTOR(position_of(place, "3"), vec(0, -1.4, 0.1), 0.05);
}

Test(interiors, what_a_removed_ship_held_is_released_with_the_velocity_that_it_had)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'class': 'carrier', 'angular_velocity': [0.1, 0.2, 0], " ORBIT);
    SPAWN(place, "'class': 'shuttle', 'frame': 'i:1'");
    SPAWN(place, "'class': 'character', 'frame': 'i:1'");
    SPAWN(place, "'class': 'crate', 'frame': 'i:1'");
    SPAWN(place, "'class': 'crate', 'frame': 'i:2'");
    call(place, "prop.bolt", "'entity': '4', 'bolted': true");
    run_to(place, 10);
    ep_pose hull = entity(place, "1").pose;
    call(place, "entity.remove", "'entity': '1'");
    for (int i = 2; i <= 4; i++) {
        ep_entity_info freed = entity(place, text("%d", i));
        EXPECT_EQUAL(freed.motion, EP_MOTION_COASTING);
        EXPECT_VECTOR(
            freed.pose.velocity,
            ep_add(hull.velocity, ep_cross(hull.angular_velocity, ep_sub(freed.pose.position, hull.position))), 1e-8);
    }
    EXPECT_TEXT(frame_of(place, "5"), "i:2");
    EXPECT_CONTAINS(refusal(place, "frame.get", "'frame': 'i:1'"), "unknown_frame");
    run_every_way(place, 20);
}

Test(interiors, a_crash_leaves_the_cargo_on_the_ground)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'class': 'shuttle', 'frame': 'Luna/fixed', 'position': [0, %.17g, 0], 'velocity': [0, -30, 0]",
          LUNA_RADIUS + 50);
    SPAWN(place, "'class': 'crate', 'frame': 'i:1'");
    run_every_way(place, 15);
    EXPECT_EQUAL(count_events(place, "destroyed"), 1);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_NEAR(ep_length(pose_in(place, "2", "Luna").position), LUNA_RADIUS + 0.4, 0.01);
}

Test(interiors, spawns_fill_the_places_around_the_spawn_points_and_are_then_refused)
{
    test_world *place = in_orbit("shuttle");
    for (int i = 0; i < 100; i++) {
        SPAWN(place, "'class': 'crate', 'frame': 'i:1'");
    }
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'class': 'crate', 'frame': 'i:1'"), "no room for a crate");
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'frame': 'i:1'"), "no spawn point for a probe");
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'frame': '2/interior'"), "a crate has no interior");
    ep_vec3 start = position_of(place, "101");
    run_to(place, 3);
    EXPECT_EQUAL(entity(place, "101").motion, EP_MOTION_RESTING);
    EXPECT_VECTOR(position_of(place, "101"), start, 0.005);
}

Test(interiors, a_hangar_door_does_not_close_on_a_floating_ship)
{
    test_world *place = in_orbit("carrier");
    put_aboard(place, "shuttle", vec(0, -3, 80), "");
    EXPECT_CONTAINS(refusal(place, "door.set", "'entity': '1', 'door': 'hangar', 'open': false"),
                    "entity 2 is in its way");
}

Test(interiors, what_was_carried_against_a_wall_stays_inside_when_its_carrier_goes)
{
    test_world *place = in_orbit("shuttle");
    put_aboard(place, "character", vec(0, -1.4, -8), "");
    put_aboard(place, "crate", vec(1, -1.9, -8), "");
    call(place, "character.pick_up", "'entity': '2', 'prop': '3'");
    WALK(place, "2", "'move': [0, 0, -1]");
    run_to(place, 3);
    call(place, "entity.remove", "'entity': '2'");
    run_to(place, 6);
    EXPECT_TEXT(frame_of(place, "3"), "i:1");
    EXPECT_NEAR(position_of(place, "3").y, -1.9, 0.01);
}

Test(interiors, a_character_spawned_half_in_the_floor_rises_onto_it)
{
    test_world *place = in_orbit("shuttle");
    put_aboard(place, "character", vec(0, -2.3, 5), "");
    run_to(place, 3);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_VECTOR(position_of(place, "2"), vec(0, -1.4, 5), 1e-6);
}

Test(interiors, a_ship_that_scrapes_the_deck_as_it_leaves_does_not_land_again)
{
    test_world *place = in_orbit("carrier");
    put_aboard(place, "shuttle", vec(0, -10, 0), ", 'name': 'tender', 'velocity': [0, -0.5, 0]");
    await_event(place, "landed", 5);
    call(place, "entity.control", "'entity': 'tender', 'thrust': [0, 0.05, 0], 'torque': [0.3, 0, 0]");
    run_for(place, 1);
    EXPECT_EQUAL(count_events(place, "lifted_off"), 1);
    EXPECT_EQUAL(count_events(place, "landed"), 1);
}

Test(interiors, an_access_list_does_not_show_a_cabin_that_is_parked_in_a_closed_hangar)
{
    test_world *place = in_orbit("carrier");
    put_aboard(place, "shuttle", vec(0, -10, 0), ", 'name': 'tender', 'velocity': [0, -0.5, 0], 'access': ['*']");
    SPAWN(place, "'name': 'crew', 'class': 'character', 'frame': 'tender/interior'");
    EXPECT(ep_world_shows_entity(place->world, "eve", entity(place, "crew").id));
    await_event(place, "landed", 5);
    EXPECT(!ep_world_shows_entity(place->world, "eve", entity(place, "tender").id) &&
           !ep_world_shows_entity(place->world, "eve", entity(place, "crew").id));
    call(place, "entity.set", "'entity': '1', 'access': ['eve']");
    EXPECT(ep_world_shows_entity(place->world, "eve", entity(place, "crew").id));
}

Test(interiors, a_crate_can_be_put_in_a_hangar_that_is_partly_below_a_slope)
{
    test_world *place = open_test_world("'seed': '5007'");
    SPAWN(place, "'class': 'carrier', 'surface': {'body': 'Moon'}");
    SPAWN(place, "'class': 'crate', 'frame': 'i:1', 'position': [1, -13.6, 77]");
    run_for(place, 1);
    EXPECT_TEXT(frame_of(place, "2"), "i:1");
    EXPECT_CONTAINS(refusal(place, "entity.spawn", "'class': 'crate', 'frame': 'i:1', 'position': [1, -15.6, 77]"),
                    "inside Moon");
}
