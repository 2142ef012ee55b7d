// Real nodes with a real PostgreSQL.
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "sim/math/vector.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"
#include "tests/support/test_world.h"

#define TO_THE_MOON "'frame': 'Moon', 'orbit': {'altitude': 1e5}"

static ep_client *admin_of(const server *host)
{
    return connect_as(host, "admin", false);
}

static void await_entity(ep_client *admin, const char *name)
{
    await_answer(admin, "entity.get", text("'entity': '%s'", name), "name", text("'%s'", name));
}

static void expect_moved(ep_client *client, const char *method, const char *members, const server *to)
{
    ep_error error;
    EXPECT(ep_client_call(client, method, json_text("{%s}", members), &error) == NULL);
    EXPECT_TEXT(ep_reason_name(error.reason), "moved");
    EXPECT_CONTAINS(error.message, to->address);
}

Test(cluster, the_courier_reaches_the_moon_on_another_node_just_where_one_server_puts_it)
{
    database *directory = open_database();
    server *earth = start_node(directory, "demo", "earth", "--warp 0");
    server *moon = start_node(directory, "demo", "moon", "--regions Moon");
    ep_client *here = admin_of(earth);
    ep_client *there = admin_of(moon);
    expect_moved(there, "entity.get", "'entity': 'courier'", earth);
    // The clock is set on one node, and stopped on the other.
    ask(there, "warp.set", "'rate': 200000, 'until': %.0f", 6 * DAY);
    await_entity(there, "courier");
    await_answer(here, "server.get", "", "warp", "1");
    ask(here, "warp.set", "'rate': 0");
    await_answer(there, "server.get", "", "warp", "0");
    expect_moved(here, "maneuver.list", "'entity': 'courier'", moon);
    EXPECT_EQUAL(stop_server(earth, SIGTERM) + stop_server(moon, SIGTERM), 0);
    output_of("epicycle replay earth.db --verify && epicycle replay moon.db --verify");

    output_of("epicycle merge earth.db,moon.db world.db");
    ep_client *merged = admin_of(start_server("--warp 0"));
    test_world *alone = open_bundled("demo");
    run_ticks(alone, (int64_t)number_at(ask(merged, "server.get", "%s", ""), "tick"));
    EXPECT_BETWEEN(ep_world_time(alone->world), 6 * DAY, 7 * DAY);
    cJSON *courier = ask(merged, "entity.get", "'entity': 'courier'");
    EXPECT_TEXT(text_at(courier, "frame"), MOON_FRAME);
    EXPECT_VECTOR(vector_at(courier, "position"), entity(alone, "courier").pose.position, 0);
    EXPECT_EQUAL(number_at(ask(merged, "server.get", "%s", ""), "entities"), ep_world_stats(alone->world).entities);
}

Test(cluster, a_world_whose_players_choose_the_warp_is_served_with_a_warning)
{
    database *directory = open_database();
    write_file("warp.json", json_text("{'players': {'choose_warp': true}}"));
    start_node(directory, "warp.json", "earth", "");
    EXPECT_CONTAINS(read_file(".server"), "players.choose_warp has no effect in a cluster");
}

static void expect_refused(const database *directory, const char *world, const char *name, const char *save,
                           const char *part)
{
    expect_failure(1,
                   text("epicycle serve %s --listen 127.0.0.1:0 --db %s --cluster %s --node %s", world, save,
                        directory->url, name),
                   part);
}

