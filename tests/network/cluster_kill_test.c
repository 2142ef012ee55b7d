// Crewed ships going round three real nodes, while those are killed and their database is restarted.
#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/memory.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"
#include "tests/support/random.h"

enum {
    NODES = 3
};

/// Each ship counts its hops in its data, and each node counts its arrivals, so the two totals must agree.
static const char SCRIPT[] = "local BODIES = {'Earth', 'Moon', 'Mars'}\n"
                             "on('start', function() for n = 1, %d do\n"
                             "  local ship = call('entity.spawn', {class = 'shuttle', frame = 'Earth', orbit = "
                             "{altitude = 1e6 + 2e4 * (n %% 100),\n"
                             "    true_anomaly_deg = n // 100 * 30}, data = {n = n, hops = 0, at = 0}}).id\n"
                             "  call('entity.spawn', {class = 'character', frame = 'i:' .. ship, data = ship})\n"
                             "  call('timer.set', {name = ship, after = 1 + n / %d})\n"
                             "end end)\n"
                             "on('timer', function(timer)\n"
                             "  local data = call('entity.get', {entity = timer.name}).data\n"
                             "  local at = (data.at + 1 + (data.n + data.hops // 2) %% 2) %% 3\n"
                             "  call('entity.set', {entity = timer.name, merge = {at = at, hops = data.hops + 1}})\n"
                             "  call('entity.teleport', {entity = timer.name, frame = BODIES[at + 1],\n"
                             "    orbit = {altitude = 1e6 + 2e4 * (data.n %% 100), true_anomaly_deg = data.n // 100 * "
                             "30, inclination_deg = data.n %% 90}})\n"
                             "end)\n"
                             "on('node_entered', function(event)\n"
                             "  local count = call('data.get', {key = 'arrivals'}).value\n"
                             "  call('data.set', {key = 'arrivals', value = count + 1})\n"
                             "  call('timer.set', {name = event.entity, after = %g})\n"
                             "end)\n";

static const char *const NAMES[NODES] = {"earth", "moon", "mars"};
static const char *const OPTIONS[NODES] = {"", "--regions Moon", "--regions Mars"};

typedef struct tally {
    int ships, crew;
    double hops, arrivals;
    bool *is_seen; ///< By id.
} tally;

static void count_node(ep_client *admin, int ships, tally *sum)
{
    cJSON *entities = json_at(ask(admin, "entity.list", "'limit': %d", 2 * ships), "entities");
    for (const cJSON *entity = entities->child; entity != NULL; entity = entity->next) {
        long id = strtol(text_at(entity, "id"), NULL, 10);
        REQUIRE(id <= 2L * ships && !sum->is_seen[id], "entity %ld is in two places", id);
        sum->is_seen[id] = true;
        if (strcmp(text_at(entity, "class"), "shuttle") == 0) {
            sum->ships++;
            sum->hops += number_at(entity, "data.hops");
        } else {
            sum->crew++;
            EXPECT_TEXT(text_at(entity, "frame"), text("i:%s", text_at(entity, "data")));
        }
    }
    sum->arrivals += number_at(ask(admin, "data.get", "'key': 'arrivals'"), "value");
}

/// Once the clock stands, a node that was behind can still catch up and send more.
static void await_calm(ep_client *const *admins)
{
    ask(admins[0], "warp.set", "'rate': 0");
    const char *before = "";
    for (int calm = 0, round = 0; calm < 2; round++, usleep(100000)) {
        REQUIRE(round < 10 * PATIENCE, "the cluster never came to rest: %s", before);
        const char *state = "";
        bool is_idle = true;
        double tick = number_at(ask(admins[0], "server.get", "%s", ""), "tick");
        for (int i = 0; i < NODES; i++) {
            cJSON *status = ask(admins[i], "server.get", "%s", "");
            cJSON *cluster = ask(admins[i], "cluster.get", "%s", "");
            is_idle &= number_at(status, "tick") == tick && number_at(status, "warp") == 0 &&
                       number_at(cluster, "outbox") == 0 && cJSON_IsNull(json_at(cluster, "problem"));
            state = text("%s %s %s", state, text_at(status, "hash"), printed(json_at(cluster, "stuck")));
        }
        calm = is_idle && strcmp(state, before) == 0 ? calm + 1 : 0;
        before = state;
    }
}

Test(cluster_kill, every_crewed_ship_is_accounted_for)
{
    const int ships = count_from("CLUSTER_SHIPS", rounds(60, 1000));
    const int kills = count_from("CLUSTER_KILLS", rounds(6, 100));
    const int kills_per_restart = kills < 20 ? 3 : 10;
    database *directory = open_database();
    write_file("game.lua", text(SCRIPT, ships, ships, ships / 1000.0));
    write_file(
        "world.json",
        json_text(
            "{'script': 'game.lua', 'commands': [{'method': 'data.set', 'params': {'key': 'arrivals', 'value': 0}}]}"));
    server *nodes[NODES];
    for (int i = 0; i < NODES; i++) {
        nodes[i] = start_node(directory, "world.json", NAMES[i], OPTIONS[i]);
    }
    ep_random random = {23};
    for (int kill = 1; kill <= kills; kill++) {
        usleep((useconds_t)between(&random, 1e5, 7e5));
        int victim = (int)between(&random, 0, NODES);
        stop_server(nodes[victim], SIGKILL);
        if (kill % kills_per_restart == 0) {
            stop_database(directory, kill / kills_per_restart % 2 == 1 ? SIGQUIT : SIGINT);
            start_database(directory);
        }
        nodes[victim] = start_node(directory, "", NAMES[victim], "");
    }
    ep_client *admins[NODES];
    for (int i = 0; i < NODES; i++) {
        admins[i] = connect_as(nodes[i], "admin", false);
    }
    await_calm(admins);
    tally sum = {.is_seen = keep(ep_allocate(2 * (size_t)ships + 1), free)};
    for (int i = 0; i < NODES; i++) {
        count_node(admins[i], ships, &sum);
    }
    EXPECT_EQUAL(sum.ships, ships);
    EXPECT_EQUAL(sum.crew, ships);
    EXPECT_EQUAL(sum.arrivals, sum.hops);
    EXPECT_BETWEEN(sum.hops, ships, 1e9);
    for (int i = 0; i < NODES; i++) {
        EXPECT_EQUAL(stop_server(nodes[i], SIGTERM), 0);
        output_of("epicycle replay %s.db --verify", NAMES[i]);
    }
    EXPECT_CONTAINS(output_of("epicycle merge earth.db,moon.db,mars.db world.db"), text(" %d entities", 2 * ships));
    cr_log_info("%d ships made %.0f hand-offs through %d kills", ships, sum.hops, kills);
}
