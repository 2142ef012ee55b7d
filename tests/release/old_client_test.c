// This server's binary watch, to a client that knows only the released wire format.
#include <arpa/inet.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/release/lines.h"
#include "tests/release/wire.h"

TestSuite(release_old_client, .init = enter_release);

enum {
    MOST_FRAMES = 64,
    /// The world's own, and the one that the player is given.
    ENTITIES = 11,
    ENOUGH_TRENDS = 6
};

typedef struct watcher {
    line_stream stream;
    int datagrams; ///< Or -1.
    const cJSON *offer;
    uint64_t sequence, challenge, notices;
    int packets_by_udp;
    const char *frames[MOST_FRAMES], *entities[WIRE_HANDLES];
    const char *refusals; ///< The reasons of each `input_failed`.
    wire_replica replica;
    ep_client *admin;
    time_t deadline;
} watcher;

static void send_datagram(watcher *ada, const wire_bytes *payload)
{
    uint64_t connection = strtoull(text_at(ada->offer, "connection"), NULL, 10);
    wire_bytes datagram = wire_seal(payload, text_at(ada->offer, "client_key"), connection, ++ada->sequence);
    EXPECT_EQUAL(send(ada->datagrams, datagram.items, datagram.count, 0), datagram.count);
}

static wire_bytes receive_datagram(const watcher *ada)
{
    wire_bytes datagram = {0};
    EXPECT(poll(&(struct pollfd){.fd = ada->datagrams, .events = POLLIN}, 1, 1000 * PATIENCE) == 1);
    ssize_t size = recv(ada->datagrams, datagram.items, sizeof datagram.items, 0);
    EXPECT(size > 0);
    datagram.count = (size_t)size;
    EXPECT(wire_number_at(&datagram, 0, 8) == strtoull(text_at(ada->offer, "connection"), NULL, 10));
    return wire_open(&datagram, text_at(ada->offer, "server_key"));
}

static void knock(watcher *ada)
{
    wire_bytes payload = {0};
    wire_put(&payload, WIRE_KNOCK, 1);
    wire_put(&payload, ada->challenge, 8);
    send_datagram(ada, &payload);
}

static void answer_challenge(watcher *ada, const wire_bytes *payload)
{
    EXPECT(payload->count == 9 && payload->items[0] == WIRE_CHALLENGE);
    ada->challenge = wire_number_at(payload, 1, 8);
    knock(ada);
}

static void send_report(watcher *ada, const wire_bytes *report)
{
    if (ada->datagrams >= 0) {
        send_datagram(ada, report);
    } else {
        send_line(ada->stream.socket, wire_report_line(report));
    }
}

static void take_packet(watcher *ada, const wire_bytes *packet)
{
    if (wire_take_packet(&ada->replica, packet)) {
        wire_bytes report = wire_report(&ada->replica);
        send_report(ada, &report);
    }
}

static size_t index_at(const cJSON *message, const char *path, size_t count)
{
    EXPECT_BETWEEN(number_at(message, path), 0, (double)count - 1);
    return (size_t)number_at(message, path);
}

static void take_line(watcher *ada)
{
    const cJSON *message = receive_line(&ada->stream);
    const char *method = text_or_none(message, "method");
    REQUIRE(json_at(message, "error") == NULL, "%s", printed(message));
    ada->notices += strncmp(method, "replica.", strlen("replica.")) == 0;
    if (strcmp(method, "replica.frame") == 0) {
        ada->frames[index_at(message, "params.index", MOST_FRAMES)] = text_at(message, "params.id");
    } else if (strcmp(method, "replica.entity") == 0) {
        ada->entities[index_at(message, "params.handle", WIRE_HANDLES)] = text_at(message, "params.id");
    } else if (strcmp(method, "input_failed") == 0) {
        ada->refusals = text("%s%s;", ada->refusals, text_at(message, "params.reason"));
    } else if (strcmp(method, "binary_snapshot") == 0) {
        wire_bytes packet = wire_from_base64(text_at(message, "params.data"));
        EXPECT(wire_notices_needed(&packet) <= ada->notices);
        take_packet(ada, &packet);
    }
}

static void take_datagram(watcher *ada)
{
    wire_bytes payload = receive_datagram(ada);
    if (payload.items[0] == WIRE_CHALLENGE) {
        answer_challenge(ada, &payload);
        return;
    }
    while (ada->notices < wire_notices_needed(&payload)) {
        take_line(ada);
    }
    take_packet(ada, &payload);
    ada->packets_by_udp++;
    knock(ada);
}

