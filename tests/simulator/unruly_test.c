// Unruly clients, alone and all at once beside one that behaves, on a clock that moves on by the work that is done.
#include <math.h>

#include "tests/simulator/unruly.h"
#include "tests/support/fake_client.h"
#include "tests/support/program.h"
#include "tests/support/random.h"

enum {
    CONTROLLER,
    GOOD,
    FIRST_UNRULY,
    OBJECTS = 2500
};

static const double SECONDS = 6;
static const double STEP = 0.005;

static fake_host *open_crowded_world(ep_random *random)
{
    test_world *place =
        open_test_world("'players': {'guests': true, 'choose_warp': true, 'spawn': {'frame': 'Earth', 'orbit': "
                        "{'periapsis': 7e6, 'eccentricity': 0.95}}}");
    for (int i = 0; i < OBJECTS; i++) {
        double altitude = between(random, 4e5, 2e6);
        SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': %.0f, 'true_anomaly_deg': %g}", altitude,
              between(random, 0, 360));
    }
    fake_host *test = open_fake_host(place);
    test->core->context.settings.most_connections = EP_SPARE_CONNECTIONS + 140;
    return test;
}

/// One small query at a time, and the longest that any has taken.
typedef struct asker {
    int sent, answered;
    double sent_at, longest;
} asker;

static void overhear(fake_client *client, const cJSON *line)
{
    asker *good = client->context;
    if (ep_json_get_number(line, "id") == 100 + good->sent) {
        EXPECT(json_at(line, "result") != NULL);
        good->longest = fmax(good->longest, client->test->now - good->sent_at);
        good->answered++;
    }
}

static void behave(fake_client *client)
{
    asker *good = client->context;
    service_fake_client(client);
    if (good->answered == good->sent) {
        good->sent_at = client->test->now;
        say(client->test, GOOD, "{'jsonrpc': '2.0', 'id': %d, 'method': 'entity.get', 'params': {'entity': '1'}}\n",
            100 + ++good->sent);
        service_fake_client(client);
    }
}

static void run_seed(uint64_t seed)
{
    ep_random random = {.seed = seed};
    fake_host *test = open_crowded_world(&random);
    asker good = {0};
    greet(test, CONTROLLER, EP_ROLE_ADMIN, "root");
    fake_client *client = open_fake_client(test, GOOD, EP_ROLE_PLAYER, "ada", NULL);
    client->overhear = overhear;
    client->context = &good;
    request(test, GOOD, "warp.request", "'rate': 2");
    play_for(client, 1);

    test->is_slow = test->is_deaf[CONTROLLER] = test->is_unread[CONTROLLER] = true;
    double start = test->now;
    double world_start = ep_world_time(test->place->world);
    size_t packets = client->packets;
    unruly *all[HABIT_COUNT];
    for (size_t kind = 0, first = FIRST_UNRULY; kind < HABIT_COUNT; first += all[kind++]->count) {
        all[kind] = start_unruly(test, (habit)kind, first, ep_random_bits(&random));
    }
    while (test->now < start + SECONDS) {
        for (size_t kind = 0; kind < HABIT_COUNT; kind++) {
            misbehave(all[kind]);
        }
        behave(client);
        pass_time(test, STEP);
        behave(client);
    }
    double seconds = test->now - start;
    EXPECT_BETWEEN(good.longest, 0, 0.05);
    EXPECT_BETWEEN(good.answered, 20 * seconds, INFINITY);
    EXPECT_BETWEEN(client->packets - packets, 19 * seconds, INFINITY);
    EXPECT_NEAR(ep_world_time(test->place->world) - world_start, seconds, 0.05);
    EXPECT(!test->is_closed[CONTROLLER] && !test->is_closed[GOOD]);
    EXPECT_BETWEEN(test->unsent[CONTROLLER], 1 << 19, EP_MESSAGE_BURST_BYTES + 20000);
    // They were given their shares, so the checks on those were near to failing.
    EXPECT_BETWEEN(work_seen_by(all[LISTS_EVERYTHING]), EP_WORK_SHARE * seconds / 2, INFINITY);
    EXPECT(json_at(greet(test, FAKE_CONNECTIONS - 1, EP_ROLE_ADMIN, "root"), "error") == NULL &&
           !test->is_closed[FAKE_CONNECTIONS - 1]);
}

Test(unruly, each_gets_no_more_than_its_share_and_one_who_behaves_is_not_held_up)
{
    for (int seed = 1; seed <= rounds(1, 20); seed++) {
        size_t kept = count_kept();
        in_case("seed %d", seed);
        run_seed((uint64_t)seed);
        release_kept(kept);
    }
}

/// In a crowd, taking turns is enough to keep each under its share. Alone, only its debt holds it back.
Test(unruly, one_alone_gets_no_more_than_its_share_of_an_idle_server)
{
    static const habit COSTLY[] = {SEARCHES_STARS, LISTS_EVERYTHING, MAPS_TERRAIN, WATCHES_EVERYTHING};
    static const double SECONDS_ALONE = 2;
    for (size_t i = 0; i < EP_COUNT(COSTLY); i++) {
        size_t kept = count_kept();
        in_case("habit %d", COSTLY[i]);
        ep_random random = {.seed = 1};
        fake_host *test = open_crowded_world(&random);
        test->is_slow = true;
        unruly *client = start_unruly(test, COSTLY[i], FIRST_UNRULY, ep_random_bits(&random));
        while (test->now < client->started_at + SECONDS_ALONE) {
            misbehave(client);
            pass_time(test, STEP);
        }
        // Every turn was its own, so this also counts work that has sent nothing yet, such as half a batch of searches.
        double share = EP_WORK_SHARE * (test->now - client->started_at);
        EXPECT_BETWEEN(test->core->context.metrics.turn_seconds, share, share + EP_DEEP_IN_DEBT);
        release_kept(kept);
    }
}
