// The groups that a crowd's clients subscribe to. Whatever befalls those, every record has to be true.
#include <math.h>
#include <string.h>

#include "server/replication/client_state.h"
#include "sim/math/vector.h"
#include "tests/support/fake_crowd.h"

static ep_replicator *replicator_of(const crowd *all)
{
    return &all->test->core->replicator;
}

static const ep_recipient *recipient_of(const crowd *all, size_t player)
{
    return &all->test->core->context.sessions.items[player]->client_state->recipient;
}

static const ep_group *group_of(const crowd *all, ep_id id)
{
    return ep_history_find(&replicator_of(all)->histories, id)->group;
}

enum {
    REMEMBERED_TICKS = 64
};

/// Where the walkers lately were, as each tick was first seen.
typedef struct diary {
    int64_t ticks[REMEMBERED_TICKS];
    ep_vec3 positions[REMEMBERED_TICKS][1 + WALKERS];
    int64_t teleported_at;
    size_t checked;
} diary;

static void check_records(const fake_client *client, diary *past)
{
    EP_EACH (held, &client->replica->entities) {
        const ep_record *record = (*held)->sample_count > 0 ? &(*held)->samples[(*held)->sample_count - 1] : NULL;
        if (record != NULL && past->ticks[record->tick % REMEMBERED_TICKS] == record->tick &&
            record->tick != past->teleported_at) {
            double error =
                ep_distance(record->pose.position, past->positions[record->tick % REMEMBERED_TICKS][(*held)->id]);
            REQUIRE(error < 0.001, "player %zu has a record of entity %d that is %g m out", client->connection,
                    (int)(*held)->id, error);
            past->checked++;
        }
    }
}

static void check_all_records(crowd *all)
{
    diary *past = all->context;
    ep_world *world = all->test->place->world;
    int64_t tick = ep_world_tick(world);
    if (past->ticks[tick % REMEMBERED_TICKS] != tick) {
        past->ticks[tick % REMEMBERED_TICKS] = tick;
        for (ep_id id = 1; id <= WALKERS; id++) {
            ep_net_state now = {0};
            ep_world_net_state(world, id, &now);
            past->positions[tick % REMEMBERED_TICKS][id] = now.pose.position;
        }
    }
    for (size_t i = 0; i < PLAYERS; i++) {
        check_records(all->clients[i], past);
    }
}

static diary *keep_checking(crowd *all)
{
    diary *past = all->context = keep(EP_NEW(diary), free);
    memset(past->ticks, -1, sizeof past->ticks);
    all->after_step = check_all_records;
    return past;
}

static void expect_all_converge(crowd *all, double seconds)
{
    give_order(all, "warp.set", "'rate': 0");
    let_pass(all, seconds);
    for (size_t i = 0; i < PLAYERS; i += 5) {
        in_case("player %zu", i);
        expect_in_step(all->clients[i]);
    }
}

Test(groups, neighbours_share_a_subscription_and_one_who_goes_far_off_is_taken_out)
{
    crowd *all = gather(2, "'rate': 20");
    mill_about(all, 3);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT_EQUAL(recipient_of(all, i)->held, WALKERS);
        EXPECT_BETWEEN(recipient_of(all, i)->subscriptions.used, 1.0 * WALKERS / EP_GROUP_SIZE, WALKERS / 6.0);
    }
    ep_id wanderer = WALKERS;
    while (!group_of(all, wanderer)->is_shared) {
        wanderer--;
    }
    give_order(all, "entity.teleport", text("'entity': '%d', %s", (int)wanderer, place_at(1500, 0)));
    mill_about(all, 1);
    EXPECT(!group_of(all, wanderer)->is_shared);
    expect_all_converge(all, 1);
}

