#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/disk.h"
#include "tests/support/program.h"
#include "tests/support/test_world.h"

TestSuite(end_to_end, .init = enter_sandbox);

#define SHIP "'name': 'ship', 'frame': 'Earth', 'orbit': {'altitude': 3e5, 'inclination_deg': 21}"

static cJSON *next_event(ep_client *client, const char *kind, const char *id)
{
    for (;;) {
        cJSON *event = parsed(await_message(client, EP_MESSAGE_EVENT)->json);
        if (strcmp(text_at(event, "event"), kind) == 0 && strcmp(text_at(event, "entity"), id) == 0) {
            return event;
        }
    }
}

/// A watch from an entity puts that entity first.
static void await_json_snapshot_at_moon(ep_client *client)
{
    for (int i = 0; i < 20 * PATIENCE; i++) {
        if (strcmp(text_at(parsed(await_message(client, EP_MESSAGE_JSON_SNAPSHOT)->json), "entities.0.frame"),
                   MOON_FRAME) == 0) {
            return;
        }
    }
    fail_at(PLACE, "no JSON snapshot had the ship at the Moon");
}

static ep_sighting await_udp_snapshot_at_moon(ep_client *client, const char *id)
{
    ep_sighting seen;
    for (int i = 0; i < 20 * PATIENCE; i++) {
        if (await_message(client, EP_MESSAGE_BINARY_SNAPSHOT)->came_by_udp &&
            ep_replica_get(ep_client_replica(client), strtoull(id, NULL, 10), NULL, &seen) &&
            strcmp(seen.frame, MOON_FRAME) == 0) {
            return seen;
        }
    }
    fail_at(PLACE, "no datagram had the ship at the Moon");
}

/// Gives the server and the twin the same plan.
static void plan_on_both(ep_client *client, test_world *twin, const char *method, const char *members)
{
    cJSON *plan = ask(client, method, "'entity': 'ship', %s", members);
    const char *maneuver = printed(json_at(plan, "maneuvers.0"));
    ask(client, "maneuver.add", "%.*s", (int)strlen(maneuver) - 2, maneuver + 1);
    adopt_plan(twin, plan);
}

Test(end_to_end, a_ship_flies_to_the_moon_before_two_clients_and_survives_a_kill)
{
    server *host = start_server("demo --warp 0");
    ep_client *by_tcp = connect_as(host, "admin", false);
    ep_client *by_udp = connect_as(host, "spectator", true);
    test_world *twin = open_bundled("demo");
    const char *id = text_at(ask(by_tcp, "entity.spawn", SHIP), "id");
    SPAWN(twin, SHIP);
    plan_on_both(by_tcp, twin, "plan.intercept", "'target': 'Moon', 'flight_time': 300000");
    plan_on_both(by_tcp, twin, "plan.circularize", "'body': 'Moon'");
    ask(by_tcp, "watch", "'entity': 'ship'");
    ask(by_udp, "watch", "'entity': 'ship', 'encoding': 'binary'");
    ask(by_tcp, "warp.set", "'rate': 1e6");

    cJSON *entry = next_event(by_tcp, "frame_changed", id);
    EXPECT_TEXT(text_at(entry, "to"), MOON_FRAME);
    EXPECT_TEXT(printed(next_event(by_udp, "frame_changed", id)), printed(entry));
    await_json_snapshot_at_moon(by_tcp);
    await_udp_snapshot_at_moon(by_udp, id);
    int64_t paused = (int64_t)number_at(ask(by_tcp, "warp.set", "'rate': 0"), "tick");
    while (ep_replica_time(ep_client_replica(by_udp)) * 64 != (double)paused) {
        await_message(by_udp, EP_MESSAGE_BINARY_SNAPSHOT);
    }
    test_world *probe = restored(twin);
    run_ticks(probe, paused);
    EXPECT_VECTOR(await_udp_snapshot_at_moon(by_udp, id).pose.position, entity(probe, "ship").pose.position, 0.002);

    double acknowledged = number_at(ask(by_tcp, "world.get", " "), "tick");
    EXPECT_EQUAL(stop_server(host, SIGKILL), 128 + SIGKILL);
    host = start_server("--warp 0");
    ep_client *returned = connect_as(host, "admin", false);
    cJSON *moment = ask(returned, "world.get", " ");
    EXPECT(number_at(moment, "tick") >= acknowledged);
    run_ticks(twin, (int64_t)number_at(moment, "tick"));
    EXPECT_TEXT(printed(ask(returned, "entity.get", "'entity': 'ship'")),
                printed(call(twin, "entity.get", "'entity': 'ship'")));
    EXPECT_TEXT(text_at(moment, "hash"), text_at(call(twin, "world.get", " "), "hash"));
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_CONTAINS(output_of("epicycle replay world.db --verify"), text_at(moment, "hash"));
}

Test(end_to_end, a_kill_loses_no_acknowledged_command)
{
    server *host = start_server("sol");
    ep_client *client = connect_as(host, "admin", false);
    ep_error error;
    for (int i = 0; i < 2000; i++) {
        EXPECT(ep_client_send(client, "entity.spawn", "{\"position\": [1e11, 0, 0]}", &error) != 0);
    }
    for (int i = 0; i < 700; i++) {
        await_message(client, EP_MESSAGE_RESULT);
    }
    stop_server(host, SIGKILL);
    int acknowledged = 700;
    while (ep_client_poll(client, 1000 * PATIENCE)->kind == EP_MESSAGE_RESULT) {
        acknowledged++;
    }
    EXPECT_BETWEEN(count_at(last_line(output_of("epicycle replay world.db --verify --json")), "entities"), acknowledged,
                   2000);
}

Test(end_to_end, the_client_says_by_itself_what_moment_its_screen_showed_when_it_fires)
{
    server *host = start_server("");
    ep_client *client = connect_as(host, "admin", true);
    ask(client, "class.set", "'class': {'name': 'gunboat', 'weapons': [{'name': 'laser'}]}");
    ask(client, "entity.spawn", SHIP ", 'class': 'gunboat'");
    ask(client, "watch", "'entity': 'ship', 'encoding': 'binary'");
    await_message(client, EP_MESSAGE_BINARY_SNAPSHOT);
    double shown = ep_replica_time(ep_client_replica(client));
    ask(client, "weapon.fire", "'entity': 'ship', 'weapon': 'laser'");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_NEAR(
        run_sql("world.db", "SELECT json_extract(params, '$.seen_at') FROM journal WHERE method = 'weapon.fire'"),
        shown, 1e-9);
}
