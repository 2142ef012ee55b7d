// What sensors and private plans keep from a client, by every way that it could learn of it.
#include <string.h>

#include "sim/base/bytes.h"
#include "sim/world/prediction_state.h"
#include "tests/support/armoury.h"
#include "tests/support/fake_client.h"

enum {
    ADMIN,
    ADA,
    EVE
};

#define AT(metres) "'frame': 'u:1,2,3', 'position': [" #metres ", 0, 0]"
#define CLASSES                                                                                                        \
    "'classes': [{'name': 'lurker', 'signature': 0, 'zones': [{'name': 'net', 'position': [-300, 0, 0], 'radius': "    \
    "50}]}]"

/// Ada's probe, entity 1, senses 1 km. Entity 2 is 500 m from it, and entity 3, if it is asked for, 2 km.
static fake_host *open_sensing(bool has_far)
{
    test_world *place = open_test_world("'players': {'sensor_range': 1000}, " CLASSES);
    SPAWN(place, "'name': 'mine', 'owner': 'ada', " AT(0));
    SPAWN(place, "'name': 'near', 'class': 'shuttle', " AT(500));
    if (has_far) {
        SPAWN(place, "'name': 'far', 'class': 'shuttle', " AT(2000));
        call(place, "entity.control", "'entity': 'near', 'target': 'far'");
    }
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    return test;
}

static void order(fake_host *test, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(test, ADMIN, method, members), "ok");
}

Test(sight, no_query_or_snapshot_tells_a_ship_out_of_range_from_an_absent_one)
{
    static const char *const REQUESTS[][2] = {
        {"world.get", ""},
        {"entity.list", ""},
        {"entity.list", "'limit': 2"},
        {"entity.list", "'search': 'far'"},
        {"entity.list", "'search': '3'"},
        {"entity.list", "'search': 'r', 'limit': 1"},
        {"entity.get", "'entity': 'near'"},
        {"entity.get", "'entity': 'far'"},
        {"entity.get", "'entity': 'fa'"},
        {"entity.get", "'entity': 'mine', 'frame': 'far/interior'"},
        {"frame.get", "'frame': 'i:3'"},
        {"path.approach", "'entity': 'mine', 'target': 'far'"},
        {"entity.control", "'entity': 'mine', 'target': '3'"},
        {"ray.cast", "'frame': 'u:1,2,3', 'origin': [1500, 0, 0], 'direction': [1, 0, 0], 'range': 1000"},
        {"watch", "'entity': 'mine', 'limit': 1, 'map': true"},
    };
    fake_host *const worlds[] = {open_sensing(true), open_sensing(false)};
    const char *told[2] = {"", ""};
    for (int i = 0; i < 2; i++) {
        greet(worlds[i], ADA, EP_ROLE_PLAYER, "ada");
        for (size_t j = 0; j < EP_COUNT(REQUESTS); j++) {
            told[i] = text("%s\n%s", told[i], printed(request(worlds[i], ADA, REQUESTS[j][0], REQUESTS[j][1])));
        }
        pass_time(worlds[i], 0.1);
        told[i] = text("%s\n%s", told[i], printed(take_notices(worlds[i], ADA, "snapshot")));
    }
    EXPECT_TEXT(told[0], told[1]);
    EXPECT_CONTAINS(told[0], "\"omitted\":1");
    EXPECT_TEXT(text_at(request(worlds[0], ADMIN, "ray.cast", REQUESTS[13][1]), "result.entity"), "3");
    EXPECT_TEXT(text_at(request(worlds[0], ADMIN, "entity.get", "'entity': 'near'"), "result.controls.target"), "3");
}

static bool holds(const fake_client *client, ep_id id)
{
    return ep_replica_get(client->replica, id, NULL, &(ep_sighting){0});
}

Test(sight, a_replica_drops_a_coast_within_a_third_of_a_second_of_its_leaving_the_range)
{
    fake_host *test = open_sensing(true);
    order(test, "entity.spawn", "'velocity': [100, 0, 0], " AT(800));
    order(test, "entity.spawn", "'velocity': [100, 0, 0], " AT(-1300));
    fake_client *client = open_fake_client(test, ADA, EP_ROLE_PLAYER, "ada", NULL);
    play_for(client, 1.9);
    EXPECT(holds(client, 2) && !holds(client, 3) && holds(client, 4) && !holds(client, 5));
    play_for(client, 0.45);
    EXPECT(!holds(client, 4));
    EXPECT_CONTAINS(printed(client->notices), "\"id\":\"4\",\"gone\":false");
    play_for(client, 1);
    EXPECT(holds(client, 5));
    order(test, "world.set", "'players': {'sensor_range': 100}");
    expect_converged(client, 0.35);
    EXPECT_EQUAL(ep_replica_entities(client->replica, NULL, 0), 1);
    order(test, "world.set", "'players': {}");
    expect_converged(client, 0.35);
    EXPECT_EQUAL(ep_replica_entities(client->replica, NULL, 0), 5);
}

