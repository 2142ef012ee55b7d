// Pads on bodies that the seed gives, whose systems come and go.
#include "sim/universe/terrain.h"
#include "tests/support/fake_client.h"

#define PLANET "b:g:milky-way/s:HIP71683/b:0"
#define PAD(height) "{'name': 'Camp', 'latitude_deg': 10, 'height': " #height "}"
#define SET_PAD(height) "'body': '" PLANET "', 'pad': " PAD(height)

static double ground_at_camp(test_world *place)
{
    ep_vec3 up = ep_direction_at_deg(10, 0);
    ep_ground ground;
    EXPECT(ep_world_get_ground(place->world, PLANET, &up, &ground, 1, &(ep_error){0}));
    return ground.height;
}

static double height_of(test_world *place, const char *name)
{
    double radius = number_at(call(place, "frame.get", "'frame': '" PLANET "'"), "radius");
    return ep_length(pose_in(place, name, "bf:g:milky-way/s:HIP71683/b:0").position) - radius;
}

Test(generated_pads, one_outlasts_its_system_and_is_in_the_definition)
{
    test_world *place = open_test_world(" ");
    uint64_t systems = ep_world_stats(place->world).systems;
    call(place, "pad.set", SET_PAD(15000));
    call(place, "frame.get", "'frame': 'Earth'");
    EXPECT_EQUAL(ep_world_stats(place->world).systems, systems);
    EXPECT_EQUAL(ground_at_camp(place), 15000);
    EXPECT_EQUAL(ground_at_camp(restored(place)), 15000);
    const char *listed = printed(json_at(call(place, "world.definition", " "), "generated_bodies"));
    EXPECT_EQUAL(ground_at_camp(open_test_world("'generated_bodies': %s", listed)), 15000);
    call(place, "body.add", "'parent': 'Earth', 'body': {'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e8}}");
    EXPECT_EQUAL(ground_at_camp(place), 15000);
}

Test(generated_pads, what_stands_on_one_moves_with_it)
{
    test_world *place = open_test_world("'generated_bodies': [{'body': '" PLANET "', 'pads': [" PAD(15000) "]}]");
    SPAWN(place, "'name': 'crate', 'class': 'crate', 'surface': {'body': '" PLANET "', 'pad': 'Camp'}");
    run_to(place, 3);
    EXPECT_NEAR(height_of(place, "crate"), 15000.4, 0.01);
    call(place, "pad.set", SET_PAD(15020));
    run_every_way(place, 6);
    EXPECT_NEAR(height_of(place, "crate"), 15020.4, 0.01);
}

Test(generated_pads, a_rollback_leaves_no_trace)
{
    test_world *place = open_test_world(" ");
    double natural = ground_at_camp(place);
    const char *before = printed(call(place, "world.definition", " "));
    const char *commands = text("'commands': [{'method': 'pad.set', 'params': {%s}}, {'method': 'pad.set', 'params': "
                                "{%s}}, {'method': 'entity.remove', 'params': {'entity': '99'}}]",
                                SET_PAD(15000), SET_PAD(16000));
    EXPECT_CONTAINS(refusal(place, "batch", "%s", commands), "unknown_entity");
    EXPECT_EQUAL(ground_at_camp(place), natural);
    EXPECT_TEXT(printed(call(place, "world.definition", " ")), before);
}

Test(generated_pads, a_replica_follows_the_ground)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'name': 'crate', 'class': 'crate', 'surface': {'body': '" PLANET "', 'latitude_deg': 10}");
    fake_client *client = open_fake_client(open_fake_host(place), 0, EP_ROLE_ADMIN, "ada", "'entity': 'crate'");
    play_for(client, 2);
    EXPECT_TEXT(verdict_on(client->test, 0, "pad.set", SET_PAD(15000)), "ok");
    expect_converged(client, 1);
    double radius = number_at(call(place, "frame.get", "'frame': '" PLANET "'"), "radius");
    EXPECT_NEAR(ep_length(sighting_of(client, "crate", PLANET).pose.position) - radius, 15000.4, 0.05);
}

Test(generated_pads, a_definition_names_only_generated_ground_and_each_body_once)
{
    const ep_pad_def pad = {0};
    const char *const cases[][2] = {
        {"s:HIP71683", "has no ground"}, {PLANET "9", "no frame"}, {PLANET, "listed twice"}};
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        ep_generated_body_def bodies[] = {{PLANET, &pad, 1}, {cases[i][0], &pad, 1}};
        ep_error error;
        EXPECT(ep_world_create(&(ep_world_def){.generated_bodies = bodies, .generated_body_count = 2}, &error) == NULL);
        EXPECT_CONTAINS(error.message, cases[i][1]);
        EXPECT_TEXT(error.path, "generated_bodies[1].body");
    }
}
