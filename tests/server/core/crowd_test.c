// Binary watches in a crowd, which share their searches and their deltas, and are encoded on workers.
#include <math.h>
#include <string.h>

#include "sim/math/vector.h"
#include "tests/support/fake_crowd.h"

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
    give_order(all, "warp.set", "'rate': 0");
    let_pass(all, 7);
    EXPECT(all->test->batches > 150);
    EXPECT_EQUAL(all->test->core->replicator.lone_count, 0);
    EXPECT_BETWEEN(all->test->core->replicator.surveys.count, 1, 13);
    for (size_t i = 0; i < PLAYERS; i++) {
        in_case("player %zu", i);
        ep_keyed_list ranking = ranking_from(all, i + 1);
        for (size_t rank = 0; rank < WALKERS; rank++) {
            const char *id = text("%d", (int)ranking.items[rank].id);
            bool is_held = !isinf(record_age(all->clients[i], ranking.items[rank].id));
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
            fresh += rank < 20 && record_age(all->clients[i], ranking.items[rank].id) == 0;
            oldest = fmax(oldest, record_age(all->clients[i], ranking.items[rank].id));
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
    give_order(all, "entity.spawn", text("'name': 'late', 'class': 'character', %s", place_at(900, 0)));
    ep_id late = entity(all->test->place, "late").id;
    mill_about(all, 0.6);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT(!isinf(record_age(all->clients[i], late)));
    }
    give_order(all, "entity.remove", "'entity': 'late'");
    mill_about(all, 0.6);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT_CONTAINS(printed(all->clients[i]->notices), text("{\"id\":\"%d\",\"gone\":true}", (int)late));
    }
}

Test(crowd, a_shared_search_opens_no_cabin_and_shows_no_secret)
{
    crowd *all = gather(2, "'rate': 20");
    give_order(
        all, "entity.spawn",
        text("'name': 'ship', 'class': 'shuttle', 'owner': 'p0', 'owner_data': 'for p0', 'server_data': 'secret', %s",
             place_at(-40, 0)));
    give_order(all, "entity.spawn", "'name': 'stowaway', 'class': 'character', 'frame': 'ship/interior'");
    mill_about(all, 1.5);
    ep_id stowaway = entity(all->test->place, "stowaway").id;
    for (size_t i = 0; i < PLAYERS; i++) {
        const char *told = printed(all->clients[i]->notices);
        EXPECT(isinf(record_age(all->clients[i], stowaway)) == (i != 0));
        EXPECT((strstr(told, "for p0") != NULL) == (i == 0) && strstr(told, "secret") == NULL);
    }

    // Whoever goes in is sent to nobody outside from then on, and sees who else is there.
    give_order(all, "entity.teleport", "'entity': '2', 'frame': 'ship/interior', 'position': [1, 0, 1]");
    let_pass(all, 1);
    for (size_t i = 0; i < PLAYERS; i++) {
        ep_sighting seen;
        bool is_seen_inside = ep_replica_get(all->clients[i]->replica, 2, NULL, &seen) && seen.frame[0] == 'i';
        EXPECT(is_seen_inside == (i < 2) && isinf(record_age(all->clients[i], stowaway)) == (i >= 2));
    }
}

Test(crowd, anything_may_happen_to_a_client_while_a_worker_has_it)
{
    crowd *all = gather(2, "'rate': 20");
    mill_about(all, 1);
    all->test->are_workers_stuck = true;
    let_pass(all, 0.1);
    EXPECT(all->test->batch != NULL);
    int64_t tick = ep_world_tick(all->test->place->world);

    all->clients[0] = NULL;
    hang_up(all->test, 0);
    request(all->test, 1, "watch", "'entity': '2', 'encoding': 'binary', 'limit': 5000");
    give_order(all, "entity.remove", "'entity': '100'");
    give_order(all, "class.set",
               "'class': {'name': 'character', 'kind': 'character', 'mass': 70, 'size': [0.6, 1.8, 0.6]}");
    all->clients[2]->address.bytes[1]++;
    let_pass(all, 0.6);
    EXPECT(ep_world_tick(all->test->place->world) > tick + 30);

    all->test->are_workers_stuck = false;
    give_order(all, "warp.set", "'rate': 0");
    let_pass(all, 4);
    for (size_t i = 1; i < PLAYERS; i += i < 3 ? 1 : 9) {
        in_case("player %zu", i);
        EXPECT_CONTAINS(printed(all->clients[i]->notices), "replica.reset");
        EXPECT(all->clients[i]->heard_by_udp > all->test->now - 0.1);
        expect_in_step(all->clients[i]);
    }
}
