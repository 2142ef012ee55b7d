// Three real cores and a model of their directory, under a seed's crashes, partitions, lost and repeated mail and
// skewed clocks. A node's disk is a second world that replays each commit, and a crash goes back to that.
#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "server/core/state.h"
#include "server/session/membership.h"
#include "server/session/warp.h"
#include "sim/base/text.h"
#include "sim/cluster/addresses.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/handoff/departure.h"
#include "tests/simulator/directory_model.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"
#include "tests/support/program.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

enum {
    SHIPS = 6,
    ENTITIES = 3 * SHIPS,
    TICK_HZ = 8
};

// Seconds.
static const double STEP = 0.02;
static const double STORM = 12;
static const double LONGEST_CALM = 120;

static const char *const BODIES[MODEL_REGIONS] = {"Terra", "Luna", "Minor"};

typedef struct simulated_node {
    ep_world *world, *disk;
    ep_core *core;       ///< NULL while it is down.
    double offset, pace; ///< Of its own clock.
    double deadline, restart_at, cut_off_until;
    const ep_commit *commit;
    double commit_due;
    char *request, *answer; ///< On their way.
    double mail_due;
} simulated_node;

typedef struct simulated_cluster {
    ep_random random;
    double now;
    bool is_calm;
    directory_model directory;
    simulated_node nodes[MODEL_NODES];
    const char *verdict; ///< NULL while all is well.
    uint64_t arrivals;
} simulated_cluster;

static bool happens(simulated_cluster *run, double chance)
{
    return !run->is_calm && between(&run->random, 0, 1) < chance;
}

static int any(simulated_cluster *run, int count)
{
    return (int)between(&run->random, 0, count);
}

static double time_on(const simulated_cluster *run, const simulated_node *node)
{
    return node->offset + node->pace * run->now;
}

static void tell(simulated_cluster *run, simulated_node *node, ep_io_event event)
{
    event.now = event.unix_time = time_on(run, node);
    ep_core_output output = ep_core_handle(node->core, &event);
    node->deadline = output.deadline;
    for (const ep_effect *effect = output.effects; effect < output.effects + output.count; effect++) {
        double delay = scaled_between(&run->random, 0.001, run->is_calm ? 0.01 : 0.3);
        if (effect->kind == EP_PERSIST) {
            node->commit = effect->commit;
            node->commit_due = run->now + delay;
        } else if (effect->kind == EP_EXCHANGE) {
            EXPECT(node->request == NULL && node->answer == NULL);
            node->request = ep_text_copy((const char *)effect->bytes);
            node->mail_due = run->now + delay;
        }
    }
}

static void count_traveller(void *context, ep_id id, const char *frame)
{
    (void)frame;
    ((int *)context)[id]++;
}

/// By what is on the disks, each entity is in one world, or else in one letter that its destination has yet to take.
static void take_census(simulated_cluster *run)
{
    int places[ENTITIES + 1] = {0};
    for (int from = 0; from < MODEL_NODES; from++) {
        const ep_world *disk = run->nodes[from].disk;
        for (ep_id id = ep_world_next_entity(disk, 0); id != 0; id = ep_world_next_entity(disk, id)) {
            places[id]++;
        }
        for (int to = 0; to < MODEL_NODES; to++) {
            uint64_t seq = ep_ledger_count(run->nodes[to].disk, EP_LEDGER_RECEIVED, MODEL_NAMES[from]);
            while (++seq <= ep_ledger_count(disk, EP_LEDGER_SENT, MODEL_NAMES[to])) {
                const char *letter = ep_letter_in_outbox(disk, MODEL_NAMES[to], seq);
                ep_visit_travellers(letter != NULL ? letter : "", count_traveller, places);
            }
        }
    }
    for (int id = 1; id <= ENTITIES && run->verdict == NULL; id++) {
        if (places[id] != 1) {
            run->verdict = places[id] == 0 ? "an entity is lost" : "an entity is in two places";
        }
    }
}

static void store(simulated_cluster *run, simulated_node *node)
{
    ep_error error;
    ep_play_status status = EP_PLAYING;
    for (size_t played = 0; status == EP_PLAYING;) {
        status = ep_play_step(node->disk, node->commit, &played, EP_THE_END, SIZE_MAX, &error);
        ep_world_take_events(node->disk, &(size_t){0});
    }
    REQUIRE(status == EP_PLAY_AT_END, "a commit does not replay: %s", error.message);
    REQUIRE(!ep_differs_from_commit(node->disk, node->commit), "a commit replays to another hash");
    node->commit = NULL;
    take_census(run);
}

