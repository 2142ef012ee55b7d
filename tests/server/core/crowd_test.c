// Binary watches in a crowd, which share their searches and their deltas, and are encoded on workers.
#include <math.h>
#include <string.h>

#include "sim/math/vector.h"
#include "tests/support/fake_client.h"
#include "tests/support/random.h"

enum {
    PLAYERS = 48,
    ADMIN = PLAYERS,
    WALKERS = 150, ///< Their ids start at 1, and the players own the first.
    SIDE = 15
};
static const double STEP = 0.0125;
/// Degrees of the Moon's latitude to a metre.
static const double DEGREES = 3.3e-5;

typedef struct crowd {
    fake_host *test;
    fake_client *clients[PLAYERS];
    ep_random random;
    long turns;
} crowd;

static void order(const crowd *all, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(all->test, ADMIN, method, members), "ok");
}

static const char *place_at(double north, double east)
{
    return text("'surface': {'body': 'Moon', 'latitude_deg': %.8f, 'longitude_deg': %.8f}", north * DEGREES,
                east * DEGREES);
}

/// They stand 6 m apart, and the players are spread among them. `watch` has more of each watch's params.
static crowd *gather(size_t workers, const char *watch)
{
    test_world *place = open_test_world(" ");
    for (int i = 0; i < WALKERS; i++) {
        int spot = i * 37 % WALKERS;
        SPAWN(place, "'class': 'character', 'owner': 'p%d', %s", i,
              place_at(6 * (spot % SIDE), 6 * floor(1.0 * spot / SIDE)));
    }
    crowd *all = keep(EP_NEW(crowd), free);
    all->test = open_fake_host(place);
    all->test->core->context.settings.workers = workers;
    greet(all->test, ADMIN, EP_ROLE_ADMIN, "root");
    for (size_t i = 0; i < PLAYERS; i++) {
        all->clients[i] =
            open_fake_client(all->test, i, EP_ROLE_PLAYER, text("p%zu", i), text("'entity': '%zu', %s", i + 1, watch));
    }
    return all;
}

static void wait_for(crowd *all, double seconds)
{
    for (long steps = lround(seconds / STEP); steps > 0; steps--) {
        pass_time(all->test, STEP);
        for (size_t i = 0; i < PLAYERS; i++) {
            if (all->clients[i] != NULL) {
                service_fake_client(all->clients[i]);
            }
        }
    }
}

/// Everyone walks, and turns about once a second.
static void mill_about(crowd *all, double seconds)
{
    for (long turn = 0; turn < lround(10 * seconds); turn++) {
        const char *commands = "";
        for (long id = 1 + all->turns++ % 10; id <= WALKERS; id += 10) {
            commands = text(
                "%s%s{'method': 'character.control', 'params': {'entity': '%ld', 'move': [0, 0, -1], 'yaw_deg': %g}}",
                commands, commands[0] != '\0' ? "," : "", id, between(&all->random, -180, 180));
        }
        order(all, "batch", text("'commands': [%s]", commands));
        wait_for(all, 0.1);
    }
}

/// By brute force: the walkers by their distance from one of them.
static ep_keyed_list ranking_from(const crowd *all, ep_id viewer)
{
    ep_keyed_list ranking = {0};
    ep_entity_info eye = entity(all->test->place, text("%d", (int)viewer));
    for (ep_id id = 1; id <= WALKERS; id++) {
        ep_entity_info other;
        EXPECT(ep_world_get_entity(all->test->place->world, id, eye.frame, &other, &(ep_error){0}));
        EP_PUSH(&ranking, (ep_keyed_id){ep_distance(eye.pose.position, other.pose.position), id});
    }
    ep_keyed_sort(&ranking);
    return ranking;
}

/// In ticks, since the client's last record of the entity. It is infinite if there is none.
static double age_of(const fake_client *client, ep_id id)
{
    const ep_replica_entity *held = ep_replica_find_entity(client->replica, id);
    return held != NULL && held->sample_count > 0
               ? (double)(client->replica->head.tick - held->samples[held->sample_count - 1].tick)
               : INFINITY;
}

Test(crowd, each_holds_its_own_nearest_within_2_mm_though_few_search)
{
    enum {
        LIMIT = 40
    };
    crowd *all = gather(2, text("'limit': %d", LIMIT));
    for (size_t i = 0; i < PLAYERS; i += 2) {
        all->clients[i]->sky = STORM;
    }
    mill_about(all, 4);
    order(all, "warp.set", "'rate': 0");
    wait_for(all, 7);
    EXPECT(all->test->batches > 150);
    EXPECT_EQUAL(all->test->core->replicator.lone_count, 0);
    EXPECT_BETWEEN(all->test->core->replicator.surveys.count, 1, 13);
    for (size_t i = 0; i < PLAYERS; i++) {
        in_case("player %zu", i);
        ep_keyed_list ranking = ranking_from(all, i + 1);
        for (size_t rank = 0; rank < WALKERS; rank++) {
            const char *id = text("%d", (int)ranking.items[rank].id);
            bool is_held = !isinf(age_of(all->clients[i], ranking.items[rank].id));
            EXPECT(rank < LIMIT ? is_held : rank < LIMIT + LIMIT / 4 || !is_held);
            if (is_held) {
                EXPECT_VECTOR(sighting_of(all->clients[i], id, NULL).pose.position,
                              entity(all->test->place, id).pose.position, 0.002);
            }
        }
        ep_keyed_list_free(&ranking);
    }
}

