// Binary watches, from the core to a real replica.
#include <math.h>
#include <string.h>

#include "server/replication/client_state.h"
#include "tests/support/expect.h"
#include "tests/support/fake_client.h"
#include "tests/support/random.h"
#include "tests/support/room_fixture.h"

enum {
    ADMIN,
    PLAYER
};

static fake_client *watching(test_world *place, ep_role role, const char *watch)
{
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    return open_fake_client(test, PLAYER, role, "ada", watch);
}

static void order(const fake_client *client, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(client->test, ADMIN, method, members), "ok");
}

static ep_recipient *recipient_of(const fake_client *client)
{
    return &client->test->core->context.sessions.items[client->connection]->client_state->recipient;
}

static ep_ghost known_to(const fake_client *client, ep_id id)
{
    return ep_ghost_find(recipient_of(client), &client->test->core->replicator.histories, id);
}

static uint64_t handle_of(const fake_client *client, ep_id id)
{
    return ep_replica_find_entity(client->replica, id)->handle;
}

/// That of the last record of the entity which the client has.
static int64_t newest_tick(const fake_client *client, ep_id id)
{
    const ep_replica_entity *held = ep_replica_find_entity(client->replica, id);
    return held->samples[held->sample_count - 1].tick;
}

/// Ships that thrust and turn, with a crate in each, and people who walk among them.
static test_world *busy_port(int count)
{
    test_world *place = open_test_world(" ");
    for (int i = 0; i < count; i++) {
        SPAWN(place, "'name': 's%d', 'class': 'shuttle', 'surface': {'body': 'Moon', 'latitude_deg': %g}", i,
              0.004 * i);
        SPAWN(place, "'class': 'crate', 'frame': 's%d/interior', 'position': [1, -1, 0]", i);
        SPAWN(place,
              "'name': 'w%d', 'class': 'character', 'owner': 'ada', 'surface': {'body': 'Moon', 'latitude_deg': %g, "
              "'longitude_deg': 0.002}",
              i, 0.0002 * i);
    }
    return place;
}

static void stir(fake_client *client, ep_random *random, int count, int seconds)
{
    static ep_id ids[1000];
    ep_sighting seen;
    for (int turn = 0; turn < 10 * seconds; turn++) {
        int i = (int)between(random, 0, count);
        order(client, "entity.control",
              text("'entity': 's%d', 'thrust': [0, 0.5, 0], 'torque': [0, %g, 0]", i, between(random, -1, 1)));
        order(client, "character.control",
              text("'entity': 'w%d', 'move': [0, 0, -1], 'yaw_deg': %g", i, between(random, -180, 180)));
        play_for(client, 0.1);
        for (size_t left = ep_replica_entities(client->replica, ids, EP_COUNT(ids)); left > 0; left--) {
            EXPECT(ep_replica_get(client->replica, ids[left - 1], "s:SOL", &seen));
        }
    }
}

Test(binary_watch, a_replica_converges_through_a_storm_and_can_always_place_what_it_has)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        fake_client *client = watching(busy_port(8), EP_ROLE_ADMIN, "'entity': 'w0'");
        client->sky = STORM;
        client->random.seed = seed;
        stir(client, &(ep_random){seed}, 8, 4);
        order(client, "entity.remove", "'entity': '5'");
        order(client, "entity.teleport", "'entity': '8', 'frame': 'Mars', 'orbit': {'altitude': 4e5}");
        stir(client, &(ep_random){seed + 9}, 8, 2);
        expect_converged(client, 6);
        EXPECT(client->packets_by_udp > 80);
        EXPECT_CONTAINS(printed(client->notices), "{\"id\":\"5\",\"gone\":true}");
        EXPECT_CONTAINS(printed(client->notices), "{\"id\":\"8\",\"gone\":false}");
    }
}