static void drop_mail(simulated_node *node)
{
    free(node->request);
    free(node->answer);
    node->request = node->answer = NULL;
}

static void shut_down(simulated_cluster *run, simulated_node *node)
{
    if (node->core != NULL) {
        run->arrivals += node->core->context.node->arrivals;
        ep_core_destroy(node->core);
        ep_world_destroy(node->world);
    }
    drop_mail(node);
    node->core = NULL;
    node->commit = NULL;
}

/// The last commit may have held, and the last request may still reach the directory.
static void crash(simulated_cluster *run, simulated_node *node)
{
    if (node->commit != NULL && happens(run, 0.5)) {
        store(run, node);
    }
    if (node->request != NULL && happens(run, 0.5)) {
        free(model_exchange(&run->directory, run->now, node->request));
    }
    shut_down(run, node);
    node->restart_at = run->now + scaled_between(&run->random, 0.02, 3);
}

static void start(simulated_cluster *run, simulated_node *node)
{
    node->offset = between(&run->random, 0, 1e6);
    node->pace = between(&run->random, 0.8, 1.25);
    node->world = ep_world_copy(node->disk);
    node->core =
        ep_core_create(node->world, &(ep_core_settings){.warp = run->directory.rate, .epoch = 1}, time_on(run, node));
    tell(run, node, (ep_io_event){.kind = EP_TIMER});
}

static void carry_mail(simulated_cluster *run, simulated_node *node)
{
    if (run->now < node->cut_off_until || happens(run, 0.08)) {
        drop_mail(node);
        tell(run, node, (ep_io_event){.kind = EP_EXCHANGED, .failure = &(ep_error){.message = "lost"}});
    } else if (node->request != NULL) {
        if (happens(run, 0.1)) {
            free(model_exchange(&run->directory, run->now, node->request));
        }
        char *answer = model_exchange(&run->directory, run->now, node->request);
        drop_mail(node);
        node->answer = answer;
        node->mail_due = run->now + scaled_between(&run->random, 0.001, run->is_calm ? 0.01 : 0.3);
    } else {
        char *answer = node->answer;
        node->answer = NULL;
        tell(run, node, (ep_io_event){.kind = EP_EXCHANGED, .bytes = (const uint8_t *)answer, .size = strlen(answer)});
        free(answer);
    }
}

/// Half are put at the edge of a moon's sphere, to leave it by their own flight. Each has a place of its own.
static void send_ship_off(simulated_cluster *run, simulated_node *node)
{
    int ship = any(run, SHIPS);
    int body = any(run, MODEL_REGIONS);
    bool escapes = body > 0 && happens(run, 0.5);
    ep_id_text id = ep_id_as_text(1 + 3 * (ep_id)ship);
    ep_vec3 position = {0, escapes ? 6.2e7 : 2e7, 1e5 * ship};
    ep_vec3 velocity = {escapes ? 0 : 500, escapes ? 4e6 : 0, 0};
    ep_placement where = {.frame = BODIES[body], .position = &position, .velocity = &velocity};
    ep_command teleport = {.method = EP_ENTITY_TELEPORT, .params.teleport = {.entity = id.text, .where = where}};
    ep_submit(&node->core->context, NULL, &teleport, NULL, &(ep_error){0});
}

static void set_rate(simulated_node *node, double rate)
{
    node->core->context.order = (ep_warp_order){.rate = rate, .until = INT64_MAX};
    ep_review_warp(&node->core->context);
}

static void meddle(simulated_cluster *run, simulated_node *node)
{
    static const double RATES[] = {0, 1, 1, 4};
    if (happens(run, 0.08)) {
        send_ship_off(run, node);
    } else if (happens(run, 0.003)) {
        ep_class_def class = {.name = "buoy", .mass = 1 + any(run, 1000)};
        EXPECT(ep_submit(&node->core->context, NULL,
                         &(ep_command){.method = EP_CLASS_SET, .params.class_set = {&class}}, NULL, &(ep_error){0}));
    } else if (happens(run, 0.002)) {
        set_rate(node, RATES[any(run, EP_COUNT(RATES))]);
    } else if (time_on(run, node) < node->deadline) {
        return;
    }
    tell(run, node, (ep_io_event){.kind = EP_TIMER});
}