Test(sight, a_spectator_sees_only_through_what_it_has_access_to)
{
    fake_host *test = open_sensing(true);
    greet(test, EVE, EP_ROLE_SPECTATOR, "eve");
    EXPECT_EQUAL(count_at(request(test, EVE, "entity.list", ""), "result.entities"), 0);
    order(test, "entity.set", "'entity': 'far', 'access': ['eve']");
    EXPECT_EQUAL(count_at(request(test, EVE, "entity.list", ""), "result.entities"), 1);
    EXPECT_TEXT(verdict_on(test, EVE, "watch", "'frame': 'far/interior'"), "ok");
    pass_time(test, 0.1);
    EXPECT_CONTAINS(printed(take_notices(test, EVE, "snapshot")), "\"i:3\"");
    // A watch on a cabin would otherwise go on telling where its hull is.
    order(test, "entity.set", "'entity': 'far', 'access': []");
    pass_time(test, 0.1);
    cJSON *snapshots = take_notices(test, EVE, "snapshot");
    EXPECT(snapshots->child != NULL && strstr(printed(snapshots), "i:3") == NULL);
}

static cJSON *events_after(fake_host *test, const char *method, const char *members, double seconds)
{
    order(test, method, members);
    pass_time(test, seconds);
    return take_notices(test, ADA, "event");
}

Test(sight, an_event_names_nothing_that_is_out_of_range)
{
    fake_host *test = open_sensing(true);
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    request(test, ADA, "watch", "'entity': 'mine', 'rate': 0.01");
    EXPECT_EQUAL(count_at(events_after(test, "event.emit", "'name': 'hum', 'entity': 'near'", 0.1), ""), 1);
    EXPECT_EQUAL(count_at(events_after(test, "event.emit", "'name': 'hum', 'entity': 'far'", 0.1), ""), 0);
    // Her own probe is in its zone.
    EXPECT_EQUAL(count_at(events_after(test, "entity.spawn", "'name': 'spy', 'class': 'lurker', " AT(300), 0.1), ""),
                 0);
    EXPECT_CONTAINS(printed(request(test, ADMIN, "event.subscribe", "'after': 0")), "result");
    EXPECT_CONTAINS(printed(take_notices(test, ADMIN, "event")), "zone_entered");
    EXPECT_EQUAL(count_at(events_after(test, "entity.destroy", "'entity': 'spy'", 0.1), ""), 0);

    order(test, "entity.spawn", "'name': 'box', 'class': 'crate', 'frame': 'far/interior'");
    cJSON *arrival = events_after(test, "entity.teleport", "'entity': 'box', " AT(-200), 0.1);
    EXPECT(count_at(arrival, "") == 1 && json_at(arrival, "0.from") == NULL);
    EXPECT_EQUAL(count_at(events_after(test, "entity.teleport", "'entity': 'box', " AT(-5000), 0.1), ""), 0);
    // It goes from out of range to a closed cabin that is in range, and so is never seen.
    EXPECT_EQUAL(count_at(events_after(test, "entity.teleport", "'entity': 'box', 'frame': 'near/interior'", 0.1), ""),
                 0);
    events_after(test, "entity.teleport", "'entity': 'box', " AT(-5000), 0.1);

    // What is gone is heard where it was, and its owner hears of it anywhere.
    EXPECT_TEXT(text_at(events_after(test, "entity.destroy", "'entity': 'near'", 0.1), "0.event"), "destroyed");
    EXPECT_EQUAL(count_at(events_after(test, "entity.destroy", "'entity': 'far'", 0.1), ""), 0);
    order(test, "entity.set", "'entity': 'box', 'owner': 'ada'");
    EXPECT_TEXT(text_at(events_after(test, "entity.destroy", "'entity': 'box'", 0.1), "0.event"), "destroyed");
}