Test(cluster, a_node_that_would_corrupt_it_is_refused_by_name_and_changes_nothing)
{
    database *directory = open_database();
    server *earth = start_node(directory, "demo", "earth", "");
    server *moon = start_node(directory, "demo", "moon", "--regions Moon");
    output_of("epicycle backup earth.db old-earth.db && epicycle backup moon.db old-moon.db");
    const char *before = output_of("sha256sum old-earth.db old-moon.db");
    expect_refused(directory, "", "earth", "old-earth.db", "node \"earth\" is running already");
    expect_refused(directory, "", "moon", "old-earth.db", "is the save of node \"earth\"");
    expect_refused(directory, "sol", "mars", "new.db", "a different world");
    expect_refused(directory, "demo --regions Moon", "luna", "new.db", "the region Moon is on node \"moon\"");
    expect_failure(1, "epicycle serve --db old-moon.db --listen 127.0.0.1:0", "is node \"moon\" of a cluster");
    expect_failure(2, "epicycle serve --cluster postgresql:// --node 'a b'", "a node's name is");
    expect_failure(2, "epicycle serve --regions Moon", "--regions needs it");
    expect_failure(1, "epicycle merge earth.db,moon.db new.db", "earth.db");

    ask(admin_of(earth), "entity.teleport", "'entity': 'station', " TO_THE_MOON);
    await_entity(admin_of(moon), "station");
    await_answer(admin_of(earth), "cluster.get", "", "outbox", "0");
    EXPECT_EQUAL(stop_server(earth, SIGTERM) + stop_server(moon, SIGTERM), 0);
    expect_refused(directory, "", "earth", "old-earth.db", "older than the directory: it has sent 0 letters");
    expect_refused(directory, "", "moon", "old-moon.db", "older than the directory: it has received 0 letters");
    expect_refused(directory, "demo", "moon", "new.db", "has joined already");
    expect_failure(1, "epicycle merge earth.db,old-moon.db new.db", "the save of node \"moon\" is older");
    expect_failure(1, "epicycle merge earth.db new.db", "the save of node \"moon\" is missing");
    output_of("psql %s -c \"UPDATE epicycle.cluster SET versions = 'rules 99'\"", directory->url);
    expect_refused(directory, "", "earth", "earth.db", "different rules");
    output_of("psql %s -c 'DROP SCHEMA epicycle CASCADE'", directory->url);
    expect_refused(directory, "", "earth", "earth.db", "another cluster");
    EXPECT_TEXT(output_of("sha256sum old-earth.db old-moon.db"), before);
    EXPECT(access("new.db", F_OK) != 0);
}

Test(cluster, a_process_whose_lease_is_taken_stops)
{
    database *directory = open_database();
    server *earth = start_node(directory, "demo", "earth", "");
    output_of("psql %s -c 'UPDATE epicycle.node SET epoch = epoch + 1'", directory->url);
    await_text(".server", "another process has taken the lease of node \"earth\"");
    EXPECT_EQUAL(stop_server(earth, SIGTERM), 1);
}

Test(cluster, play_goes_on_and_crossings_wait_while_the_database_or_a_node_is_away)
{
    database *directory = open_database();
    ep_client *here = admin_of(start_node(directory, "demo", "earth", ""));
    server *moon = start_node(directory, "demo", "moon", "--regions Moon");
    await_answer(here, "cluster.get", "", "nodes.1.up", "true");
    stop_database(directory, SIGQUIT);
    while (json_at(ask(here, "cluster.get", "%s", ""), "problem") == NULL ||
           cJSON_IsNull(json_at(ask(here, "cluster.get", "%s", ""), "problem"))) {
        usleep(10000);
    }
    ask(here, "entity.teleport", "'entity': 'ring', " TO_THE_MOON);
    EXPECT_TEXT(text_at(ask(here, "entity.get", "'entity': 'ring'"), "frame"), MOON_FRAME);
    start_database(directory);
    await_entity(admin_of(moon), "resident");

    await_answer(here, "cluster.get", "", "outbox", "0");
    stop_server(moon, SIGKILL);
    const char *id = text_at(ask(here, "entity.spawn", "'name': 'late', " TO_THE_MOON), "id");
    cJSON *waiting = await_answer(here, "cluster.get", "", "departing.0.entity", text("'%s'", id));
    EXPECT_TEXT(text_at(waiting, "departing.0.to"), "moon");
    await_answer(here, "cluster.get", "", "transit.0.letters", "1");
    await_entity(admin_of(start_node(directory, "demo", "moon", "")), "late");
}

