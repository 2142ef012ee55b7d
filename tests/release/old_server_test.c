// This client library, against a socket that says again what the released server said.
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/release/lines.h"
#include "tests/release/wire.h"

TestSuite(release_old_server, .init = enter_release);

typedef struct stand_in {
    int listener, stream, datagrams;
    const char *welcome, *key;
    ep_client *client;
} stand_in;

static bool becomes_readable(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 1000 * PATIENCE) == 1;
}

/// On a thread, since connecting waits for it. If it fails, so does that.
static void *answer_hello(void *context)
{
    stand_in *old = context;
    old->stream = becomes_readable(old->listener) ? accept(old->listener, NULL, NULL) : -1;
    if (old->stream >= 0 && becomes_readable(old->stream)) {
        send(old->stream, old->welcome, strlen(old->welcome), MSG_NOSIGNAL);
    }
    return NULL;
}

static void connect_to_stand_in(stand_in *old, const char *recorded_welcome, bool by_udp)
{
    uint16_t port;
    uint16_t udp_port;
    old->listener = bind_loopback(SOCK_STREAM, &port);
    old->datagrams = bind_loopback(SOCK_DGRAM, &udp_port);
    cJSON *welcome = parsed(recorded_welcome);
    cJSON_ReplaceItemInObject(json_at(welcome, "result.udp"), "port", cJSON_CreateNumber(udp_port));
    old->welcome = text("%s\n", printed(welcome));
    old->key = text_at(welcome, "result.udp.server_key");

    pthread_t thread;
    EXPECT(listen(old->listener, 1) == 0);
    EXPECT(pthread_create(&thread, NULL, answer_hello, old) == 0);
    old->client = connect_with((ep_client_options){.server = text("127.0.0.1:%d", port), .token = "-", .udp = by_udp});
    pthread_join(thread, NULL);
    if (by_udp) {
        struct sockaddr_in address;
        socklen_t size = sizeof address;
        wire_bytes knock = {0};
        EXPECT(becomes_readable(old->datagrams));
        knock.count =
            (size_t)recvfrom(old->datagrams, knock.items, sizeof knock.items, 0, (struct sockaddr *)&address, &size);
        EXPECT_EQUAL(wire_open(&knock, text_at(welcome, "result.udp.client_key")).items[0], WIRE_KNOCK);
        EXPECT(connect(old->datagrams, (struct sockaddr *)&address, size) == 0);
    }
}

/// Each message is taken before the next is sent, so that none overtakes another.
static void repeat_line(const stand_in *old, const char *line)
{
    const char *method = text_or_none(parsed(line), "method");
    ep_message_kind kind = EP_MESSAGE_NOTIFICATION;
    if (method[0] == '\0') {
        kind = EP_MESSAGE_RESULT;
    } else if (strcmp(method, "event") == 0) {
        kind = EP_MESSAGE_EVENT;
    } else if (strcmp(method, "binary_snapshot") == 0) {
        kind = EP_MESSAGE_BINARY_SNAPSHOT;
    }
    send_line(old->stream, line);
    await_message(old->client, kind);
}

static void repeat_datagram(const stand_in *old, const char *encoded)
{
    wire_bytes datagram = wire_from_base64(encoded);
    EXPECT_EQUAL(send(old->datagrams, datagram.items, datagram.count, 0), datagram.count);
    if (wire_open(&datagram, old->key).items[0] == WIRE_PACKET) {
        EXPECT(await_message(old->client, EP_MESSAGE_BINARY_SNAPSHOT)->came_by_udp);
    }
}

static ep_sighting sighting_of(ep_client *client, ep_id id)
{
    ep_sighting seen;
    EXPECT(ep_replica_get(ep_client_replica(client), id, NULL, &seen));
    return seen;
}

static bool is_apart(ep_vec3 a, ep_vec3 b)
{
    return hypot(a.x - b.x, hypot(a.y - b.y, a.z - b.z)) > 1e-7;
}

static void expect_sighting(ep_client *client, const cJSON *then)
{
    ep_id id = strtoull(text_at(then, "facts.id"), NULL, 10);
    ep_sighting seen = sighting_of(client, id);
    ep_vec3 position = vector_at(then, "position");
    // The library fades a correction in by the wall clock, and the recording was taken once that was over.
    for (time_t deadline = time(NULL) + PATIENCE; is_apart(seen.pose.position, position) && time(NULL) < deadline;) {
        ep_client_poll(client, 5);
        seen = sighting_of(client, id);
    }
    ep_quat turn = seen.pose.orientation;
    const char *now = json_text("{'frame': '%s', 'motion': %d, 'position': %s, 'velocity': %s, 'angular_velocity': %s, "
                                "'orientation': [%.17g, %.17g, %.17g, %.17g], 'facts': %s}",
                                seen.frame, (int)seen.motion, vector_text(seen.pose.position),
                                vector_text(seen.pose.velocity), vector_text(seen.pose.angular_velocity), turn.w,
                                turn.x, turn.y, turn.z, ep_replica_facts(ep_client_replica(client), id));
    expect_still_there(text("entity %s", text_at(then, "facts.id")), then, parsed(now));
}

static void expect_finding(ep_client *client, const cJSON *finding)
{
    const ep_replica *replica = ep_client_replica(client);
    EXPECT_EQUAL(ep_replica_entities(replica, NULL, 0), count_at(finding, "sightings"));
    EXPECT_EQUAL(ep_replica_time(replica), number_at(finding, "tick") / RECORDED_TICK_HZ);
    for (const cJSON *then = json_at(finding, "sightings.0"); then != NULL; then = then->next) {
        expect_sighting(client, then);
    }
}

static void expect_recorded_poses(const char *transcript, bool by_udp)
{
    stand_in old = {0};
    char *rest = read_file(text("%s/%s", RECORDINGS, transcript));
    int findings = 0;
    note line;
    for (int number = 1; take_note(&rest, &line); number++) {
        in_case("%s:%d", transcript, number);
        if (has_arrow(line, "<") && old.client == NULL) {
            connect_to_stand_in(&old, line.content, by_udp);
        } else if (has_arrow(line, "<")) {
            repeat_line(&old, line.content);
        } else if (has_arrow(line, "<<")) {
            repeat_datagram(&old, line.content);
        } else if (has_arrow(line, "=")) {
            expect_finding(old.client, parsed(line.content));
            findings++;
        }
    }
    EXPECT_EQUAL(findings, 2);
    close(old.stream);
}

Test(release_old_server, the_recorded_stream_decodes_to_the_recorded_poses)
{
    expect_recorded_poses("binary-stream.txt", false);
}

Test(release_old_server, the_recorded_datagrams_decode_to_the_recorded_poses)
{
    expect_recorded_poses("binary-udp.txt", true);
}
