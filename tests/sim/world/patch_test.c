// Changing the definition of a living world.
#include <math.h>
#include <string.h>

#include "epicycle/checkpoint.h"
#include "sim/base/hash.h"
#include "sim/world/changes.h"
#include "tests/support/expect.h"
#include "tests/support/room_fixture.h"

#define CRATE_HALF 0.4
#define BARGE(more) "'class': {'name': 'barge', 'size': [4, 2, 6], 'torque': [1e4, 1e4, 1e4], " more "}"

Test(patches, a_retuned_class_changes_its_entities_from_that_tick_on)
{
    test_world *place = open_test_world(POINT_MASS);
    call(place, "class.set", BARGE("'mass': 1000, 'thrust': [0, 0, 1000]"));
    SPAWN(place, "'class': 'barge', 'frame': 'u:1,2,3'");
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 0, -1]");
    run_to(place, 2);
    call(place, "class.set", BARGE("'mass': 1000, 'thrust': [0, 0, 5000]"));
    run_every_way(place, 5);
    EXPECT_VECTOR(entity(place, "1").pose.velocity, vec(0, 0, -(2 * 1 + 3 * 5)), 1e-9);
    EXPECT_EQUAL(count_events(place, "patched"), 2);
}

Test(patches, a_smaller_tank_spills_and_a_lower_floor_is_fallen_to)
{
    test_world *place = open_room(64, "");
    const char *crate = put_aboard(place, "crate", vec(0, 0.5, 0), "");
    call(place, "class.set", BARGE("'mass': 10, 'propellant': 90, 'exhaust_velocity': 3000"));
    SPAWN(place, "'name': 'b', 'class': 'barge', 'frame': 'u:9,9,9'");
    run_to(place, 3);
    EXPECT_EQUAL(entity(place, crate).motion, EP_MOTION_RESTING);
    call(place, "class.set", BARGE("'mass': 10, 'propellant': 40, 'exhaust_velocity': 3000"));
    call(place, "class.set",
         "'class': {'name': 'hall', 'size': [60, 40, 60], 'interior': {'colliders': [{'position': [0, -3.5, 0], "
         "'size': [60, 1, 60]}]}}");
    run_every_way(place, 8);
    EXPECT_EQUAL(entity(place, "b").propellant, 40);
    EXPECT_NEAR(position_of(place, crate).y, -3 + CRATE_HALF, 0.01);
}

Test(patches, one_that_would_strand_something_is_refused_and_changes_nothing)
{
    test_world *place = open_traffic();
    SPAWN(place, "'name': 'ada', 'class': 'character', 'frame': 'shuttle/interior', 'position': [0, -1.4, -7]");
    EXPECT_CONTAINS(refusal(place, "class.set", "'class': {'name': 'shuttle'}"), "no interior");
    EXPECT_CONTAINS(refusal(place, "class.set", "'class': {'name': 'character', 'kind': 'prop'}"),
                    "entity 4 is of this class");
    call(place, "character.sit", "'entity': 'ada'");
    EXPECT_CONTAINS(
        refusal(place, "class.set", "'class': {'name': 'shuttle', 'interior': {'colliders': [{'size': [1, 1, 1]}]}}"),
        "a seat that would move");
    EXPECT_CONTAINS(refusal(place, "world.set", "'players': {'spawn': {'class': 'crat'}}"), "players.spawn.class");
    EXPECT_CONTAINS(refusal(place, "world.set", "'players': {'denied': ['wach']}"), "did you mean \"watch\"");
    EXPECT_CONTAINS(refusal(place, "pad.set", "'body': 'Jupiter', 'pad': {}"), "no ground");
    EXPECT_CONTAINS(refusal(place, "body.add",
                            "'parent': 's:HIP71683', 'body': {'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e11}}"),
                    "is generated");
    EXPECT_CONTAINS(
        refusal(place, "body.add",
                "'parent': 'Earth', 'body': {'name': 'ada', 'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e8}}"),
        "body.name: an entity");
    EXPECT_CONTAINS(
        refusal(place, "body.add",
                "'parent': 'Earth', 'body': {'name': 'Mars', 'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e8}}"),
        "name_taken: body.name");
    EXPECT_CONTAINS(
        refusal(place, "body.add", "'parent': 'Earth', 'body': {'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e10}}"),
        "body.orbit");
}

