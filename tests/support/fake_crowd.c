#include "tests/support/fake_crowd.h"

#include <math.h>

enum {
    SIDE = 15
};
static const double STEP = 0.0125;
/// Degrees of the Moon's latitude to a metre.
static const double DEGREES = 3.3e-5;

void give_order(const crowd *all, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(all->test, ADMIN, method, members), "ok");
}

const char *place_at(double north, double east)
{
    return text("'surface': {'body': 'Moon', 'latitude_deg': %.8f, 'longitude_deg': %.8f}", north * DEGREES,
                east * DEGREES);
}

crowd *gather(size_t workers, const char *watch)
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

void let_pass(crowd *all, double seconds)
{
    for (long steps = lround(seconds / STEP); steps > 0; steps--) {
        pass_time(all->test, STEP);
        for (size_t i = 0; i < PLAYERS; i++) {
            if (all->clients[i] != NULL) {
                service_fake_client(all->clients[i]);
            }
        }
        if (all->after_step != NULL) {
            all->after_step(all);
        }
    }
}

void mill_about(crowd *all, double seconds)
{
    for (long turn = 0; turn < lround(10 * seconds); turn++) {
        const char *commands = "";
        for (long id = 1 + all->turns++ % 10; id <= WALKERS; id += 10) {
            commands = text(
                "%s%s{'method': 'character.control', 'params': {'entity': '%ld', 'move': [0, 0, -1], 'yaw_deg': %g}}",
                commands, commands[0] != '\0' ? "," : "", id, between(&all->random, -180, 180));
        }
        give_order(all, "batch", text("'commands': [%s]", commands));
        let_pass(all, 0.1);
    }
}

double record_age(const fake_client *client, ep_id id)
{
    const ep_replica_entity *held = ep_replica_find_entity(client->replica, id);
    return held != NULL && held->sample_count > 0
               ? (double)(client->replica->head.tick - held->samples[held->sample_count - 1].tick)
               : INFINITY;
}
