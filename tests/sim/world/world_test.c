#include <string.h>

#include "tests/support/random.h"
#include "tests/support/test_world.h"

#define SHIP "'frame': 'Earth', 'orbit': {'altitude': 4e5}"

Test(world, a_restored_world_goes_on_to_the_same_history_from_any_moment)
{
    test_world *whole = open_traffic();
    call(whole, "entity.control",
         "'entity': 'shuttle', 'assist': true, 'thrust': [0, 0.3, -0.2], 'torque': [0, 0.1, 0]");
    call(whole, "maneuver.add",
         "'entity': 'courier', 'trigger': {'time': 40}, 'delta_v': {'normal': 99}, 'finite': true");
    SPAWN(whole, SHIP ", 'name': 'é', 'owner': 'ada', 'data': {'cargo': [1, 2.5]}, 'angular_velocity': [0, 0, 1]");
    call(whole, "entity.control", "'entity': 'é', 'hold': 'target', 'target': 'Moon'");
    test_world *broken = restored(whole);
    for (int i = 0; i < 50; i++) {
        run_for(broken, 1.3);
        broken = restored(broken);
    }
    run_ticks(whole, ep_world_tick(broken->world));
    expect_same_history(broken, whole);
    EXPECT_TEXT(printed(call(broken, "entity.list", " ")), printed(call(whole, "entity.list", " ")));
    EXPECT_EQUAL(count_events(broken, "burn"), 2);
}

Test(world, every_part_of_the_state_shows_in_the_hash)
{
    static const char *const EXTRAS[] = {"'name': 'a'",
                                         "'name': 'b'",
                                         "'owner': 'a'",
                                         "'data': 'a'",
                                         "'class': 'shuttle'",
                                         "'class': 'shuttle', 'propellant': 1",
                                         "'rotation_deg': [0, 1e-9, 0]",
                                         "'angular_velocity': [1e-300, 0, 0]"};
    static const char *const CONTROLS[] = {"'assist': false",     "'assist': true",   "'thrust': [1, 0, 0]",
                                           "'torque': [1, 0, 0]", "'hold': 'normal'", "'target': 'Luna'"};
    uint64_t hashes[EP_COUNT(EXTRAS) * EP_COUNT(CONTROLS)];
    for (size_t i = 0; i < EP_COUNT(hashes); i++) {
        test_world *place = open_test_world(TERRA);
        SPAWN(place, "'orbit': {'altitude': 4e5}, %s", EXTRAS[i / EP_COUNT(CONTROLS)]);
        call(place, "entity.control", "'entity': '1', %s", CONTROLS[i % EP_COUNT(CONTROLS)]);
        hashes[i] = ep_world_hash(place->world);
        for (size_t earlier = 0; earlier < i; earlier++) {
            EXPECT(hashes[earlier] != hashes[i]);
        }
    }
}

static bool read_once(void *context, ep_row *row)
{
    ep_row *next = context;
    *row = *next;
    next->id = 0;
    return row->id != 0;
}

Test(world, a_checkpoint_with_any_one_bit_flipped_is_refused)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'name': 'a', 'orbit': {'periapsis': 7e6}");
    call(place, "maneuver.add", "'entity': 'a', 'trigger': 'apoapsis', 'delta_v': [1, 2, 3]");
    ep_commit commit = {0};
    ep_checkpoint checkpoint = ep_world_save(place->world, ep_commit_add_row, &commit);
    uint8_t *bytes = (uint8_t *)commit.rows.items[0].state;
    for (size_t bit = 0; bit < 8 * commit.rows.items[0].size; bit++) {
        ep_error error;
        ep_row row = commit.rows.items[0];
        in_case("bit %zu", bit);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        EXPECT(ep_world_restore(ep_world_definition(place->world), &checkpoint, read_once, &row, &error) == NULL);
        EXPECT_EQUAL(error.reason, EP_BAD_SAVE);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    ep_commit_clear(&commit);
}

static size_t count_changes(test_world *place)
{
    ep_commit commit = {0};
    ep_world_save_changes(place->world, ep_commit_add_row, &commit);
    size_t count = commit.rows.count;
    ep_commit_clear(&commit);
    return count;
}

Test(world, a_checkpoint_holds_only_the_entities_that_changed)
{
    test_world *place = open_bundled("sol");
    for (int i = 0; i < 50; i++) {
        SPAWN(place, SHIP);
    }
    EXPECT_EQUAL(count_changes(place), 50);
    step_to(place, 10);
    EXPECT_EQUAL(count_changes(place), 0);
    call(place, "entity.control", "'entity': '7', 'thrust': [0, 0, -1]");
    call(place, "entity.remove", "'entity': '9'");
    run_for(place, 1);
    EXPECT_EQUAL(count_changes(place), 2);
}

