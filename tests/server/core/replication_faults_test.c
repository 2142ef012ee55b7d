// Corners of replication in which an entity could go unsent, or be sent the long way.
#include "server/replication/client_state.h"
#include "tests/support/expect.h"
#include "tests/support/fake_client.h"

enum {
    ADMIN,
    WATCHER
};

static fake_client *watching(test_world *place, const char *watch)
{
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    return open_fake_client(test, WATCHER, EP_ROLE_ADMIN, "ada", watch);
}

static void order(const fake_client *client, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(client->test, ADMIN, method, members), "ok");
}

static const char *on_the_moon(double latitude_deg)
{
    return text("'surface': {'body': 'Moon', 'latitude_deg': %g}", latitude_deg);
}

/// The nearest are kept in sets, and this one is the first of the second.
Test(replication_faults, what_lands_among_the_nearest_in_one_jump_is_sent_there)
{
    test_world *place = open_test_world(" ");
    for (int i = 0; i < EP_GROUP_SIZE; i++) {
        SPAWN(place, "'class': 'character', %s", on_the_moon(0.0002 * i));
    }
    SPAWN(place, "'name': 'far', 'class': 'character', %s", on_the_moon(1));
    fake_client *client = watching(place, "'entity': '1'");
    play_for(client, 3);
    order(client, "warp.set", "'rate': 0");
    play_for(client, 2);
    order(client, "entity.teleport", text("'entity': 'far', %s", on_the_moon(-0.0002)));
    expect_converged(client, 3);
}

/// At this rate and distance its turns are 6.4 s apart.
Test(replication_faults, a_crowd_is_sent_what_moves_in_a_cabin_far_off)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'character', %s", on_the_moon(0));
    SPAWN(place, "'class': 'shuttle', %s", on_the_moon(20));
    SPAWN(place, "'class': 'crate', 'frame': 'i:2', 'position': [1, -1, 0]");
    fake_client *client = watching(place, "'entity': '1', 'rate': 5");
    client->test->core->replicator.crowd = 1;
    play_for(client, 20);
    order(client, "entity.teleport", "'entity': '3', 'frame': 'i:2', 'position': [-1, -1, 0]");
    play_for(client, 3);
    expect_converged(client, 20);
}

Test(replication_faults, a_passenger_with_a_long_round_trip_is_sent_deltas)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'class': 'character', 'frame': 'i:1'");
    fake_client *client = watching(place, "'entity': '2'");
    client->sky.delay = 0.15;
    order(client, "entity.control", "'entity': '1', 'thrust': [0, 0.1, 0]");
    play_for(client, 4);
    const ep_replica_entity *ship = ep_replica_find_entity(client->replica, 1);
    for (int snapshot = 0; snapshot < 20; snapshot++) {
        play_for(client, 0.05);
        const ep_slot *newest = ship->slots;
        for (const ep_slot *slot = ship->slots; slot < ship->slots + EP_SLOTS; slot++) {
            newest = slot->steps.tick > newest->steps.tick ? slot : newest;
        }
        REQUIRE(newest->span > 0, "the record of tick %d has no baseline", (int)newest->steps.tick);
    }
}
