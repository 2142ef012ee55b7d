// The C client against the real server: connecting in the background, reconnecting, and terrain.
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "epicycle/terrain.h"
#include "proto/client/platform.h"
#include "proto/json/value.h"
#include "sim/math/vector.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"
#include "tests/support/values.h"

TestSuite(client, .init = enter_sandbox);

static void close_client(void *client)
{
    ep_client_close(client);
}

static ep_client *open_with(ep_client_options options)
{
    ep_error error;
    ep_client *client = ep_client_open(&options, &error);
    REQUIRE(client != NULL, "%s", error.message);
    return keep(client, close_client);
}

static ep_client *join(const server *host, const char *role, int timeout_ms)
{
    ep_client *client = open_with((ep_client_options){.server = host->address,
                                                      .token = token_of(role, "ada"),
                                                      .udp = true,
                                                      .reconnect = true,
                                                      .timeout_ms = timeout_ms});
    await_message(client, EP_MESSAGE_CONNECTED);
    return client;
}

static server *restart(server *host)
{
    stop_server(host, SIGKILL);
    return start_server(text("--listen %s", host->address));
}

Test(client, opening_and_polling_return_while_the_server_says_nothing)
{
    server *host = start_server("demo");
    const char *token = token_of("player", "ada");
    kill(host->process, SIGSTOP);
    ep_client *client = open_with((ep_client_options){.server = text("localhost:%d", port_of(host)), .token = token});
    ep_error error;
    for (int i = 0; i < 20; i++) {
        EXPECT(ep_client_poll(client, i % 2)->kind == EP_MESSAGE_NONE);
    }
    EXPECT(ep_client_welcome(client) == NULL && ep_replica_entities(ep_client_replica(client), NULL, 0) == 0);
    EXPECT(ep_client_send(client, "world.get", NULL, &error) == 0);
    EXPECT_CONTAINS(error.message, "no connection");
    kill(host->process, SIGCONT);
    EXPECT_CONTAINS(await_message(client, EP_MESSAGE_CONNECTED)->json, "\"role\":\"player\"");
    EXPECT(ep_client_send(client, "world.get", NULL, &error) == 1);
}

Test(client, a_first_attempt_that_fails_says_why_and_is_not_repeated)
{
    uint16_t port;
    bind_loopback(SOCK_STREAM, &port);
    ep_client *refused = open_with((ep_client_options){.server = text("127.0.0.1:%d", port), .reconnect = true});
    EXPECT_CONTAINS(await_message(refused, EP_MESSAGE_CLOSED)->error.message, "cannot connect");
    server *host = start_server("");
    ep_client *stranger = open_with((ep_client_options){.server = host->address, .token = "a.b.c", .reconnect = true});
    EXPECT(await_message(stranger, EP_MESSAGE_CLOSED)->error.reason == EP_BAD_TOKEN);
}

Test(client, after_a_restart_the_same_replica_has_its_watch_and_predicts)
{
    server *host = start_server("demo");
    ep_client *client = join(host, "player", 0);
    ep_replica *replica = ep_client_replica(client);
    ep_id me = strtoull(text_at(last_line(ep_client_welcome(client)), "entity"), NULL, 10);
    ask(client, "watch", "'entity': '%d'", (int)me);
    ask(client, "unwatch", " ");
    ask(client, "watch", "'entity': '%d', 'encoding': 'binary', 'predict': true", (int)me);

    ep_error error;
    kill(host->process, SIGSTOP);
    uint64_t lost = ep_client_send(client, "world.get", NULL, &error);
    restart(host);
    EXPECT(await_message(client, EP_MESSAGE_ERROR)->request == lost);
    await_message(client, EP_MESSAGE_DISCONNECTED);
    await_message(client, EP_MESSAGE_CONNECTED);
    EXPECT(ep_client_replica(client) == replica);

    ep_replica_input(replica, &(ep_input){.entity = me, .walks = true, .move = {0, 0, 1}});
    int64_t deadline = ep_milliseconds() + 1000L * PATIENCE;
    bool has_udp = false;
    for (ep_sighting seen = {0}, foreseen;
         !has_udp || ep_length(seen.pose.velocity) < 1 || !ep_replica_predict(replica, me, &foreseen);) {
        const ep_message *message = ep_client_poll(client, 10);
        EXPECT(message->kind != EP_MESSAGE_JSON_SNAPSHOT && ep_milliseconds() < deadline);
        has_udp |= message->came_by_udp;
        ep_replica_get(replica, me, NULL, &seen);
    }
}