/// Takes one line or datagram. `awaited` is for the failure, if the test has run out of patience.
static void listen_for(watcher *ada, const char *awaited)
{
    REQUIRE(time(NULL) < ada->deadline, "waited in vain for %s", awaited);
    struct pollfd ends[] = {{.fd = ada->datagrams, .events = POLLIN}, {.fd = ada->stream.socket, .events = POLLIN}};
    poll(ends, 2, has_line(&ada->stream) ? 0 : 100);
    if (has_line(&ada->stream)) {
        take_line(ada);
    } else if (ends[0].revents != 0) {
        take_datagram(ada);
    }
}

static void open_datagrams(watcher *ada)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)number_at(ada->offer, "port")),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    ada->datagrams = bind_loopback(SOCK_DGRAM, &(uint16_t){0});
    EXPECT(connect(ada->datagrams, (struct sockaddr *)&address, sizeof address) == 0);
    knock(ada);
    wire_bytes challenge = receive_datagram(ada);
    answer_challenge(ada, &challenge);
}

/// A player who watches from the walker.
static watcher *start_watching(bool by_udp)
{
    const server *host = serve_recorded_world();
    watcher *ada = keep(calloc(1, sizeof *ada), free);
    ada->stream = open_lines(host);
    ada->datagrams = -1;
    ada->refusals = "";
    send_line(ada->stream.socket, json_text("{'jsonrpc':'2.0','id':1,'method':'hello','params':"
                                            "{'protocol':1,'token':'%s'}}",
                                            token_of("player", "ada")));
    const cJSON *welcome = receive_line(&ada->stream);
    ada->offer = json_at(welcome, "result.udp");
    ada->replica.tick_hz = (int64_t)number_at(welcome, "result.tick_hz");
    ada->admin = connect_with((ep_client_options){.server = host->address, .token = token_of("admin", "root")});
    if (by_udp) {
        open_datagrams(ada);
    }
    send_line(ada->stream.socket,
              json_text("{'jsonrpc':'2.0','id':2,'method':'watch','params':{'entity':'walker','encoding':'binary'}}"));
    ada->deadline = time(NULL) + PATIENCE;
    while (by_udp ? ada->packets_by_udp == 0 : ada->replica.number == 0) {
        listen_for(ada, "a first packet");
    }
    return ada;
}

static const wire_record *record_of(const watcher *ada, const char *id)
{
    for (size_t handle = 0; handle < WIRE_HANDLES; handle++) {
        if (ada->entities[handle] != NULL && strcmp(ada->entities[handle], id) == 0) {
            return ada->replica.newest[handle].is_set ? &ada->replica.newest[handle] : NULL;
        }
    }
    return NULL;
}

/// What is wrong in a record's pose, or NULL. The tolerances are the protocol's 1 mm, 1 cm/s and 1 mrad, with room for
/// a step's rounding.
static const char *fault_in_pose(const wire_record *record, const cJSON *entity, double age)
{
    static const char *const PATHS[WIRE_POSE] = {
        "position.0",         "position.1",         "position.2",        "velocity.0",    "velocity.1",
        "velocity.2",         "orientation.w",      "orientation.x",     "orientation.y", "orientation.z",
        "angular_velocity.0", "angular_velocity.1", "angular_velocity.2"};
    // A quaternion and its negative are the same turn.
    double alignment = 0;
    for (int i = 6; i < 10; i++) {
        alignment += record->pose[i] * number_at(entity, PATHS[i]);
    }
    double turned = age * hypot(record->pose[10], hypot(record->pose[11], record->pose[12]));
    for (int i = 0; i < WIRE_POSE; i++) {
        double shown = record->pose[i];
        double tolerance = 0.015;
        if (i < 3) {
            shown += age * record->pose[3 + i];
            tolerance = 0.002;
        } else if (i >= 6 && i < 10) {
            shown = alignment < 0 ? -shown : shown;
            tolerance = 0.001 + turned;
        }
        if (!(fabs(shown - number_at(entity, PATHS[i])) <= (record->is_exact && age == 0 ? 1e-6 : tolerance))) {
            return text("%s is %.17g", PATHS[i], shown);
        }
    }
    return NULL;
}