/// At the rim's 31 m/s, to be one tick out would be a jump of half a metre.
Test(binary_watch, leaving_a_spinning_airlock_in_a_storm_shows_no_jump)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        test_world *place = open_test_world(" ");
        SPAWN(place, "'class': 'ring', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
        SPAWN(place, "'class': 'character', 'frame': 'i:1'");
        call(place, "door.set", "'entity': '1', 'door': 'airlock', 'open': true");
        fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1'");
        client->sky = STORM;
        client->random.seed = seed;
        play_for(client, 4);
        order(client, "character.control", "'entity': '2', 'move': [0, 0, -1]");
        ep_vec3 last = sighting_of(client, "2", "i:1").pose.position;
        for (int step = 0; step < 1000 && ep_length(last) < 101; step++) {
            play_for(client, 0.005);
            ep_pose pose = sighting_of(client, "2", "i:1").pose;
            EXPECT_VECTOR(pose.position, ep_add_scaled(last, pose.velocity, 0.005), 0.03);
            last = pose.position;
        }
        EXPECT_TEXT(sighting_of(client, "2", NULL).frame, EARTH_FRAME);
    }
}

Test(binary_watch, a_coasting_ship_and_its_bolted_crate_cost_nothing)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}, 'angular_velocity': [0, 0.1, 0]");
    SPAWN(place, "'class': 'crate', 'frame': 'i:1', 'position': [1, -1.9, 0]");
    call(place, "prop.bolt", "'entity': '2', 'bolted': true");
    fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1'");
    play_for(client, 1);
    int64_t told_at = newest_tick(client, 1);
    client->packets = client->packet_bytes = 0;
    play_for(client, 10);
    EXPECT_BETWEEN(client->packets, 199, 201);
    // A head alone is 16 or 17 bytes here, and the shortest entry 3.
    EXPECT_BETWEEN(client->packet_bytes, 16 * (double)client->packets, 17 * (double)client->packets);
    EXPECT_EQUAL(newest_tick(client, 1), told_at);
    expect_converged(client, 0.2);
}

Test(binary_watch, a_nudge_too_small_to_see_at_once_is_not_left_to_grow)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1'");
    play_for(client, 1);
    order(client, "entity.push", "'entity': '1', 'impulse': [30, 0, 0]");
    play_for(client, 10);
    expect_converged(client, 0.2);
}

Test(binary_watch, one_of_the_nearest_that_moves_is_in_every_snapshot_even_when_its_copy_is_right)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'carrier', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'class': 'character', 'frame': 'i:1'");
    fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1'");
    order(client, "character.control", "'entity': '2', 'move': [0, 0, -0.1]");
    play_for(client, 2);
    client->packets = client->packet_bytes = 0;
    for (int snapshot = 0; snapshot < 40; snapshot++) {
        play_for(client, 0.05);
        EXPECT_EQUAL(newest_tick(client, 2), client->replica->head.tick);
    }
    EXPECT_BETWEEN(client->packet_bytes, 19 * (double)client->packets, 23 * (double)client->packets);
}

