// Moving parts as a client sees them, on a hull that has hundreds.
#include <string.h>

#include "sim/lookup/lookup.h"
#include "tests/support/fake_client.h"

enum {
    DOORS = 400,
    ABREAST = 20
};

/// Each door slides 2 m in 2 s, and turns a quarter as it goes.
static test_world *open_block(void)
{
    const char *doors = "";
    for (int i = 0; i < DOORS; i++) {
        int x = 5 * (i % ABREAST) - 50;
        int z = 5 * (i / ABREAST) - 50;
        doors = text("%s%s{'name': 'd%d', 'colliders': [{'size': [1, 2, 0.1]}], 'stops': [{'name': 'shut', 'position': "
                     "[%d, 1, %d]}, {'name': 'open', 'position': [%d, 1, %d], 'rotation_deg': [0, 90, 0]}]}",
                     doors, i > 0 ? ", " : "", i, x, z, x + 2, z);
    }
    test_world *place =
        open_test_world(POINT_MASS ", 'classes': [{'name': 'block', 'size': [120, 10, 120], 'interior': "
                                   "{'colliders': [{'position': [0, -0.5, 0], 'size': [120, 1, 120]}], "
                                   "'parts': [%s]}}]",
                        doors);
    SPAWN(place, "'name': 'block', 'class': 'block', 'frame': 'u:1,2,3'");
    return place;
}

static fake_client *watch_block(test_world *place)
{
    fake_client *client = open_fake_client(open_fake_host(place), 0, EP_ROLE_ADMIN, "ada", "'entity': 'block'");
    play_for(client, 2);
    return client;
}

static void send_door(fake_client *client, int door, const char *stop)
{
    const char *params = text("'entity': 'block', 'part': 'd%d', 'stop': '%s'", door, stop);
    EXPECT_TEXT(verdict_on(client->test, 0, "part.move", params), "ok");
}

static ep_pose shown(const fake_client *client, int door)
{
    ep_pose pose;
    EXPECT(ep_replica_part(client->replica, 1, text("d%d", door), &pose));
    return pose;
}

static void count_notice(fake_client *client, const cJSON *line)
{
    const char *method = ep_json_get_text(line, "method");
    if (method != NULL && strncmp(method, "replica.", strlen("replica.")) == 0) {
        EXPECT_TEXT(method, "replica.parts");
        cJSON_AddItemToArray(client->context, cJSON_Duplicate(json_at(line, "params.parts"), true));
    }
}

Test(replica_parts, a_move_costs_two_short_records_however_many_others_stand_open)
{
    fake_client *client = watch_block(open_block());
    for (int door = 1; door < DOORS; door++) {
        send_door(client, door, "open");
    }
    play_for(client, 4);
    client->overhear = count_notice;
    client->context = keep_json(cJSON_CreateArray());
    int since = (int)ep_world_tick(client->test->place->world);
    send_door(client, 0, "open");
    play_for(client, 5);
    EXPECT_TEXT(printed(client->context), text("[[[0,1,%d,128,0]],[[0,1]]]", since));
    EXPECT_VECTOR(shown(client, DOORS - 1).position, vec(47, 1, 45), 0);
}

Test(replica_parts, the_pose_is_that_of_the_time_shown_through_a_turn_back_and_an_arrival)
{
    fake_client *client = watch_block(open_block());
    double start = ep_world_time(client->test->place->world);
    double turn = INFINITY;
    send_door(client, 0, "open");
    for (int step = 0; step < 400; step++) {
        if (step == 150) {
            turn = ep_world_time(client->test->place->world);
            send_door(client, 0, "shut");
        }
        play_for(client, 0.01);
        double now = ep_replica_time(client->replica);
        double metres = ep_max(now < turn ? now - start : 2 * turn - start - now, 0);
        in_case("%g s after it set off", now - start);
        EXPECT_VECTOR(shown(client, 0).position, vec(-50 + metres, 1, -50), 1e-9);
        EXPECT_VECTOR(ep_rotation_vector(shown(client, 0).orientation), vec(0, metres * EP_PI / 4, 0), 1e-9);
    }
    EXPECT(!ep_replica_part(client->replica, 1, "hatch", &(ep_pose){0}));
    EXPECT(!ep_replica_part(client->replica, 2, "d0", &(ep_pose){0}));
}

Test(replica_parts, a_late_comer_and_a_replica_that_is_reset_learn_where_each_stands)
{
    test_world *place = open_block();
    SPAWN(place, "'class': 'crate', 'frame': 'block/interior', 'position': [-48.3, 0.4, -50]");
    call(place, "part.move", "'entity': 'block', 'part': 'd0', 'stop': 'open'");
    call(place, "part.move", "'entity': 'block', 'part': 'd7', 'stop': 'open'");
    run_to(place, 5);
    ep_part_state blocked = entity(place, "block").parts[0];
    EXPECT_EQUAL(blocked.phase, EP_PART_BLOCKED);
    fake_client *client = watch_block(place);
    for (int round = 0; round < 2; round++) {
        EXPECT_VECTOR(shown(client, 0).position, blocked.position, 0);
        EXPECT_VECTOR(shown(client, 7).position, vec(-13, 1, -50), 0);
        EXPECT_VECTOR(shown(client, 8).position, vec(-10, 1, -50), 0);
        request(client->test, 0, "body.add",
                "'parent': 'Terra', 'body': {'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e8}}");
        play_for(client, 2);
    }
}

Test(replica_parts, hundreds_that_stand_open_cost_no_work_and_a_few_bytes_of_the_save_each)
{
    test_world *place = open_block();
    size_t bare = ep_state_encode(&place->world->state, ep_entities_get(&place->world->state.entities, 1))->count;
    for (int door = 0; door < DOORS; door++) {
        call(place, "part.move", "'entity': 'block', 'part': 'd%d', 'stop': 'open'", door);
    }
    run_to(place, 3);
    EXPECT_EQUAL(count_events(place, "part_arrived"), DOORS);
    uint64_t looks = ep_world_stats(place->world).looks;
    run_to(place, 1000);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, looks);
    size_t size = ep_state_encode(&place->world->state, ep_entities_get(&place->world->state.entities, 1))->count;
    EXPECT_BETWEEN(size - bare, DOORS, 5 * DOORS);
    EXPECT(ep_world_hash(restored(place)->world) == ep_world_hash(place->world));
}
