// Players following their ships between real nodes.
#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proto/client/platform.h"
#include "sim/math/vector.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"

#define TO_THE_MOON "'entity': 'ship', 'frame': 'Moon', 'orbit': {'altitude': 1e5}"

/// Players start aboard a ring, which has room to walk.
static const char WORLD[] =
    "{'players': {'guests': true, 'spawn': {'class': 'character', 'frame': 'ship/interior'}}, 'commands': ["
    "{'method': 'entity.spawn', 'params': {'name': 'ship', 'class': 'ring', 'frame': 'Earth', 'orbit': {'altitude': "
    "1e6}}}]}";

typedef struct galaxy {
    server *earth, *moon, *mars;
    ep_client *here, *there;
} galaxy;

static galaxy open_galaxy(void)
{
    database *directory = open_database();
    write_file("world.json", json_text("%s", WORLD));
    galaxy own = {.earth = start_node(directory, "world.json", "earth", "")};
    own.moon = start_node(directory, "world.json", "moon", "--regions Moon");
    own.mars = start_node(directory, "world.json", "mars", "--regions Mars");
    own.here = connect_as(own.earth, "admin", false);
    own.there = connect_as(own.moon, "admin", false);
    await_answer(own.here, "cluster.get", "", "nodes.1.up", "true");
    return own;
}

static const char *entity_of(const ep_client *client)
{
    return text_at(parsed(ep_client_welcome(client)), "entity");
}

Test(crossing, hello_at_any_node_leads_to_the_one_entity_that_a_player_has)
{
    galaxy own = open_galaxy();
    ep_client *first = connect_as(own.mars, "player", false);
    const char *id = entity_of(first);
    ask(own.here, "entity.teleport", TO_THE_MOON);
    await_answer(own.there, "server.get", "", "entities", "2");
    await_answer(first, "entity.get", "'entity': 'ship'", "name", "'ship'");
    const server *doors[] = {own.earth, own.moon, own.mars};
    for (size_t i = 0; i < EP_COUNT(doors); i++) {
        EXPECT_TEXT(entity_of(connect_as(doors[i], "player", false)), id);
    }
    // A new player starts aboard, wherever the ship has gone, and so does a guest.
    connect_with((ep_client_options){.server = own.mars->address, .token = token_of("player", "bo")});
    connect_with((ep_client_options){.server = own.mars->address});
    cJSON *status = ask(own.there, "server.get", "%s", "");
    EXPECT_EQUAL(number_at(status, "players"), 3);
    EXPECT_EQUAL(number_at(status, "entities"), 4);
    EXPECT_EQUAL(number_at(ask(own.here, "server.get", "%s", ""), "entities"), 0);
}

Test(crossing, a_client_that_cannot_follow_is_told_the_server_and_nothing_that_is_hidden)
{
    galaxy own = open_galaxy();
    const char *hello =
        json_text("{'jsonrpc': '2.0', 'id': 1, 'method': 'hello', 'params': {'protocol': 1, 'token': '%s'}}\n",
                  token_of("player", "ada"));
    int old = open_socket(own.earth);
    send_text(old, hello);
    receive_until(old, "\n");
    ask(own.here, "entity.teleport", TO_THE_MOON);
    cJSON *farewell = last_line(receive_until(old, NULL));
    EXPECT_TEXT(text_at(farewell, "method"), "kicked");
    EXPECT_CONTAINS(text_at(farewell, "params.reason"), own.moon->address);
    old = open_socket(own.earth);
    send_text(old, hello);
    cJSON *refusal = json_at(parsed(receive_until(old, "\n")), "error");
    EXPECT_TEXT(text_at(refusal, "data.reason"), "moved");
    EXPECT_TEXT(text_at(refusal, "data.server"), own.moon->address);
    EXPECT_CONTAINS(text_at(refusal, "message"), own.moon->address);

    ep_error error;
    EXPECT(ep_client_call(connect_as(own.earth, "spectator", false), "entity.get", "{\"entity\": \"1\"}", &error) ==
           NULL);
    EXPECT_TEXT(ep_reason_name(error.reason), "unknown_entity");
}