static const char *fault_in(const watcher *ada, const cJSON *entity)
{
    static const char *const MOTIONS[] = {"coasting", "flying", "landed",  "docked", "moving",
                                          "resting",  "seated", "carried", "bolted"};
    const wire_record *record = record_of(ada, text_at(entity, "id"));
    if (record == NULL) {
        return "it has no record";
    }
    EXPECT(record->frame < MOST_FRAMES && ada->frames[record->frame] != NULL &&
           record->motion < sizeof MOTIONS / sizeof *MOTIONS);
    if (strcmp(ada->frames[record->frame], text_at(entity, "frame")) != 0 ||
        strcmp(MOTIONS[record->motion], text_at(entity, "motion")) != 0) {
        return text("it is %s in %s", MOTIONS[record->motion], ada->frames[record->frame]);
    }
    double age = (double)(ada->replica.tick - record->tick) / (double)ada->replica.tick_hz;
    // This parser follows no conic, so it checks a coast only at its record's own tick.
    return record->motion == 0 && age > 0 ? NULL : fault_in_pose(record, entity, age);
}

/// The world must be paused.
static void await_agreement(watcher *ada)
{
    double tick = number_at(ask(ada->admin, "world.get", " "), "tick");
    const cJSON *list = ask(ada->admin, "entity.list", " ");
    EXPECT_EQUAL(count_at(list, "entities"), ENTITIES);
    while ((double)ada->replica.tick != tick || ada->replica.warp != 0) {
        listen_for(ada, "a packet of the pause");
    }
    for (const cJSON *entity = json_at(list, "entities.0"); entity != NULL; entity = entity->next) {
        for (const char *fault; (fault = fault_in(ada, entity)) != NULL;) {
            listen_for(ada, text("%s; by the packets %s", printed(entity), fault));
        }
    }
}

static void expect_packets_to_parse(bool by_udp)
{
    watcher *ada = start_watching(by_udp);
    await_agreement(ada);
    ask(ada->admin, "character.control", "'entity': 'walker', 'move': [0.5, 0, -1], 'yaw_deg': 200");
    ask(ada->admin, "entity.control", "'entity': 'hopper', 'thrust': [0.1, 0.3, 0], 'torque': [0.05, -0.2, 0.1]");
    ask(ada->admin, "warp.set", "'rate': 1");
    while (ada->replica.trends_used < ENOUGH_TRENDS || ada->replica.warp != 1) {
        listen_for(ada, "records against reported baselines");
    }
    ask(ada->admin, "warp.set", "'rate': 0");
    await_agreement(ada);
}

Test(release_old_client, packets_on_the_stream_parse_to_the_true_poses)
{
    expect_packets_to_parse(false);
}

Test(release_old_client, packets_by_udp_parse_to_the_true_poses)
{
    expect_packets_to_parse(true);
}

/// The payload of a recorded report or knock, or no bytes for any other line.
static wire_bytes payload_in(note line, const char *recorded_key)
{
    if (has_arrow(line, ">>")) {
        wire_bytes datagram = wire_from_base64(line.content);
        return wire_open(&datagram, recorded_key);
    }
    return wire_from_base64(has_arrow(line, ">") ? text_or_none(parsed(line.content), "params.data") : "");
}

static void expect_reports_to_steer(const char *transcript, bool by_udp)
{
    enum {
        LAST_INPUT_OFFSET = 7,
        COUNT_OFFSET = 9
    };
    watcher *ada = start_watching(by_udp);
    char *rest = read_file(transcript);
    const char *recorded_key = NULL;
    int findings = 0;
    for (note line; take_note(&rest, &line);) {
        if (recorded_key == NULL && has_arrow(line, "<")) {
            recorded_key = text_at(parsed(line.content), "result.udp.client_key");
        }
        wire_bytes report = payload_in(line, recorded_key);
        if (report.items[0] == WIRE_REPORT) {
            send_report(ada, &report);
            while (report.items[COUNT_OFFSET] > 0 &&
                   ada->replica.input < wire_number_at(&report, LAST_INPUT_OFFSET, 2)) {
                listen_for(ada, "an input to be acknowledged");
            }
        } else if (has_arrow(line, "=")) {
            const cJSON *then = parsed(line.content);
            expect_still_there("walker", json_at(then, "walker"), ask(ada->admin, "entity.get", "'entity': 'walker'"));
            expect_still_there("hopper", json_at(then, "hopper"), ask(ada->admin, "entity.get", "'entity': 'hopper'"));
            findings++;
        }
    }
    EXPECT_EQUAL(findings, 2);
    // One input was for a ship that is not the player's.
    while (ada->refusals[0] == '\0') {
        listen_for(ada, "input_failed");
    }
    EXPECT_TEXT(ada->refusals, "forbidden;");
}

Test(release_old_client, the_recorded_reports_steer_on_the_stream)
{
    expect_reports_to_steer(RECORDINGS "/binary-stream.txt", false);
}

Test(release_old_client, the_recorded_reports_steer_by_udp)
{
    expect_reports_to_steer(RECORDINGS "/binary-udp.txt", true);
}