static void step_node(simulated_cluster *run, simulated_node *node)
{
    if (node->core == NULL) {
        if (run->now >= node->restart_at) {
            start(run, node);
        }
        return;
    }
    meddle(run, node);
    if (node->commit != NULL && run->now >= node->commit_due) {
        store(run, node);
        tell(run, node, (ep_io_event){.kind = EP_STORED});
    }
    if ((node->request != NULL || node->answer != NULL) && run->now >= node->mail_due) {
        carry_mail(run, node);
    }
    if (happens(run, 0.1)) {
        tell(run, node, (ep_io_event){.kind = EP_MAIL});
    }
    if (happens(run, 0.002)) {
        node->cut_off_until = run->now + scaled_between(&run->random, 0.1, 4);
    }
    if (happens(run, 0.004)) {
        crash(run, node);
    }
}

static void step(simulated_cluster *run)
{
    run->now += STEP;
    for (int i = 0; i < MODEL_NODES; i++) {
        step_node(run, &run->nodes[i]);
    }
    if (happens(run, 0.004)) {
        model_lose_mail(&run->directory);
    }
    if (happens(run, 0.003)) {
        int region = any(run, MODEL_REGIONS);
        run->directory.hosts[region] = any(run, MODEL_NODES);
    }
}

static bool is_at_rest(const simulated_cluster *run, const simulated_node *node)
{
    if (node->core == NULL || node->core->context.warp != 0 ||
        ep_world_tick(node->world) != (int64_t)run->directory.tick || ep_letters_waiting(&node->core->context) > 0 ||
        ep_ledger_count(node->world, EP_LEDGER_RECEIVED, EP_EVERY_NODE) != run->directory.log.letters.count) {
        return false;
    }
    bool is_home = !ep_has_register(node->world) || !ep_is_other_node(node->world, ep_home_node(node->world));
    EP_EACH (entry, &node->world->state.entities.entries) {
        is_home &= entry->entity == NULL ||
                   !ep_is_other_node(node->world, ep_host_node(node->world, entry->entity->course.frame));
    }
    for (int i = 0; i < MODEL_REGIONS; i++) {
        const char *host = ep_ledger_get(node->world, EP_LEDGER_REGIONS, run->directory.regions[i]);
        is_home &= host != NULL && strcmp(host, MODEL_NAMES[run->directory.hosts[i]]) == 0;
    }
    return is_home;
}

static void come_to_rest(simulated_cluster *run)
{
    run->is_calm = true;
    for (int resting = 0; resting < MODEL_NODES && run->verdict == NULL;) {
        step(run);
        simulated_node *first = &run->nodes[0];
        if (first->core != NULL && first->core->context.warp != 0) {
            set_rate(first, 0);
            tell(run, first, (ep_io_event){.kind = EP_TIMER});
        }
        for (resting = 0; resting < MODEL_NODES && is_at_rest(run, &run->nodes[resting]);) {
            resting++;
        }
        run->verdict = run->now > STORM + LONGEST_CALM ? "it never comes to rest" : run->verdict;
    }
}

/// Whether the forwarding addresses lead from a node to the entity.
static bool leads_to(const simulated_cluster *run, int node, ep_id id)
{
    ep_forwarding address;
    for (int hop = 0; hop < MODEL_NODES; hop++) {
        const ep_world *world = run->nodes[node].world;
        if (ep_world_has_entity(world, id)) {
            return true;
        }
        node = ep_get_forwarding(world, ep_id_as_text(id).text, &address) ? address.node[0] - 'a'
                                                                          : run->directory.hosts[0];
    }
    return false;
}

static void check_outcome(const simulated_cluster *run)
{
    const ep_class_def *first = ep_world_get_class(run->nodes[0].world, "buoy", &(ep_error){0});
    size_t entities = 0;
    for (int i = 0; i < MODEL_NODES; i++) {
        const ep_world *world = run->nodes[i].world;
        const ep_class_def *own = ep_world_get_class(world, "buoy", &(ep_error){0});
        EXPECT_EQUAL(own != NULL ? own->mass : 0, first != NULL ? first->mass : 0);
        entities += ep_world_stats(world).entities;
        EXPECT(ep_has_register(world) == (i == run->directory.hosts[0]));
        for (ep_id id = 1; id <= ENTITIES; id++) {
            REQUIRE(leads_to(run, i, id), "the trail from node %d does not lead to entity %" PRIu64, i, id);
        }
    }
    EXPECT_EQUAL(entities, ENTITIES);
}