Test(crowd, the_nearest_are_in_every_snapshot_and_the_rest_share_what_is_left_evenly)
{
    crowd *all = gather(0, "'budget': 96000");
    mill_about(all, 9);
    size_t fresh = 0;
    double oldest = 0;
    size_t sent = all->clients[0]->bytes_sent;
    for (size_t i = 0; i < PLAYERS; i++) {
        if (i % 2 == 0) {
            mill_about(all, 0.1);
        }
        ep_keyed_list ranking = ranking_from(all, i + 1);
        for (size_t rank = 0; rank < WALKERS; rank++) {
            fresh += rank < 20 && age_of(all->clients[i], ranking.items[rank].id) == 0;
            oldest = fmax(oldest, age_of(all->clients[i], ranking.items[rank].id));
        }
        ep_keyed_list_free(&ranking);
    }
    EXPECT_BETWEEN(fresh, 0.98 * 20 * PLAYERS, 20 * PLAYERS);
    // A copy is right for the second that its walker goes straight. After that it waits its turn: some 270 bytes a
    // snapshot are left for 122 walkers of about 15 bytes each, which is a lap of 0.35 s.
    EXPECT_BETWEEN(oldest / 64, 0.35, 1 + 0.35);
    EXPECT_BETWEEN((double)(all->clients[0]->bytes_sent - sent) * 8 / (0.05 * PLAYERS), 60000, 1.03 * 96000);
}

static uint64_t hash_of_run(size_t workers, uint64_t *world)
{
    crowd *all = gather(workers, "'limit': 60, 'budget': 128000");
    mill_about(all, 1.5);
    uint64_t hash = 0;
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT(all->clients[i]->packets_by_udp > 25);
        hash = ep_hash_mix(hash, all->clients[i]->payload_hash);
    }
    EXPECT((all->test->batches > 0) == (workers > 0));
    *world = ep_world_hash(all->test->place->world);
    return hash;
}

Test(crowd, the_packets_and_the_world_are_the_same_for_any_number_of_threads)
{
    uint64_t world;
    uint64_t packets = hash_of_run(0, &world);
    static const size_t WORKERS[] = {1, 2, 7};
    for (size_t i = 0; i < EP_COUNT(WORKERS); i++) {
        uint64_t other_world;
        EXPECT(hash_of_run(WORKERS[i], &other_world) == packets && other_world == world);
    }
}

Test(crowd, a_newcomer_appears_and_goes_for_everyone)
{
    crowd *all = gather(2, "'rate': 20");
    mill_about(all, 2);
    order(all, "entity.spawn", text("'name': 'late', 'class': 'character', %s", place_at(900, 0)));
    ep_id late = entity(all->test->place, "late").id;
    mill_about(all, 0.6);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT(!isinf(age_of(all->clients[i], late)));
    }
    order(all, "entity.remove", "'entity': 'late'");
    mill_about(all, 0.6);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT_CONTAINS(printed(all->clients[i]->notices), text("{\"id\":\"%d\",\"gone\":true}", (int)late));
    }
}

Test(crowd, a_shared_search_opens_no_cabin_and_shows_no_secret)
{
    crowd *all = gather(2, "'rate': 20");
    order(all, "entity.spawn",
          text("'name': 'ship', 'class': 'shuttle', 'owner': 'p0', 'owner_data': 'for p0', 'server_data': 'secret', %s",
               place_at(-40, 0)));
    order(all, "entity.spawn", "'name': 'stowaway', 'class': 'character', 'frame': 'ship/interior'");
    mill_about(all, 1.5);
    ep_id stowaway = entity(all->test->place, "stowaway").id;
    for (size_t i = 0; i < PLAYERS; i++) {
        const char *told = printed(all->clients[i]->notices);
        EXPECT(isinf(age_of(all->clients[i], stowaway)) == (i != 0));
        EXPECT((strstr(told, "for p0") != NULL) == (i == 0) && strstr(told, "secret") == NULL);
    }

    // Whoever goes in is sent to nobody outside from then on, and sees who else is there.
    order(all, "entity.teleport", "'entity': '2', 'frame': 'ship/interior', 'position': [1, 0, 1]");
    wait_for(all, 1);
    for (size_t i = 0; i < PLAYERS; i++) {
        ep_sighting seen;
        bool is_seen_inside = ep_replica_get(all->clients[i]->replica, 2, NULL, &seen) && seen.frame[0] == 'i';
        EXPECT(is_seen_inside == (i < 2) && isinf(age_of(all->clients[i], stowaway)) == (i >= 2));
    }
}

Test(crowd, anything_may_happen_to_a_client_while_a_worker_has_it)
{
    crowd *all = gather(2, "'rate': 20");
    mill_about(all, 1);
    all->test->are_workers_stuck = true;
    wait_for(all, 0.1);
    EXPECT(all->test->batch != NULL);
    int64_t tick = ep_world_tick(all->test->place->world);

    all->clients[0] = NULL;
    hang_up(all->test, 0);
    request(all->test, 1, "watch", "'entity': '2', 'encoding': 'binary', 'limit': 5000");
    order(all, "entity.remove", "'entity': '100'");
    order(all, "class.set", "'class': {'name': 'character', 'kind': 'character', 'mass': 70, 'size': [0.6, 1.8, 0.6]}");
    all->clients[2]->address.bytes[1]++;
    wait_for(all, 0.6);
    EXPECT(ep_world_tick(all->test->place->world) > tick + 30);

    all->test->are_workers_stuck = false;
    order(all, "warp.set", "'rate': 0");
    wait_for(all, 4);
    for (size_t i = 1; i < PLAYERS; i += i < 3 ? 1 : 9) {
        in_case("player %zu", i);
        EXPECT_CONTAINS(printed(all->clients[i]->notices), "replica.reset");
        EXPECT(all->clients[i]->heard_by_udp > all->test->now - 0.1);
        expect_in_step(all->clients[i]);
    }
}