Test(binary_watch, a_replica_stays_right_across_every_kind_of_patch_and_restarts_only_if_it_holds_what_changed)
{
    static const struct {
        const char *patch;
        bool restarts;
    } CASES[] = {
        {"'method': 'world.set', 'params': {'players': {'guests': true}}", false},
        {"'method': 'class.set', 'params': {'class': {'name': 'buoy'}}", false},
        {"'method': 'class.set', 'params': {'class': {'name': 'crate', 'kind': 'prop'}}", false},
        {"'method': 'class.set', 'params': {'class': {'name': 'shuttle', 'mass': 9}}", true},
        {"'method': 'pad.set', 'params': {'body': 'Mars', 'pad': {'name': 'north', 'latitude_deg': 60}}", false},
        {"'method': 'pad.set', 'params': {'body': 'Earth', 'pad': {'name': 'north', 'latitude_deg': 60}}", true},
        {"'method': 'body.add', 'params': {'parent': 'Mars', 'body': {'gm': 1e3, 'radius': 100, 'orbit': {'altitude': "
         "4e7}}}",
         true},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        test_world *place = open_test_world(" ");
        SPAWN(place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
        fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1'");
        in_case("%s", CASES[i].patch);
        play_for(client, 1);
        uint64_t handle = handle_of(client, 1);
        const char *both =
            text("'commands': [{'method': 'entity.push', 'params': {'entity': '1', 'impulse': [3e4, 0, 0]}}, {%s}",
                 CASES[i].patch);
        order(client, "batch", text("%s]", both));
        EXPECT_TEXT(verdict_on(client->test, ADMIN, "batch", text("%s, {'method': 'none', 'params': {}}]", both)),
                    "unknown_method");
        order(client, "entity.spawn", "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 5e5}");
        play_for(client, 1);
        expect_converged(client, 0.2);
        EXPECT_EQUAL(handle_of(client, 1) != handle, CASES[i].restarts);
    }
}

Test(binary_watch, what_rests_is_sent_once_however_many_others_come_to_see_it)
{
    fake_client *client = watching(busy_port(1), EP_ROLE_ADMIN, "'entity': 'w0'");
    play_for(client, 3);
    int64_t told_at = newest_tick(client, 1);
    for (size_t i = 0; i < 12; i++) {
        open_fake_client(client->test, PLAYER + 1 + i, EP_ROLE_ADMIN, "bo", "'entity': 'w0'");
        play_for(client, 0.1);
    }
    order(client, "warp.set", "'rate': 1000");
    play_for(client, 2);
    EXPECT_EQUAL(newest_tick(client, 1), told_at);
}

Test(binary_watch, a_client_that_stops_reporting_does_not_make_the_server_keep_more_states)
{
    fake_client *client = watching(busy_port(2), EP_ROLE_ADMIN, "'entity': 'w0'");
    order(client, "character.control", "'entity': 'w1', 'move': [0, 0, -1]");
    play_for(client, 1);
    EXPECT(ep_has_arrived(recipient_of(client), known_to(client, 6)));
    for (int step = 0; step < 6000; step++) {
        pass_time(client->test, 0.005);
        client->test->core->context.sessions.items[PLAYER]->unsent_bytes = 0;
    }
    EXPECT(known_to(client, 6).history->changed_at > 500);
    EXPECT_BETWEEN(known_to(client, 6).history->capacity, 4, 32);
}

Test(binary_watch, the_stream_gets_the_whole_budget_when_datagrams_are_given_up)
{
    fake_client *client = watching(busy_port(1), EP_ROLE_ADMIN, "'entity': 'w0'");
    const ep_link_state *link = &recipient_of(client)->link;
    play_for(client, 1);
    client->sky.largest = 1;
    for (int step = 0; step < 100 && link->stream_until == 0; step++) {
        play_for(client, 0.05);
    }
    play_for(client, 0.2);
    EXPECT(link->stream_until > client->test->now);
    EXPECT_NEAR(link->backoff, 0, 0);
}

static void steer(fake_client *client, double yaw_deg)
{
    ep_replica_input(client->replica, &(ep_input){3, true, {0, 0, -1}, .turns = true, .yaw_deg = yaw_deg});
}

Test(binary_watch, inputs_get_through_a_storm_once_each_while_every_counter_wraps)
{
    fake_client *client = watching(busy_port(2), EP_ROLE_PLAYER, "'entity': 'w0'");
    ep_client_state *client_state = client->test->core->context.sessions.items[PLAYER]->client_state;
    client_state->recipient.link.sent = UINT32_MAX - 30;
    client_state->input = client->replica->last_input = client->replica->head.input = UINT16_MAX - 10;
    client->channel.sent = UINT32_MAX - 20;
    client->sky = STORM;
    size_t commands = client->test->stored_commands;
    for (int i = 1; i <= 32; i++) {
        steer(client, 45.0 * i / 16);
        play_for(client, 0.1);
    }
    expect_converged(client, 3);
    order(client, "entity.set", "'entity': 'w1'");
    EXPECT_EQUAL(client->test->stored_commands - commands, 32 + 1);
    EXPECT_NEAR(entity(client->test->place, "w0").character.yaw_deg, 90, 1e-9);
    EXPECT(client_state->recipient.link.sent < 1000 && client->replica->head.input == 21);
}

Test(binary_watch, an_input_has_only_its_senders_authority)
{
    fake_client *client = watching(busy_port(1), EP_ROLE_SPECTATOR, "'entity': 'w0'");
    steer(client, 90);
    play_for(client, 0.2);
    EXPECT_CONTAINS(printed(client->notices), "\"input_failed\",\"params\":{\"reason\":\"forbidden\"");
    EXPECT_VECTOR(entity(client->test->place, "w0").character.move, EP_ZERO, 0);
}

static test_world *swarm(int count, bool thrusts)
{
    test_world *place = open_test_world(POINT_MASS);
    for (int i = 0; i < count; i++) {
        SPAWN(place, "'position': [%d, 0, 0], 'velocity': [0, 0, -6000]",
              10000000 + (thrusts ? 20 : 6000) * (i * 7919 % count));
        if (thrusts) {
            call(place, "entity.control", "'entity': '%d', 'thrust': [0, 1, 0]", i + 1);
        }
    }
    return place;
}

Test(binary_watch, far_coasts_sleep_and_are_woken_by_a_push_however_many_get_one)
{
    enum {
        SHIPS = 200
    };
    for (int pushed = 1; pushed <= 100; pushed *= 10) {
        in_case("%d pushed", pushed);
        fake_client *client = watching(swarm(SHIPS, false), EP_ROLE_ADMIN, "'entity': '1'");
        play_for(client, 5);
        const ep_recipient *recipient = recipient_of(client);
        size_t sleeping = 0;
        for (size_t i = 0; i < recipient->subscriptions.count; i++) {
            sleeping += (int16_t)(recipient->subscriptions.dues[i] - recipient->lap.beat) > 2 * EP_LONGEST_PERIOD;
        }
        EXPECT_BETWEEN(sleeping, SHIPS - EP_NEAREST, SHIPS);

        int64_t pushed_at = ep_world_tick(client->test->place->world);
        const char *commands = "";
        for (int id = SHIPS; id > SHIPS - pushed; id--) {
            commands = text("%s%s{'method': 'entity.push', 'params': {'entity': '%d', 'impulse': [1e3, 0, 0]}}",
                            commands, id < SHIPS ? "," : "", id);
        }
        order(client, "batch", text("'commands': [%s]", commands));
        play_for(client, pushed <= EP_REMEMBERED_STIRS ? 0.1 : 0.1 + EP_LONGEST_PERIOD / 20.0);
        for (ep_id id = 1; id <= SHIPS; id++) {
            EXPECT((newest_tick(client, id) >= pushed_at) == (id > (ep_id)(SHIPS - pushed)));
        }
    }
}

/// Its records as the watched hull were exact, so none of them can be a baseline.
Test(binary_watch, a_hull_that_is_no_longer_watched_goes_on_being_right)
{
    fake_client *client = watching(swarm(3, true), EP_ROLE_ADMIN, "'entity': '1'");
    play_for(client, 1);
    request(client->test, PLAYER, "watch", "'entity': '2', 'encoding': 'binary'");
    play_for(client, 1);
    expect_converged(client, 0.3);
}

Test(binary_watch, large_datagrams_give_way_to_small_ones_and_all_to_the_stream)
{
    fake_client *client = watching(swarm(100, true), EP_ROLE_ADMIN, "'entity': '1'");
    play_for(client, 2);
    client->sky.largest = 700;
    play_for(client, 6);
    client->packets = client->packets_by_udp = 0;
    expect_converged(client, 3);
    EXPECT(client->packets > 50 && client->packets_by_udp == client->packets);

    client->sky.largest = 1;
    order(client, "warp.set", "'rate': 1");
    play_for(client, 5);
    client->packets = client->packets_by_udp = 0;
    expect_converged(client, 5);
    EXPECT(client->packets > 50 && client->packets_by_udp == 0);
}

Test(binary_watch, a_changed_source_port_is_followed_once_it_is_proven)
{
    fake_client *client = watching(swarm(3, true), EP_ROLE_ADMIN, "'entity': '1'");
    play_for(client, 1);
    client->address.bytes[1]++;
    client->packets_by_udp = 0;
    play_for(client, 2);
    EXPECT_BETWEEN(client->packets_by_udp, 29, 41);
}

Test(binary_watch, nothing_starves_within_the_budget_and_loss_cuts_it)
{
    fake_client *client = watching(swarm(300, true), EP_ROLE_ADMIN, "'entity': '1', 'budget': 64000");
    play_for(client, 12);
    client->bytes_sent = 0;
    play_for(client, 4);
    EXPECT_BETWEEN((double)client->bytes_sent * 8 / 4, 58000, 64000 * 1.03);
    EXPECT(ep_near_count(recipient_of(client)) > 10 && client->replica->entities.count > 100);
    EP_EACH (held, &client->replica->entities) {
        ep_id id = (*held)->id;
        ep_ghost ghost = known_to(client, id);
        bool is_near = (ep_subscription_of(recipient_of(client), ghost)->near & ghost.member) != 0;
        EXPECT_BETWEEN((double)(client->replica->head.tick - newest_tick(client, id)) / 64, 0, is_near ? 0.5 : 4);
    }

    client->sky.loss = 0.4;
    play_for(client, 6);
    client->bytes_sent = 0;
    play_for(client, 4);
    EXPECT_BETWEEN((double)client->bytes_sent * 8 / 4, 10000, 32000);
}

Test(binary_watch, ten_thousand_entities_stream_in_nearest_first)
{
    static ep_id ids[10000];
    test_world *place = swarm(10000, false);
    fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1', 'budget': 8e6");
    play_for(client, 1);
    EXPECT_BETWEEN(ep_replica_entities(client->replica, NULL, 0), 1000, 7000);
    play_for(client, 3);
    EXPECT_EQUAL(ep_replica_entities(client->replica, ids, 10000), 10000);
    for (int i = 0; i < 10000; i++) {
        EXPECT_EQUAL((ids[i] - 1) * 7919 % 10000, i);
    }
}

Test(binary_watch, packets_that_a_report_does_not_reach_back_to_are_no_loss)
{
    fake_client *client = watching(swarm(3, true), EP_ROLE_ADMIN, "'entity': '1'");
    play_for(client, 1);
    // The game hangs, and then takes 36 packets before it reports.
    pass_time(client->test, 1.8);
    play_for(client, 0.2);
    EXPECT_EQUAL(client->test->core->context.metrics.packets_lost, 0);
    expect_converged(client, 1);
}

Test(binary_watch, a_map_has_every_body_and_what_orbits_it)
{
    test_world *place = open_traffic();
    SPAWN(place, "'name': 'mine', 'owner': 'ada', 'frame': 'Mars', 'orbit': {'altitude': 4e5}");
    fake_client *client = watching(place, EP_ROLE_PLAYER, "'entity': 'mine', 'map': true");
    play_for(client, 2);
    order(client, "warp.set", "'rate': 1e5");
    play_for(client, 1);
    expect_converged(client, 3);
    for (int planet = 0; planet < 8; planet++) {
        const char *frame = text("b:g:milky-way/s:SOL/b:%d", planet);
        EXPECT_VECTOR(sighting_of(client, "station", frame).pose.position, pose_in(place, "station", frame).position,
                      0.1);
    }
}

Test(binary_watch, a_matrix_is_precise_near_its_camera_however_far_that_is)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'shuttle', 'position': [4e12, 0, 0], 'rotation_deg': [0, 90, 0]");
    SPAWN(place, "'class': 'crate', 'frame': 'i:1', 'position': [1, -1.9, 0]");
    fake_client *client = watching(place, EP_ROLE_ADMIN, "'entity': '1'");
    expect_converged(client, 1);
    ep_sighting crate = sighting_of(client, "2", NULL);
    ep_sighting camera = {"s:SOL", .pose = {sighting_of(client, "1", NULL).pose.position, .orientation = EP_IDENTITY}};
    float matrix[16];
    EXPECT(ep_replica_matrix(client->replica, &crate, &camera, matrix));
    EXPECT_VECTOR(vec(matrix[12], matrix[13], matrix[14]), vec(0, crate.pose.position.y, -1), 0.002);
    EXPECT_VECTOR(vec(matrix[8], matrix[9], matrix[10]), vec(1, 0, 0), 0.001);
}