/// Each ship has a character and a crate aboard. The world keeps only their classes, so that a restart is quick.
static ep_world *first_world(void)
{
    test_world *place = open_test_world(
        "'tick_hz': %d, 'systems': [{'id': 'LAB', 'name': 'Terra', 'gm': 4e14, 'radius': 6e6, 'bodies': ["
        "{'name': 'Luna', 'gm': 4.9e12, 'radius': 1e6, 'orbit': {'semi_major_axis': 3.9e8}},"
        "{'name': 'Minor', 'gm': 6e11, 'radius': 1e6, 'orbit': {'semi_major_axis': 9e8}}]}]",
        TICK_HZ);
    ep_error error;
    ep_class_def classes[] = {*ep_world_get_class(place->world, "shuttle", &error),
                              *ep_world_get_class(place->world, "character", &error),
                              *ep_world_get_class(place->world, "crate", &error)};
    ep_world_def definition = *ep_world_definition(place->world);
    definition.classes = classes;
    definition.class_count = EP_COUNT(classes);
    place = test_world_around(ep_world_create(&definition, &error));
    for (int i = 0; i < SHIPS; i++) {
        SPAWN(place, "'name': 'ship%d', 'class': 'shuttle', 'orbit': {'altitude': %de6}", i, i + 1);
        SPAWN(place, "'class': 'character', 'owner': 'p%d', 'frame': 'ship%d/interior'", i, i);
        SPAWN(place, "'class': 'crate', 'frame': 'ship%d/interior', 'position': [1, -1.9, -7]", i);
    }
    run_for(place, 5);
    return place->world;
}

/// What went wrong, or NULL.
static const char *simulate(ep_world *world, uint64_t seed, planted_fault fault, uint64_t *arrivals)
{
    simulated_cluster run = {.random = {seed},
                             .directory = {.fault = fault,
                                           .regions = {EP_HOME_REGION, LUNA_FRAME, "b:g:milky-way/s:LAB/b:1"},
                                           .hosts = {0, 1, 2},
                                           .tick_hz = TICK_HZ,
                                           .tick = (double)ep_world_tick(world),
                                           .rate = 1}};
    for (int i = 0; i < MODEL_NODES; i++) {
        ep_node_command join = {.method = EP_NODE_JOIN,
                                .node = MODEL_NAMES[i],
                                .cluster = "x",
                                .block = (ep_id)i + 1,
                                .is_founder = i == 0};
        run.nodes[i].disk = ep_world_copy(world);
        EXPECT(ep_world_apply_node_command(run.nodes[i].disk, &join, &(ep_notice){0}, NULL, &(ep_error){0}));
    }
    while (run.now < STORM && run.verdict == NULL) {
        step(&run);
    }
    come_to_rest(&run);
    if (run.verdict == NULL && fault == NO_FAULT) {
        check_outcome(&run);
    }
    for (int i = 0; i < MODEL_NODES; i++) {
        shut_down(&run, &run.nodes[i]);
        ep_world_destroy(run.nodes[i].disk);
    }
    model_free(&run.directory);
    *arrivals += run.arrivals;
    return run.verdict;
}

Test(cluster_simulator, no_entity_is_ever_lost_or_in_two_places)
{
    EXPECT(sodium_init() >= 0);
    ep_world *world = first_world();
    const char *chosen = getenv("CLUSTER_SEED");
    uint64_t first = chosen != NULL ? strtoull(chosen, NULL, 10) : 1;
    uint64_t count = chosen != NULL ? 1 : (uint64_t)count_from("CLUSTER_SEEDS", rounds(40, 10000));
    uint64_t arrivals = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        in_case("CLUSTER_SEED=%" PRIu64 " tools/test --filter 'cluster_simulator/*'", seed);
        const char *verdict = simulate(world, seed, NO_FAULT, &arrivals);
        REQUIRE(verdict == NULL, "%s", verdict);
    }
    EXPECT(chosen != NULL || arrivals > 5 * count);
    cr_log_info("%" PRIu64 " seeds made %" PRIu64 " hand-offs", count, arrivals);
}

static bool is_caught(planted_fault fault, const char *wanted)
{
    EXPECT(sodium_init() >= 0);
    ep_world *world = first_world();
    for (uint64_t seed = 1; seed <= 40; seed++) {
        const char *verdict = simulate(world, seed, fault, &(uint64_t){0});
        if (verdict != NULL && strcmp(verdict, wanted) == 0) {
            return true;
        }
    }
    return false;
}

Test(cluster_simulator, it_catches_a_destination_that_does_not_check_seq)
{
    EXPECT(is_caught(SEQ_UNCHECKED, "an entity is in two places"));
}

Test(cluster_simulator, it_catches_an_outbox_that_is_cleared_too_soon)
{
    EXPECT(is_caught(CLEARED_WHEN_POSTED, "an entity is lost"));
}