typedef struct trace {
    ep_vec3 position;
    double time; ///< On the screen. 0 until it has been seen.
    double worst_jump;
} trace;

/// How far it moved beyond what its speed allows.
static void follow(trace *seen, const ep_sighting *sighting, double time)
{
    static const double FASTEST = 3;
    EXPECT_TEXT(sighting->frame, "i:1");
    if (seen->time != 0) {
        double jump = ep_distance(sighting->pose.position, seen->position) - FASTEST * (time - seen->time);
        seen->worst_jump = fmax(seen->worst_jump, jump);
    }
    seen->position = sighting->pose.position;
    seen->time = time;
}

Test(crossing, a_guest_who_walks_aboard_crosses_in_flight_and_sees_no_jump)
{
    galaxy own = open_galaxy();
    // It is a second and a half short of the Moon's sphere.
    double sphere = number_at(ask(own.here, "frame.get", "'frame': 'Moon'"), "sphere");
    ep_client *walker = connect_with((ep_client_options){.server = own.earth->address, .udp = true});
    const char *name = entity_of(walker);
    ep_id id = strtoull(name, NULL, 10);
    ask(walker, "watch", "'entity': '%s', 'encoding': 'binary', 'predict': true", name);
    ep_replica *replica = ep_client_replica(walker);
    ep_sighting sighting;
    while (!ep_replica_predict(replica, id, &sighting) || !ep_replica_get(replica, id, NULL, &sighting)) {
        await_message(walker, EP_MESSAGE_BINARY_SNAPSHOT);
    }
    ask(own.here, "entity.teleport",
        "'entity': 'ship', 'frame': 'Moon', 'position': [1e6, %.0f, 0], 'velocity': [0, -%.0f, 0]", 1.06 * sphere,
        0.11 * sphere / 1.5);

    trace drawn = {0};
    trace predicted = {0};
    int64_t last_packet = 0;
    int64_t longest_silence = 0;
    int packets_since = -1;
    for (int64_t deadline = ep_milliseconds() + 1000L * PATIENCE; packets_since < 12;) {
        REQUIRE(ep_milliseconds() < deadline, "it never crossed");
        // Only an input that is given on the far side can turn it to look up.
        ep_replica_input(replica, &(ep_input){.entity = id,
                                              .walks = true,
                                              .move = {0, 0, -1},
                                              .turns = true,
                                              .pitch_deg = packets_since < 0 ? 0 : 30});
        const ep_message *message = ep_client_poll(walker, 5);
        REQUIRE(message->kind != EP_MESSAGE_CLOSED, "%s", message->error.message);
        if (message->kind == EP_MESSAGE_NOTIFICATION && strstr(message->json, "\"moved\"") != NULL) {
            packets_since = 0;
        } else if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT) {
            longest_silence = packets_since == 0 ? ep_milliseconds() - last_packet : longest_silence;
            last_packet = ep_milliseconds();
            packets_since += packets_since >= 0;
        }
        EXPECT(ep_replica_get(replica, id, NULL, &sighting));
        follow(&drawn, &sighting, ep_replica_time(replica));
        EXPECT(ep_replica_predict(replica, id, &sighting));
        follow(&predicted, &sighting, ep_replica_time(replica));
    }
    EXPECT_BETWEEN(drawn.worst_jump, 0, 0.02);
    EXPECT_BETWEEN(predicted.worst_jump, 0, 0.02);
    EXPECT_TEXT(entity_of(walker), name);
    EXPECT_NEAR(number_at(ask(own.there, "entity.get", "'entity': '%s'", name), "character.pitch_deg"), 30, 0.1);
    cr_log_info("%d ms passed between the last snapshot of one node and the first of the next", (int)longest_silence);
}