static fake_client *predicting(test_world *place, const char *name)
{
    fake_client *client = watching(place, EP_ROLE_PLAYER, text("'entity': '%s', 'predict': true", name));
    client->sky.delay = 0.1;

    play_for(client, 3);
    return client;
}

static ep_vec3 predicted(const fake_client *client, const char *name)
{
    ep_sighting seen;
    EXPECT(ep_replica_predict(client->replica, entity(client->test->place, name).id, &seen));
    EXPECT_TEXT(seen.frame, frame_of(client->test->place, name));
    return seen.pose.position;
}

Test(binary_watch, a_character_is_predicted_at_once_and_a_correction_is_eased_in)
{
    fake_client *client = predicting(busy_port(1), "w0");
    ep_vec3 start = predicted(client, "w0");
    steer(client, 0);
    play_for(client, 0.09);
    EXPECT_BETWEEN(ep_distance(predicted(client, "w0"), start), 0.03, 0.3);
    EXPECT_VECTOR(entity(client->test->place, "w0").character.move, EP_ZERO, 0);
    play_for(client, 1);
    ep_vec3 last = predicted(client, "w0");
    play_for(client, 0.1);
    EXPECT_VECTOR(last, position_of(client->test->place, "w0"), 0.1);

    order(client, "entity.push", "'entity': 'w0', 'impulse': [400, 200, 0]");
    last = predicted(client, "w0");
    for (int step = 0; step < 200; step++) {
        play_for(client, 0.005);
        ep_vec3 next = predicted(client, "w0");
        EXPECT_VECTOR(next, last, 0.08);
        last = next;
    }
    play_for(client, 0.1);
    EXPECT_VECTOR(last, position_of(client->test->place, "w0"), 0.25);
}