Test(cluster, patches_bans_scripts_and_events_reach_every_node_even_one_that_joins_later)
{
    database *directory = open_database();
    server *earth = start_node(directory, "demo", "earth", "");
    ep_client *here = admin_of(earth);
    ep_client *there = admin_of(start_node(directory, "demo", "moon", "--regions Moon"));
    ask(there, "class.set", "'class': {'name': 'buoy', 'mass': 7}");
    ask(there, "player.ban", "'account': 'mallory', 'reason': 'ramming'");
    ask(there, "script.set",
        "'source': 'on([[custom]], function(e) call([[data.set]], {key = e.name, value = e.data}) end) "
        "action([[hail]], function() call([[event.emit]], {name = [[hail]], data = 5, region = [[Mars]]}) end)'");
    server *mars = start_node(directory, "demo", "mars", "--regions Mars");
    ep_client *far = admin_of(mars);
    await_answer(far, "class.get", "'class': 'buoy'", "mass", "7");
    await_answer(here, "cluster.get", "", "regions.1.node", "'mars'");
    await_answer(here, "action.call", "'name': 'hail'", "", "{}");
    await_answer(far, "data.get", "'key': 'hail'", "value", "5");
    EXPECT_EQUAL(count_at(ask(here, "data.list", "'prefix': 'hail'"), "entries"), 0);
    const server *hosts[] = {earth, mars};
    for (size_t i = 0; i < EP_COUNT(hosts); i++) {
        ep_error error;
        ep_client_options options = {.server = hosts[i]->address, .token = token_of("player", "mallory")};
        EXPECT(ep_client_connect(&options, &error) == NULL);
        EXPECT_CONTAINS(error.message, "banned: ramming");
    }
}

Test(cluster, a_save_is_split_and_its_regions_are_moved_and_drained_live)
{
    database *directory = open_database();
    output_of("epicycle run demo --for 10m --save old.db");
    server *earth = start_node(directory, "old.db", "earth", "");
    server *spare = start_node(directory, "old.db", "spare", "--regions Moon");
    ep_client *here = admin_of(earth);
    ep_client *there = admin_of(spare);
    double entities = number_at(ask(here, "server.get", "%s", ""), "entities");
    await_answer(here, "cluster.get", "", "nodes.1.up", "true");
    expect_failure(1, text("epicycle ctl move Earth spore --server %s", earth->address), "did you mean \"spare\"");
    output_of("epicycle ctl move Earth spare --server %s", earth->address);
    await_answer(there, "server.get", "", "entities", text("%.0f", entities));
    EXPECT_TEXT(text_at(ask(there, "entity.get", "'entity': 'shuttle'"), "motion"), "landed");
    EXPECT_CONTAINS(output_of("epicycle ctl cluster --server %s", spare->address), "regions:");
    EXPECT_CONTAINS(
        output_of("curl -sf -H 'Authorization: Bearer %s' %s/metrics", token_of("admin", "ada"), spare->address),
        "epicycle_cluster_arrivals_total 6\n");
    ask(there, "save.checkpoint", "%s", "");
    ask(here, "save.checkpoint", "%s", "");

    output_of("epicycle ctl drain spare --server %s", spare->address);
    await_answer(here, "server.get", "", "entities", text("%.0f", entities));
    await_answer(there, "cluster.get", "", "outbox", "0");
    EXPECT_EQUAL(stop_server(earth, SIGTERM) + stop_server(spare, SIGTERM), 0);
    // Every checkpoint is checked, so also the one at which the entities were away.
    output_of("epicycle replay earth.db --verify && epicycle replay spare.db --verify");
    EXPECT_CONTAINS(output_of("epicycle merge earth.db world.db"), text("%.0f entities", entities));
}

Test(cluster, a_large_letter_crosses_a_directory_that_requires_tls)
{
    database *directory = open_database();
    output_of("cd postgres/data && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
              "-keyout server.key -out server.crt && chmod 600 server.key && chown --reference . server.key && "
              "echo 'ssl = on' >>postgresql.conf");
    stop_database(directory, SIGINT);
    directory->url = text("%s?sslmode=require", directory->url);
    start_database(directory);
    ep_client *here = admin_of(start_node(directory, "demo", "earth", ""));
    ep_client *there = admin_of(start_node(directory, "demo", "moon", "--regions Moon"));
    for (int i = 0; i < 40; i++) {
        ask(here, "entity.spawn", "'frame': 'Mars', 'orbit': {'altitude': %de6}, 'data': '%04000d'", i + 1, i);
    }
    await_answer(here, "cluster.get", "", "nodes.1.up", "true");
    ask(here, "cluster.move", "'region': 'Mars', 'to': 'moon'");
    await_answer(there, "server.get", "", "entities", "40");
}
