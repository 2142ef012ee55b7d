// The real server and the real client, with a bad network between their datagrams.
#include <arpa/inet.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "proto/client/platform.h"
#include "proto/wire/datagram.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"
#include "tests/support/random.h"

TestSuite(packet_loss, .init = enter_sandbox);

typedef struct delayed {
    int64_t due; ///< 0 for a free place.
    struct sockaddr_in to;
    ep_datagram datagram;
} delayed;

typedef struct proxy {
    int socket;
    struct sockaddr_in server, client;
    ep_random random;
    delayed queue[1024];
    size_t next, dropped;
} proxy;

/// A fifth are lost and a tenth doubled, and each takes from 100 to 150 ms.
static void pump(proxy *middle)
{
    struct sockaddr_in from = {0};
    delayed next;
    ssize_t size;
    while ((size = recvfrom(middle->socket, next.datagram.bytes, sizeof next.datagram.bytes, 0,
                            (struct sockaddr *)&from, &(socklen_t){sizeof from})) > 0) {
        double fate = between(&middle->random, 0, 1);
        bool is_from_server = from.sin_port == middle->server.sin_port;
        middle->client = is_from_server ? middle->client : from;
        middle->dropped += fate < 0.2;
        next.to = is_from_server ? middle->client : middle->server;
        next.datagram.size = (size_t)size;
        for (int copies = (fate >= 0.2) + (fate > 0.9); copies > 0; copies--) {
            next.due = ep_milliseconds() + (int64_t)between(&middle->random, 100, 150);
            middle->queue[middle->next++ % EP_COUNT(middle->queue)] = next;
        }
    }
    for (delayed *held = middle->queue; held < middle->queue + EP_COUNT(middle->queue); held++) {
        if (held->due != 0 && held->due <= ep_milliseconds()) {
            sendto(middle->socket, held->datagram.bytes, held->datagram.size, 0, (struct sockaddr *)&held->to,
                   sizeof held->to);
            held->due = 0;
        }
    }
}

/// One frame of a game. Returns whether a packet came by UDP.
static bool play(proxy *middle, ep_client *client)
{
    ep_id ids[8];
    ep_sighting seen;
    pump(middle);
    bool came_by_udp = ep_client_poll(client, 2)->came_by_udp;
    for (size_t left = ep_replica_entities(ep_client_replica(client), ids, 8); left > 0; left--) {
        EXPECT(ep_replica_get(ep_client_replica(client), ids[left - 1], "s:SOL", &seen));
    }
    return came_by_udp;
}

static bool agrees(ep_client *client, const cJSON *truth)
{
    ep_sighting seen;
    return ep_replica_get(ep_client_replica(client), 2, NULL, &seen) &&
           strcmp(seen.frame, text_at(truth, "frame")) == 0 &&
           ep_distance(seen.pose.position, vector_at(truth, "position")) <= 0.002;
}