Test(groups, every_record_is_true_through_loss_mixed_rates_tight_budgets_and_regrouping)
{
    static const char *const WATCHES[] = {"'rate': 20", "'rate': 20, 'budget': 64000", "'rate': 7", "'rate': 20"};
    crowd *all = gather(2, "'rate': 20");
    diary *past = keep_checking(all);
    mill_about(all, 1.5);
    for (size_t i = 0; i < PLAYERS; i++) {
        all->clients[i]->sky = i % 3 == 0 ? STORM : (weather){.delay = 0.04 * (double)(i % 3)};
        request(all->test, i, "watch",
                text("'entity': '%zu', 'encoding': 'binary', %s", i + 1, WATCHES[i % EP_COUNT(WATCHES)]));
    }
    for (int round = 0; round < 5; round++) {
        // They gather again elsewhere, with other neighbours.
        const char *commands = "";
        for (int id = PLAYERS + 1 + round; id <= WALKERS; id += 5) {
            commands = text("%s%s{'method': 'entity.teleport', 'params': {'entity': '%d', %s}}", commands,
                            commands[0] != '\0' ? "," : "", id, place_at(2 * id, 1000 + 30 * round));
        }
        past->teleported_at = ep_world_tick(all->test->place->world);
        give_order(all, "batch", text("'commands': [%s]", commands));
        give_order(all, "entity.set", text("'entity': '%d', 'name': 'walker %d'", WALKERS - round, round));
        mill_about(all, 1.1);
    }
    EXPECT(past->checked > 1000000 && group_of(all, WALKERS - 50)->is_shared);
    expect_all_converge(all, 6);
    for (size_t i = 0; i < PLAYERS; i++) {
        for (int round = 0; round < 5; round++) {
            EXPECT_CONTAINS(ep_replica_find_entity(all->clients[i]->replica, (ep_id)(WALKERS - round))->facts,
                            text("walker %d", round));
        }
    }
}

Test(groups, what_rests_is_not_sent_with_its_neighbours_that_move)
{
    crowd *all = gather(0, "'rate': 20");
    let_pass(all, 3);
    const ep_group *group = group_of(all, WALKERS);
    EXPECT(group->is_shared);
    ep_id neighbour = group->members[group->members[0]->id == WALKERS]->id;
    give_order(all, "character.control", text("'entity': '%d', 'move': [0, 0, -0.2]", WALKERS));
    let_pass(all, 1);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT(record_age(all->clients[i], WALKERS) < 64 && record_age(all->clients[i], neighbour) > 2 * 64);
    }
}

Test(groups, replicas_start_again_when_the_batches_run_out_of_numbers)
{
    crowd *all = gather(2, "'rate': 20");
    keep_checking(all);
    let_pass(all, 0.2);
    replicator_of(all)->batch.publication.batch = UINT32_MAX - 30;
    mill_about(all, 3);
    EXPECT(replicator_of(all)->batch.publication.batch < 1000);
    EXPECT_CONTAINS(printed(all->clients[0]->notices), "replica.reset");
    expect_all_converge(all, 1);
}

/// Searches and newcomers get only a share of each batch's time, and notices only a share of the budget.
Test(groups, views_fill_as_fast_as_the_budget_allows_and_the_nearest_do_not_wait_for_that)
{
    enum {
        BUDGET = 128000,
        BYTES_OF_NEWCOMER = 400
    };
    crowd *all = gather(2, text("'budget': %d", BUDGET));
    mill_about(all, 1);
    for (int snapshot = 0; snapshot < 20; snapshot++) {
        mill_about(all, 0.1);
        for (size_t i = 0; i < PLAYERS; i++) {
            EXPECT(recipient_of(all, i)->held < WALKERS && record_age(all->clients[i], i + 1) == 0);
        }
    }
    // The nearest leave over half of the budget, and notices get over half of that.
    mill_about(all, WALKERS * BYTES_OF_NEWCOMER / (0.3 * BUDGET / 8) - 3);
    for (size_t i = 0; i < PLAYERS; i++) {
        EXPECT_EQUAL(recipient_of(all, i)->held, WALKERS);
    }
}