Test(sight, a_beam_is_no_rangefinder_for_what_is_out_of_range)
{
    const char *told[2];
    for (int has_far = 0; has_far < 2; has_far++) {
        test_world *place = open_test_world("'players': {'sensor_range': 1000}");
        arm(place, "probe", "{'name': 'laser', 'range': 5000, 'arc_deg': 180}");
        SPAWN(place, "'name': 'mine', 'class': 'probe', 'owner': 'ada', " AT(0));
        SPAWN(place, "'name': 'near', 'class': 'probe', " AT(-500));
        SPAWN(place, "'name': 'far', 'class': 'probe', 'frame': 'u:1,2,3', 'position': [2000, %d, 0]",
              has_far ? 0 : 99);
        fake_host *test = open_fake_host(place);
        greet(test, ADMIN, EP_ROLE_ADMIN, "root");
        greet(test, ADA, EP_ROLE_PLAYER, "ada");
        request(test, ADMIN, "event.subscribe", "");
        request(test, ADA, "watch", "'entity': 'mine', 'rate': 0.01");
        cJSON *blind =
            events_after(test, "weapon.fire", "'entity': 'mine', 'weapon': 'laser', 'direction': [1, 0, 0]", 2);
        told[has_far] = printed(blind);
        EXPECT(count_at(blind, "") == 1 && number_at(blind, "0.point.0") == 5000);
        EXPECT_EQUAL(count_at(take_notices(test, ADMIN, "event"), ""), 1 + has_far);
        cJSON *aimed =
            events_after(test, "weapon.fire", "'entity': 'mine', 'weapon': 'laser', 'direction': [-1, 0, 0]", 0.1);
        EXPECT_BETWEEN(number_at(aimed, "0.point.0"), -500, -495);
        EXPECT_TEXT(text_at(aimed, "1.entity"), "2");
    }
    EXPECT_TEXT(told[0], told[1]);
}

static void keep_row(void *context, const ep_row *row)
{
    ep_put_bytes(context, row->state, row->size);
}

static size_t prediction_size(fake_host *test, const char *name, const char *account)
{
    ep_bytes rows = {0};
    ep_world_prediction_state(test->place->world, entity(test->place, name).id, account, keep_row, &rows);
    free(rows.items);
    return rows.count;
}

Test(sight, the_prediction_state_leaves_out_a_hull_that_stands_near_unsensed)
{
    test_world *place = open_test_world("'players': {'sensor_range': 1000}, " CLASSES);
    SPAWN(place, "'name': 'ada', 'owner': 'ada', 'class': 'character', 'surface': {'body': 'Moon', 'latitude_deg': 5}");
    fake_host *test = open_fake_host(place);
    size_t alone = prediction_size(test, "ada", "ada");
    SPAWN(place, "'class': 'lurker', 'surface': {'body': 'Moon', 'latitude_deg': 5.0002}");
    EXPECT(prediction_size(test, "ada", NULL) > alone);
    EXPECT_EQUAL(prediction_size(test, "ada", "ada"), alone);
}

/// Ada is a passenger of Bo's ship, which may have plans.
static fake_host *open_planning(bool has_plans)
{
    test_world *place = open_test_world("'players': {'private_plans': true}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'owner': 'bo', 'access': ['ada'], 'frame': 'Earth', 'orbit': "
                 "{'altitude': 5e5}");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'owner': 'ada', 'frame': 'i:1', 'position': [0, -1.4, -7]");
    SPAWN(place, "'name': 'mine', 'class': 'shuttle', 'owner': 'ada', 'frame': 'Earth', 'orbit': {'altitude': 4e5, "
                 "'true_anomaly_deg': -5}");
    if (has_plans) {
        call(place, "maneuver.add", "'entity': 'ship', 'trigger': {'time': 2}, 'delta_v': {'prograde': 100}");
        call(place, "entity.control", "'entity': 'ship', 'target': 'Moon'");
    }
    fake_host *test = open_fake_host(place);
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    return test;
}

Test(sight, a_plan_does_not_warn_of_a_hull_that_is_not_sensed)
{
    static const char PLAN[] = "'entity': 'mine', 'altitude': 1e6";
    test_world *place =
        open_test_world("'players': {'sensor_range': 1}, 'classes': [{'name': 'lurker', 'signature': 0, "
                        "'size': [2, 2, 200]}]");
    SPAWN(place, "'name': 'mine', 'class': 'shuttle', 'owner': 'ada', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'class': 'lurker', 'frame': 'Earth', 'orbit': {'altitude': 400105}");
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    EXPECT_TEXT(text_at(request(test, ADMIN, "plan.hohmann", PLAN), "result.warnings.0.kind"), "hull");
    EXPECT_TEXT(verdict_on(test, ADA, "entity.get", "'entity': '2'"), "unknown_entity");
    EXPECT_TEXT(printed(json_at(request(test, ADA, "plan.hohmann", PLAN), "result.warnings")), "[]");
}