Test(world, timed_commands_apply_at_the_next_boundary_and_a_failed_one_is_an_event)
{
    test_world *place = open_test_world(
        "'tick_hz': 10, 'commands': [{'at': 2.01, 'method': 'entity.remove', 'params': {'entity': 'b'}},"
        "{'at': 0.3, 'method': 'entity.spawn', 'params': {'name': 'a', " SHIP "}},"
        "{'at': 2.1, 'method': 'entity.remove', 'params': {'entity': 'a'}}]");
    run_ticks(place, 2);
    EXPECT_EQUAL(ep_world_stats(place->world).entities, 0);
    run_ticks(place, 1);
    place = restored(place);
    EXPECT_EQUAL(ep_world_stats(place->world).entities, 1);
    run_to(place, 5);
    EXPECT_EQUAL(count_at(place->events, ""), 2);
    EXPECT_TEXT(text_at(place->events, "0.event"), "command_failed");
    EXPECT_TEXT(text_at(place->events, "0.reason"), "unknown_entity");
    EXPECT_EQUAL(number_at(place->events, "1.tick"), 21);
}

Test(world, a_spawn_in_any_frame_moves_to_where_it_belongs_and_stays_the_same)
{
    test_world *place = open_bundled("sol");
    run_to(place, 1000);
    ep_vec3 near_moon = ep_add(vector_at(call(place, "frame.get", "'frame': 'Moon'"), "position"), vec(3e6, 0, 0));
    SPAWN(place, "'frame': 'Earth', 'position': %s, 'velocity': [1, 2, 3]", vector_text(near_moon));
    EXPECT_TEXT(frame_of(place, "1"), MOON_FRAME);
    EXPECT_VECTOR(pose_in(place, "1", "Earth").position, near_moon, 1e-6);
    EXPECT_VECTOR(pose_in(place, "1", "Earth").velocity, vec(1, 2, 3), 1e-11);
    SPAWN(place, "'frame': 'Earth/fixed', 'position': [42164170, 0, 0]");
    EXPECT_TEXT(frame_of(place, "2"), EARTH_FRAME);
    EXPECT_NEAR(entity(place, "2").orbit.eccentricity, 0, 1e-6);
}

Test(world, a_bad_spawn_names_its_cause_and_changes_nothing)
{
    static const char *const CASES[][2] = {
        {SHIP ", 'name': 'a'", "name_taken"},
        {SHIP ", 'name': 'moon'", "is the name of a body"},
        {SHIP ", 'name': '12'", "all digits"},
        {SHIP ", 'name': 'a/b'", "must not contain / or :"},
        {SHIP ", 'class': 'shutle'", "did you mean \"shuttle\"?"},
        {SHIP ", 'velocty': [0, 0, 0]", "did you mean \"velocity\"?"},
        {SHIP ", 'position': [1, 2]", "position"},
        {SHIP ", 'orientation': {'w': 0, 'x': 0, 'y': 0, 'z': 0}", "orientation"},
        {"'frame': 'Earth'", "that is inside Earth"},
        {"'frame': 'Earth', 'position': [7e6, 0, 0], 'velocity': [4e8, 0, 0]", "velocity"},
        {"'frame': 'Earth/fixed', 'orbit': {'altitude': 4e5}", "an orbit needs the inertial frame"},
        {"'orbit': {'periapsis': 1e11, 'eccentricity': 2, 'true_anomaly_deg': 150}", "asymptote"},
        {"'surface': {'body': 'Earth', 'pad': 'Capee'}", "did you mean \"Cape\"?"},
        {"'surface': {'body': 'Sun'}", "Sun is a star, and has no ground"},
    };
    test_world *place = open_bundled("sol");
    SPAWN(place, SHIP ", 'name': 'a'");
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_CONTAINS(refusal(place, "entity.spawn", "%s", CASES[i][0]), CASES[i][1]);
    }
    call(place, "entity.remove", "'entity': 'a'");
    EXPECT_TEXT(text_at(SPAWN(place, SHIP ", 'name': 'a'"), "id"), "2");
}

Test(world, a_list_filters_and_pages)
{
    test_world *place = open_traffic();
    SPAWN(place, "'frame': 'Mars', 'orbit': {'altitude': 4e5}, 'owner': 'ada'");
    EXPECT_EQUAL(count_at(call(place, "entity.list", "'frame': 'Earth'"), "entities"), 3);
    EXPECT_TEXT(text_at(call(place, "entity.list", "'class': 'shuttle'"), "entities.0.name"), "shuttle");
    EXPECT_TEXT(text_at(call(place, "entity.list", "'owner': 'ada'"), "entities.0.id"), "4");
    EXPECT_TEXT(text_at(call(place, "entity.list", "'limit': 3"), "next"), "3");
    cJSON *last = call(place, "entity.list", "'limit': 3, 'after': '3'");
    EXPECT(count_at(last, "entities") == 1 && cJSON_IsNull(json_at(last, "next")));
}