static double height_of(test_world *place, const char *name)
{
    return ep_length(pose_in(place, name, "Moon/fixed").position) - LUNA_RADIUS;
}

Test(patches, what_stands_on_a_new_pad_moves_with_the_ground_and_all_else_keeps_its_bits)
{
    test_world *place = open_traffic();
    SPAWN(place, "'name': 'lander', 'class': 'shuttle', 'surface': {'body': 'Moon', 'latitude_deg': 40}");
    SPAWN(place, "'name': 'crate', 'class': 'crate', 'surface': {'body': 'Moon', 'latitude_deg': 40.001}");
    SPAWN(place, "'name': 'near', 'class': 'crate', 'surface': {'body': 'Moon', 'latitude_deg': 40.03}");
    run_to(place, 5);
    ep_vec3 near = pose_in(place, "near", "Moon/fixed").position;
    uint64_t far[] = {ep_world_entity_hash(place->world, 2), ep_world_entity_hash(place->world, 3)};
    double height = round(height_of(place, "lander")) + 30;
    call(place, "pad.set", "'body': 'Moon', 'pad': {'name': 'Base', 'latitude_deg': 40, 'height': %g}", height);
    EXPECT(far[0] == ep_world_entity_hash(place->world, 2) && far[1] == ep_world_entity_hash(place->world, 3));
    run_every_way(place, 10);
    EXPECT_NEAR(height_of(place, "lander"), height + entity(place, "lander").class_def->gear->y, 0.01);
    EXPECT_NEAR(height_of(place, "crate"), height + CRATE_HALF, 0.01);
    EXPECT_VECTOR(pose_in(place, "near", "Moon/fixed").position, near, 0.01);
    call(place, "pad.set", "'body': 'Moon', 'pad': {'name': 'base', 'latitude_deg': 40, 'height': %g}", height - 9);
    EXPECT_NEAR(height_of(place, "crate"), height - 9 + CRATE_HALF, 0.01);
}

Test(patches, a_new_moon_takes_the_next_number_and_captures_what_is_there)
{
    test_world *place = open_test_world(
        TERRA ", 'commands': [{'at': 10, 'method': 'body.add', 'params': {'parent': 'Terra', 'body': "
              "{'name': 'Selene', 'gm': 1e12, 'radius': 1e6, 'orbit': {'periapsis': 1e8}}}},"
              "{'at': 20, 'method': 'entity.spawn', 'params': {'frame': 'Selene', 'orbit': {'altitude': 1e5}}}]");
    SPAWN(place, "'position': [1.03e8, 0, 0], 'velocity': [0, 0, -2500]");
    run_every_way(place, 30);
    EXPECT_TEXT(frame_of(place, "1"), "b:g:milky-way/s:LAB/b:1");
    EXPECT_TEXT(frame_of(place, "2"), "b:g:milky-way/s:LAB/b:1");
}

/// The figure holds the first generator to what it gave when saves began to rely on it. Other tests check its physics.
Test(patches, a_world_keeps_its_generator_and_the_first_never_changes)
{
    test_world *place = open_test_world("'generator': 1, 'seed': 'pinned'");
    cJSON *systems = call(place, "system.list", "'frame': 'Sun', 'position': [1e19, 0, 0], 'limit': 3");
    const char *all =
        text("%s%s%s",
             printed(json_at(call(place, "frame.get", "'frame': '%s'", text_at(systems, "systems.0.frame")),
                             "bodies.0.position")),
             printed(json_at(systems, "systems.2.position")),
             printed(json_at(call(place, "terrain.patch", "'body': 'Mars', 'spacing': 1e5, 'side': 9"), "heights")));
    EXPECT_TEXT(text("%016llx", (unsigned long long)ep_hash_text(all)), "398570f2107ebf08");
    EXPECT_EQUAL(number_at(call(open_test_world(" "), "world.definition", " "), "generator"), EP_GENERATOR_VERSION);
}