Test(sight, private_plans_are_as_if_there_were_none_but_to_those_who_command)
{
    static const char *const REQUESTS[][2] = {
        {"maneuver.list", "'entity': 'ship'"},
        {"entity.get", "'entity': 'ship'"},
        {"path.get", "'entity': 'ship'"},
        {"path.approach", "'entity': 'mine', 'target': 'ship'"},
        {"plan.hohmann", "'entity': 'ship', 'altitude': 1e6"},
        {"plan.transfer", "'entity': 'ship', 'target': 'Moon', 'altitude': 1e5"},
        {"plan.porkchop", "'entity': 'ship', 'target': 'Moon', 'altitude': 1e5, 'departures': 3, 'flight_times': 3"},
        {"plan.intercept", "'entity': 'mine', 'target': 'ship', 'flight_time': 2000"},
    };
    fake_host *test = open_planning(true);
    fake_host *plain = open_planning(false);
    greet(test, EVE, EP_ROLE_PLAYER, "bo");
    for (size_t i = 0; i < EP_COUNT(REQUESTS); i++) {
        in_case("%s", REQUESTS[i][0]);
        const char *unplanned = printed(json_at(request(plain, ADA, REQUESTS[i][0], REQUESTS[i][1]), "result"));
        EXPECT_TEXT(printed(json_at(request(test, ADA, REQUESTS[i][0], REQUESTS[i][1]), "result")), unplanned);
        EXPECT(strcmp(printed(json_at(request(test, EVE, REQUESTS[i][0], REQUESTS[i][1]), "result")), unplanned) != 0);
    }
    EXPECT_EQUAL(prediction_size(test, "ada", "ada"), prediction_size(plain, "ada", "ada"));
    EXPECT(prediction_size(test, "ada", "bo") > prediction_size(plain, "ada", "ada"));

    request(test, ADA, "watch", "'entity': 'mine', 'rate': 0.01, 'events': ['burn']");
    request(test, EVE, "watch", "'entity': 'ship', 'rate': 0.01, 'events': ['burn']");
    pass_time(test, 2.1);
    cJSON *told = take_notices(test, ADA, "event");
    EXPECT(json_at(told, "0.velocity") != NULL && json_at(told, "0.delta_v") == NULL &&
           json_at(told, "0.maneuver") == NULL);
    EXPECT(json_at(take_notices(test, EVE, "event"), "0.delta_v") != NULL);

    EXPECT_TEXT(
        verdict_on(test, EVE, "maneuver.add", "'entity': 'ship', 'trigger': {'time': 99}, 'delta_v': {'normal': 1}"),
        "ok");
    EXPECT_TEXT(verdict_on(test, ADA, "character.sit", "'entity': 'ada'"), "ok");
    EXPECT_EQUAL(count_at(request(test, ADA, "maneuver.list", "'entity': 'ship'"), "result.maneuvers"), 1);
}

Test(sight, an_autopilot_is_a_private_plan)
{
    fake_host *test = open_planning(false);
    greet(test, EVE, EP_ROLE_PLAYER, "bo");
    request(test, ADA, "watch", "'entity': 'mine', 'rate': 0.01, 'events': ['arrived']");
    request(test, EVE, "watch", "'entity': 'ship', 'rate': 0.01, 'events': ['arrived']");
    EXPECT_TEXT(verdict_on(test, EVE, "autopilot.set", "'entity': 'ship', 'mode': 'orbit', 'altitude': 5e5"), "ok");
    pass_time(test, 2);
    EXPECT_EQUAL(count_at(take_notices(test, EVE, "event"), ""), 1);
    EXPECT_EQUAL(count_at(take_notices(test, ADA, "event"), ""), 0);
    EXPECT_TEXT(verdict_on(test, EVE, "autopilot.set", "'entity': 'ship', 'mode': 'orbit', 'altitude': 9e5"), "ok");
    pass_time(test, 0.1);
    EXPECT(json_at(request(test, EVE, "entity.get", "'entity': 'ship'"), "result.autopilot") != NULL);
    EXPECT(json_at(request(test, ADA, "entity.get", "'entity': 'ship'"), "result.autopilot") == NULL);
}