Test(world, advancing_stops_at_its_budget_and_skips_no_tick)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, SHIP);
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 0, -1]");
    EXPECT(!ep_world_advance(place->world, 1000000, 100));
    EXPECT_BETWEEN(ep_world_tick(place->world), 1, 100);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, ep_world_tick(place->world));
}

Test(world, setting_an_entity_changes_only_what_is_given_and_extra_mass_weighs_on_its_engine)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'name': 'a', 'owner': 'ada', 'data': [1], 'access': ['bo'], 'frame': 'u:1,2,3'");
    SPAWN(place, "'name': 'b', 'frame': 'u:1,2,4'");
    EXPECT_CONTAINS(refusal(place, "entity.set", "'entity': 'a', 'name': 'b', 'owner': 'cy'"), "name_taken");
    call(place, "entity.set",
         "'entity': 'a', 'name': 'c', 'owner': '', 'access': [], 'extra_mass': 3000, 'server_data': true");
    call(place, "entity.control", "'entity': 'c', 'thrust': [1, 0, 0]");
    run_to(place, 2);
    cJSON *record = parsed(printed(call(restored(place), "entity.get", "'entity': 'c'")));
    EXPECT_VECTOR(vector_at(record, "velocity"), vec(2 * 20000 / 4000.0, 0, 0), 1e-12);
    EXPECT(json_at(record, "owner") == NULL && json_at(record, "access") == NULL &&
           cJSON_IsTrue(json_at(record, "server_data")));
    EXPECT_EQUAL(number_at(record, "data.0"), 1);
    EXPECT_CONTAINS(refusal(place, "entity.get", "'entity': 'a'"), "unknown_entity");
}

Test(world, a_teleport_takes_along_what_is_aboard_and_never_puts_a_hull_inside_itself)
{
    test_world *place = open_bundled("demo");
    run_to(place, 1);
    const char *passenger = printed(call(place, "entity.get", "'entity': 'passenger'"));
    call(place, "entity.teleport", "'entity': 'tender', 'surface': {'body': 'Moon', 'pad': 'Tranquility'}");
    call(place, "entity.teleport", "'entity': 'shuttle', 'frame': 'carrier/interior'");
    run_every_way(place, 3);
    EXPECT_EQUAL(entity(place, "tender").motion, EP_MOTION_LANDED);
    EXPECT_TEXT(printed(call(place, "entity.get", "'entity': 'passenger'")), passenger);
    EXPECT(ep_length(pose_in(place, "cargo", "carrier/interior").position) < 80);

    place =
        open_test_world("'classes': [{'name': 'bag', 'interior': {'volume': [{'size': [50, 50, 50]}], 'colliders': "
                        "[{'size': [50, 1, 50]}], 'spawn_points': [{'position': [0, 0.5, 0], 'for_hulls': true}]}}]");
    SPAWN(place, "'class': 'bag', 'position': [1e11, 0, 0]");
    EXPECT_CONTAINS(refusal(place, "entity.teleport", "'entity': '1', 'frame': 'i:1'"), "cannot be inside itself");
}

Test(world, an_orbit_has_its_phase_at_its_epoch)
{
    const char *elements = "'periapsis': 7e6, 'inclination_deg': 40, 'mean_anomaly_deg': 25, 'eccentricity'";
    for (int i = 0; i < 2; i++) {
        double eccentricity = i == 0 ? 0.2 : 1.5;
        test_world *place = open_test_world(POINT_MASS);
        run_to(place, 100);
        SPAWN(place, "'orbit': {%s: %g}", elements, eccentricity);
        SPAWN(place, "'orbit': {%s: %g, 'epoch': 20000}", elements, eccentricity);
        ep_vec3 start = entity(place, "1").pose.position;
        run_to(place, 20000);
        EXPECT_VECTOR(entity(place, "2").pose.position, start, 1e-4);
        SPAWN(place, "'orbit': {%s: %g, 'epoch': 100}", elements, eccentricity);
        EXPECT_VECTOR(entity(place, "3").pose.position, entity(place, "1").pose.position, 1e-4);
        EXPECT_VECTOR(entity(place, "3").pose.velocity, entity(place, "1").pose.velocity, 1e-7);
    }
    test_world *place = open_test_world(
        TERRA_WITH("'orbit': {'semi_major_axis': 3.844e8, 'period': 2.4e6, 'true_anomaly_deg': 30, 'epoch': -4e5}"));
    EXPECT_VECTOR(vector_at(call(restored(place), "frame.get", "'frame': 'Luna'"), "position"), vec(0, 0, -3.844e8),
                  1e-3);
}