Test(binary_watch, a_ship_is_predicted_by_the_servers_own_rules)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'name': 'ship', 'owner': 'ada', 'frame': 'u:1,2,3'");
    fake_client *client = predicting(place, "ship");
    ep_replica_input(client->replica, &(ep_input){1, .move = {0, 0, -1}});
    play_for(client, 2);
    ep_vec3 foreseen = predicted(client, "ship");
    play_for(client, 0.1);
    ep_pose truth = entity(place, "ship").pose;
    EXPECT(ep_length(truth.position) > 5);
    EXPECT_VECTOR(foreseen, truth.position, 0.04 * ep_length(truth.velocity));
}

Test(binary_watch, a_damaged_ship_is_predicted_with_the_thrust_that_it_has_left)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'name': 'ship', 'owner': 'ada', 'frame': 'u:1,2,3'");
    fake_client *client = predicting(place, "ship");
    order(client, "entity.set", "'entity': 'ship', 'thrust_scale': 0");
    play_for(client, 0.5);
    ep_replica_input(client->replica, &(ep_input){1, .move = {0, 0, -1}});
    for (int step = 0; step < 20; step++) {
        play_for(client, 0.02);
        EXPECT_VECTOR(predicted(client, "ship"), EP_ZERO, 1e-9);
    }
    EXPECT_EQUAL(entity(place, "ship").controls.thrust.z, -1);
}

Test(binary_watch, a_hundred_binary_watchers_leave_the_hash_alone)
{
    test_world *alone = busy_port(2);
    call(alone, "entity.control", "'entity': 's0', 'thrust': [0, 1, 0]");
    fake_host *test = open_fake_host(restored(alone));
    fake_client *clients[100];
    for (size_t i = 0; i < 100; i++) {
        clients[i] =
            open_fake_client(test, i + 1, EP_ROLE_ADMIN, "ada", "'entity': 'w0', 'map': true, 'predict': true");
    }
    for (int step = 0; step < 100; step++) {
        pass_time(test, 0.01);
        for (size_t i = 0; i < 100; i++) {
            service_fake_client(clients[i]);
        }
    }
    run_ticks(alone, ep_world_tick(test->place->world));
    EXPECT(ep_world_hash(alone->world) == ep_world_hash(test->place->world) && clients[99]->packets > 10);
}