Test(crossing, nobody_gets_a_second_entity_when_the_home_node_changes_or_is_switched_off)
{
    galaxy own = open_galaxy();
    const char *id = entity_of(connect_as(own.earth, "player", false));
    ask(own.here, "cluster.move", "'region': 'Earth', 'to': 'earth'");
    ask(own.here, "cluster.move", "'region': 'universe', 'to': 'mars'");
    await_answer(own.there, "cluster.get", "", "regions.3.node", "'mars'");
    ep_client_options options = {.server = own.moon->address, .token = token_of("player", "ada")};
    ep_client *again = NULL;
    for (ep_error error; (again = ep_client_connect(&options, &error)) == NULL; usleep(10000)) {
        EXPECT_CONTAINS(error.message, "try again");
    }
    EXPECT_TEXT(entity_of(again), id);
    ep_client_close(again);

    ask(own.here, "cluster.drain", "'node': 'earth', 'to': 'moon'");
    await_answer(own.there, "server.get", "", "entities", "2");
    await_answer(own.here, "cluster.get", "", "outbox", "0");
    EXPECT_EQUAL(stop_server(own.earth, SIGTERM), 0);
    await_answer(connect_as(own.mars, "admin", false), "cluster.get", "", "nodes.0.up", "false");
    EXPECT_TEXT(entity_of(connect_as(own.mars, "player", false)), id);
}

/// The status of a request for a WebSocket, from a page at this address.
static const char *upgrade_from(const server *host, const char *page)
{
    int browser = open_socket(host);
    send_text(browser,
              text("GET /ws HTTP/1.1\r\nHost: %s\r\nOrigin: http://%s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n",
                   host->address, page));
    return text("%.3s", strchr(receive_until(browser, "\r\n"), ' ') + 1);
}

Test(crossing, a_page_from_one_node_may_connect_to_another_and_a_strangers_may_not)
{
    galaxy own = open_galaxy();
    EXPECT_TEXT(upgrade_from(own.moon, own.earth->address), "101");
    EXPECT_TEXT(upgrade_from(own.moon, "127.0.0.1:1"), "403");
    EXPECT_CONTAINS(output_of("curl -sI --noproxy '*' %s/healthz", own.earth->address), "connect-src ws: wss: 'self'");
}

Test(crossing, a_new_player_is_sent_to_the_node_on_which_players_start)
{
    galaxy own = open_galaxy();
    ask(own.here, "world.set", "'players': {'spawn': {'frame': 'Moon', 'orbit': {'altitude': 1e5}}}");
    // Patches keep their order.
    ask(own.here, "class.set", "'class': {'name': 'buoy', 'mass': 7}");
    await_answer(own.there, "class.get", "'class': 'buoy'", "mass", "7");
    await_answer(connect_as(own.mars, "admin", false), "class.get", "'class': 'buoy'", "mass", "7");
    ep_client *player = connect_as(own.earth, "player", false);
    ask(player, "watch", "'entity': '%s'", entity_of(player));
    EXPECT_EQUAL(number_at(ask(own.there, "server.get", "%s", ""), "players"), 1);
    EXPECT_TEXT(entity_of(connect_as(own.mars, "player", false)), entity_of(player));
}

Test(crossing, an_admin_follows_only_on_a_connection_that_watches_from_their_own_entity)
{
    galaxy own = open_galaxy();
    ep_client *playing = connect_as(own.earth, "admin", false);
    const char *id = text_at(ask(playing, "player.spawn", "'account': 'ada'"), "id");
    ask(playing, "watch", "'entity': '%s'", id);
    ask(own.here, "entity.teleport", TO_THE_MOON);
    await_answer(playing, "cluster.get", "", "node", "'moon'");
    EXPECT_TEXT(text_at(ask(own.here, "cluster.get", "%s", ""), "node"), "earth");
}