Test(packet_loss, a_player_walks_out_of_a_ring_through_a_lossy_proxy)
{
    static proxy middle;
    uint16_t port;
    middle.socket = bind_loopback(SOCK_DGRAM, &port);
    server *host = start_server(text("sol --advertise-port %d", port));
    middle.server = (struct sockaddr_in){AF_INET, htons(port_of(host)), {htonl(INADDR_LOOPBACK)}};
    ep_client *admin = connect_as(host, "admin", false);
    ask(admin, "entity.spawn", "'class': 'ring', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    ask(admin, "entity.spawn", "'class': 'character', 'frame': 'i:1', 'owner': 'ada'");
    ask(admin, "door.set", "'entity': '1', 'door': 'airlock', 'open': true");
    ep_client *player = connect_as(host, "player", true);
    ask(player, "watch", "'entity': '2', 'encoding': 'binary'");

    int64_t deadline = ep_milliseconds() + 1000L * PATIENCE;
    for (int by_udp = 0; by_udp < 20; by_udp += play(&middle, player)) {
        EXPECT(ep_milliseconds() < deadline);
    }
    ep_replica_input(ep_client_replica(player), &(ep_input){2, true, {0, 0, -1}});
    for (ep_sighting seen = {"i"}; seen.frame[0] == 'i'; ep_replica_get(ep_client_replica(player), 2, NULL, &seen)) {
        play(&middle, player);
        EXPECT(ep_milliseconds() < deadline);
    }
    ask(admin, "warp.set", "'rate': 0");
    for (cJSON *truth = ask(admin, "entity.get", "'entity': '2'"); !agrees(player, truth); play(&middle, player)) {
        EXPECT(ep_milliseconds() < deadline);
    }
    EXPECT(middle.dropped > 0);
}

Test(packet_loss, ipv6_carries_both_the_stream_and_datagrams)
{
    int probe = socket(AF_INET6, SOCK_DGRAM, 0);
    struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    bool has_ipv6 = bind(probe, (struct sockaddr *)&loopback, sizeof loopback) == 0;
    close(probe);
    if (!has_ipv6) {
        cr_skip_test("this machine has no IPv6 loopback");
    }
    ep_client *client = connect_as(start_server("--listen [::1]:0"), "admin", true);
    ask(client, "watch", "'entity': 'station', 'encoding': 'binary'");
    for (int i = 0; !await_message(client, EP_MESSAGE_BINARY_SNAPSHOT)->came_by_udp; i++) {
        EXPECT(i < 20 * PATIENCE);
    }
}

Test(packet_loss, bots_join_move_and_leave_a_save_that_verifies)
{
    server *host = start_server("demo");
    EXPECT_CONTAINS(output_of("epicycle bots 12 --for 1.5 --server %s", host->address), "12 bots");
    cJSON *bot = json_at(ask(connect_as(host, "admin", false), "entity.list", "'owner': 'bot-12'"), "entities.0");
    EXPECT(number_at(bot, "character.yaw_deg") != 0);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    output_of("epicycle replay world.db --verify");
}

Test(packet_loss, a_crowd_plays_by_udp_on_any_number_of_threads)
{
    static const int THREADS[] = {1, 3};
    for (size_t i = 0; i < EP_COUNT(THREADS); i++) {
        server *host = start_server(text("demo --threads %d", THREADS[i]));
        const char *workers =
            output_of("grep -c '^worker$' /proc/%d/task/*/comm | grep -c ':1' || true", (int)host->process);
        EXPECT_EQUAL(strtol(workers, NULL, 10), THREADS[i] - 1);
        const char *summary = output_of("epicycle bots 40 --for 1.5 --server %s", host->address);
        EXPECT(strtod(strchr(summary, '(') + 1, NULL) > 0);
        cJSON *bot = json_at(ask(connect_as(host, "admin", false), "entity.list", "'owner': 'bot-40'"), "entities.0");
        EXPECT(number_at(bot, "character.yaw_deg") != 0);
        EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
        output_of("epicycle replay world.db --verify && rm world.db");
    }
    expect_failure(2, "epicycle serve --threads 0", "--threads: it must be a number from 1 to 64");
}

Test(packet_loss, light_bots_are_whole_clients_to_the_server)
{
    write_file("range.json",
               json_text("{'classes': [{'name': 'soldier', 'kind': 'character', 'weapons': [{'name': 'rifle', "
                         "'range': 50, 'interval': 0.5}]}], 'players': {'spawn': {'class': 'soldier', "
                         "'surface': {'body': 'Moon'}}}}"));
    server *host = start_server("range.json");
    const char *summary = output_of("epicycle bots 35 --light --fire --for 2.5 --server %s", host->address);
    EXPECT(strtod(strchr(summary, ':') + 1, NULL) > 0);
    cJSON *bot = json_at(ask(connect_as(host, "admin", false), "entity.list", "'owner': 'bot-35'"), "entities.0");
    EXPECT(number_at(bot, "character.yaw_deg") != 0 && number_at(bot, "weapons.0.ready_at") > 0);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    expect_failure(1, text("epicycle bots 2 --light --server %s", host->address), "Connection refused");
}