Test(client, a_subscriber_misses_no_event_and_is_told_of_a_watch_that_is_gone)
{
    server *host = start_server("sol --warp 0");
    ep_client *client = join(host, "admin", 0);
    ask(client, "entity.spawn", "'name': 'probe', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    const char *watch = text_at(ask(client, "watch", "'entity': 'probe', 'events': []"), "id");
    double seq = number_at(ask(client, "event.subscribe", " "), "seq");
    host = restart(host);
    ask(connect_as(host, "admin", false), "entity.remove", "'entity': 'probe'");

    bool is_removed = false;
    bool has_ended = false;
    for (int64_t deadline = ep_milliseconds() + 1000L * PATIENCE; !is_removed || !has_ended;) {
        const ep_message *message = ep_client_poll(client, 10);
        EXPECT(ep_milliseconds() < deadline);
        if (message->kind == EP_MESSAGE_EVENT) {
            EXPECT_EQUAL(number_at(last_line(message->json), "seq"), ++seq);
            is_removed |= strstr(message->json, "\"removed\"") != NULL;
        } else if (message->kind == EP_MESSAGE_NOTIFICATION && strstr(message->json, "watch_ended") != NULL) {
            EXPECT_TEXT(text_at(last_line(message->json), "params.watch"), watch);
            has_ended = true;
        }
    }
}

Test(client, a_silent_server_is_given_up_and_found_again)
{
    server *host = start_server("sol");
    ep_client *client = join(host, "admin", 4000);
    kill(host->process, SIGSTOP);
    EXPECT_CONTAINS(await_message(client, EP_MESSAGE_DISCONNECTED)->error.message, "no answer");
    kill(host->process, SIGCONT);
    await_message(client, EP_MESSAGE_CONNECTED);
}

Test(client, a_kick_or_a_refused_token_is_the_end)
{
    server *host = start_server("demo");
    ep_client *kicked = join(host, "player", 0);
    ask(connect_with((ep_client_options){.server = host->address, .token = token_of("admin", "root")}), "player.kick",
        "'account': 'ada'");
    await_message(kicked, EP_MESSAGE_CLOSED);

    ep_client *expired = join(host, "player", 0);
    ep_client_set_token(expired, "a.b.c");
    restart(host);
    EXPECT(await_message(expired, EP_MESSAGE_CLOSED)->error.reason == EP_BAD_TOKEN);
}

static void destroy_sampler(void *sampler)
{
    ep_terrain_sampler_destroy(sampler);
}

Test(client, the_sampler_gives_the_servers_ground)
{
    server *host = start_server("demo --warp 0");
    ask(connect_as(host, "admin", false), "pad.set",
        "'body': 'Moon', 'pad': {'name': 'new', 'radius': 900, 'height': 77}");
    ep_client *client = connect_as(host, "spectator", false);
    ep_error error;
    ep_terrain_sampler *sampler =
        ep_terrain_sampler_create(ep_client_call(client, "world.definition", NULL, &error), &error);
    REQUIRE(sampler != NULL, "%s", error.message);
    keep(sampler, destroy_sampler);

    const char *star = text_at(ask(client, "system.list", "'frame': 'Sun', 'radius': 1e17"), "systems.1.frame");
    const char *generated = text_at(ask(client, "frame.get", "'frame': '%s'", star), "bodies.0.id");
    const char *const bodies[] = {"Earth", "Moon", generated};
    enum {
        SIDE = 13
    };
    for (size_t i = 0; i < EP_COUNT(bodies); i++) {
        cJSON *patch = ask(client, "terrain.patch", "'body': '%s', 'spacing': 700, 'side': %d", bodies[i], SIDE);
        ep_vec3 directions[SIDE * SIDE];
        ep_terrain_point points[SIDE * SIDE];
        for (int j = 0; j < SIDE * SIDE; j++) {
            directions[j] = vector_at(patch, text("positions.%d", j));
        }
        EXPECT(ep_terrain_sampler_get(sampler, bodies[i], directions, points, EP_COUNT(points), &error));
        for (int j = 0; j < SIDE * SIDE; j++) {
            EXPECT(ep_distance(points[j].position, directions[j]) < 1e-6);
            EXPECT(fabs(points[j].depth - number_at(patch, text("depths.%d", j))) < 1e-6);
            EXPECT(ep_distance(points[j].normal, vector_at(patch, text("normals.%d", j))) < 1e-6);
        }
        // Along an axis no rounding comes between the two, so the bits must be the same.
        EXPECT(ep_terrain_sampler_get(sampler, bodies[i], &EP_RIGHT, points, 1, &error));
        EXPECT(points[0].height == number_at(ask(client, "terrain.get", "'body': '%s'", bodies[i]), "height"));
    }
    EXPECT(!ep_terrain_sampler_get(sampler, "Jupiter", &EP_UP, &(ep_terrain_point){0}, 1, &error));
    EXPECT_CONTAINS(error.message, "giant");
    EXPECT(ep_terrain_sampler_create("{\"generator\": 999}", &error) == NULL);
    EXPECT(ep_terrain_sampler_create("[1", &error) == NULL && ep_terrain_sampler_create("[1]", &error) == NULL);
}
