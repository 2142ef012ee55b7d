// Kill-cams, and replays with a clock of their own.
#include <math.h>
#include <string.h>

#include "server/session/private_replay.h"
#include "tests/support/fake_client.h"
#include "tests/support/program.h"

TestSuite(kill_cam, .init = enter_sandbox);

enum {
    ADMIN,
    ADA,
    BO,
    CAM,
    OTHER_CAM
};

#define AT(metres) "'frame': 'u:1,2,3', 'position': [" #metres ", 0, 0]"

static void close_store(void *store)
{
    ep_store_close(store);
}

static void order(fake_host *test, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(test, ADMIN, method, members), "ok");
}

/// Sensors reach 1 km. Bo's killer, entity 2, closes on Ada's probe at 10 m/s. Only Ada senses the decoy, and only Bo
/// the escort and his own far base.
static fake_host *open_duel(void)
{
    test_world *place = open_test_world("'players': {'sensor_range': 1000, 'private_plans': true}");
    SPAWN(place, "'name': 'victim', 'owner': 'ada', " AT(0));
    SPAWN(place, "'name': 'killer', 'owner': 'bo', 'owner_data': 'secret', 'velocity': [-10, 0, 0], " AT(1300));
    SPAWN(place, "'name': 'decoy', " AT(-900));
    SPAWN(place, "'name': 'escort', " AT(1700));
    SPAWN(place, "'name': 'base', 'owner': 'bo', " AT(50000));
    call(place, "maneuver.add", "'entity': 'killer', 'trigger': {'time': 500}, 'delta_v': {'prograde': 5}");
    ep_error error;
    ep_store *store = ep_store_open("world.db", EP_STORE_CREATE, &error);
    ep_recorder recorder = ep_recorder_start(place->world);
    REQUIRE(store != NULL && ep_start_save(store, &recorder, 1, NULL, &error), "%s", error.message);
    fake_host *test = open_stored_fake_host(place, keep(store, close_store));
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    greet(test, BO, EP_ROLE_PLAYER, "bo");
    return test;
}

static cJSON *granted(fake_host *test, size_t player, const char *members)
{
    order(test, "replay.grant", text("'account': '%s', %s", player == ADA ? "ada" : "bo", members));
    cJSON *offers = take_notices(test, player, "replay.offered");
    EXPECT_EQUAL(count_at(offers, ""), 1);
    return offers->child;
}

static cJSON *redeem(fake_host *test, size_t connection, const char *token)
{
    open_connection(test, connection, NULL);
    return request(test, connection, "hello", text("'protocol': 1, 'token': '%s'", token));
}

static double time_in(fake_host *test, size_t connection)
{
    return number_at(request(test, connection, "replay.get", ""), "result.time");
}

static const char *names_in(const cJSON *entities)
{
    const char *names = "";
    for (const cJSON *entity = entities->child; entity != NULL; entity = entity->next) {
        names = text("%s%s ", names, text_at(entity, "name"));
    }
    return names;
}

Test(kill_cam, a_player_watches_the_last_thirty_seconds_while_the_world_goes_on)
{
    fake_host *test = open_duel();
    pass_time(test, 40.005);
    order(test, "entity.destroy", "'entity': 'victim'");
    cJSON *offer = granted(test, ADA, "'entity': 'killer'");
    EXPECT_EQUAL(number_at(offer, "start"), 10);
    EXPECT_EQUAL(number_at(offer, "end"), 40);
    EXPECT_EQUAL(count_at(take_notices(test, BO, "replay.offered"), ""), 0);

    cJSON *welcome = json_at(redeem(test, CAM, text_at(offer, "token")), "result");
    EXPECT_TEXT(text_at(welcome, "entity"), "2");
    EXPECT_EQUAL(number_at(welcome, "replay.time"), 10);
    EXPECT_TEXT(verdict_on(test, CAM, "watch", "'entity': '2', 'rate': 1"), "ok");
    pass_time(test, 35);

    cJSON *snapshots = take_notices(test, CAM, "snapshot");
    EXPECT_BETWEEN(count_at(snapshots, ""), 35, 36);
    for (const cJSON *snapshot = snapshots->child; snapshot != NULL; snapshot = snapshot->next) {
        double time = number_at(snapshot, "time");
        double x = 1300 - 10 * time;
        in_case("at %g s", time);
        EXPECT_BETWEEN(time, 10, 40);
        EXPECT_NEAR(number_at(snapshot, "entities.0.position.0"), x, 1e-6);
        const char *names = names_in(json_at(snapshot, "entities"));
        EXPECT((strstr(names, "victim") != NULL) == (x < 1000 && time < 40) || fabs(x - 1000) < 5);
        EXPECT(strstr(names, "escort") != NULL && strstr(names, "decoy") == NULL && strstr(names, "base") == NULL);
    }
    EXPECT_CONTAINS(printed(take_notices(test, CAM, "event")), "\"destroyed\"");
    EXPECT_EQUAL(count_at(take_notices(test, CAM, "replay.ended"), ""), 1);
    EXPECT_NEAR(ep_world_time(test->place->world), 75, 0.02);
}

Test(kill_cam, its_owner_moves_its_clock_but_never_out_of_the_window)
{
    fake_host *test = open_duel();
    pass_time(test, 20.005);
    redeem(test, CAM, text_at(granted(test, ADA, "'entity': 'killer', 'seconds': 5"), "token"));
    order(test, "entity.spawn", "'name': 'later', " AT(1200));
    pass_time(test, 10);
    EXPECT_EQUAL(time_in(test, CAM), 20);

    static const double SEEKS[][2] = {{0, 15}, {17.5, 17.5}, {29, 20}, {16, 16}};
    for (size_t i = 0; i < EP_COUNT(SEEKS); i++) {
        EXPECT_TEXT(verdict_on(test, CAM, "replay.seek", text("'time': %g", SEEKS[i][0])), "ok");
        EXPECT_EQUAL(time_in(test, CAM), SEEKS[i][1]);
    }
    EXPECT_TEXT(verdict_on(test, CAM, "warp.set", "'rate': 0.25"), "ok");
    pass_time(test, 4);
    EXPECT_NEAR(time_in(test, CAM), 17, 0.04);
    EXPECT_TEXT(verdict_on(test, CAM, "warp.set", "'rate': 1e6"), "ok");
    pass_time(test, 1);
    EXPECT_EQUAL(time_in(test, CAM), 20);
    EXPECT_NEAR(ep_world_time(test->place->world), 35, 0.02);
    EXPECT_EQUAL(test->core->context.warp, 1);
}

Test(kill_cam, it_shows_nothing_that_the_viewpoint_did_not_see_and_changes_nothing)
{
    fake_host *test = open_duel();
    pass_time(test, 10);
    redeem(test, CAM, text_at(granted(test, ADA, "'entity': 'killer'"), "token"));
    static const char *const CASES[][3] = {
        {"entity.get", "'entity': 'base'", "unknown_entity"},
        {"entity.get", "'entity': 'decoy'", "unknown_entity"},
        {"entity.get", "'entity': 'victim'", "unknown_entity"},
        {"entity.get", "'entity': 'escort'", "ok"},
        {"entity.get", "'entity': 'killer'", "ok"},
        {"watch", "'entity': 'escort'", "forbidden"},
        {"watch", "'frame': 'u:1,2,3'", "forbidden"},
        {"warp.set", "'rate': 10, 'entity': 'killer'", "forbidden"},
        {"entity.control", "'entity': 'killer', 'thrust': [0, 0, 1]", "forbidden"},
        {"event.subscribe", "", "forbidden"},
        {"replay.open", "", "wrong_state"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s %s", CASES[i][0], CASES[i][1]);
        EXPECT_TEXT(verdict_on(test, CAM, CASES[i][0], CASES[i][1]), CASES[i][2]);
    }
    EXPECT_EQUAL(count_at(request(test, CAM, "maneuver.list", "'entity': 'killer'"), "result.maneuvers"), 0);
    pass_time(test, 0.1);
    order(test, "event.emit", "'name': 'secret of the present'");
    order(test, "message.send", "'data': 'secret of the present'");
    pass_time(test, 11);
    EXPECT(strstr(printed(test->inboxes[CAM]), "secret") == NULL);
}

Test(kill_cam, it_starts_when_its_viewpoint_did_and_that_may_be_gone)
{
    fake_host *test = open_duel();
    pass_time(test, 10.005);
    const char *id = text_at(request(test, ADMIN, "entity.spawn", "'name': 'missile', " AT(500)), "result.id");
    pass_time(test, 3);
    order(test, "entity.remove", "'entity': 'missile'");
    pass_time(test, 1);
    EXPECT_TEXT(verdict_on(test, ADMIN, "replay.grant", "'account': 'ada', 'entity': 'missile'"), "unknown_entity");
    cJSON *welcome = redeem(test, CAM, text_at(granted(test, ADA, text("'entity': '%s'", id)), "token"));
    EXPECT_EQUAL(number_at(welcome, "result.replay.start"), 10);
    EXPECT_TEXT(text_at(request(test, CAM, "entity.get", text("'entity': '%s'", id)), "result.name"), "missile");

    EXPECT(redeem(test, OTHER_CAM, text_at(granted(test, BO, "'entity': '999'"), "token")) == NULL);
    EXPECT_CONTAINS(printed(take_notices(test, OTHER_CAM, "kicked")), "the viewpoint did not exist");
    EXPECT(test->is_closed[OTHER_CAM]);
}

Test(kill_cam, a_ticket_is_one_accounts_and_runs_out)
{
    fake_host *test = open_duel();
    pass_time(test, 2);
    const char *first = text_at(granted(test, ADA, "'entity': 'killer'"), "token");
    const char *second = text_at(granted(test, ADA, "'entity': 'killer'"), "token");
    const char *forged = text("%.*sbo", (int)(strlen(second) - strlen("ada")), second);
    const char *const refused[] = {first, forged, "replay:", "replay:00000000000000000000000000000000:root"};
    for (size_t i = 0; i < EP_COUNT(refused); i++) {
        EXPECT_TEXT(text_at(redeem(test, CAM, refused[i]), "error.data.reason"), "bad_token");
        hang_up(test, CAM);
    }

    EXPECT(json_at(redeem(test, CAM, second), "result") != NULL);
    EXPECT(json_at(redeem(test, OTHER_CAM, second), "result") != NULL);
    EXPECT(test->is_closed[CAM] && !test->is_closed[OTHER_CAM]);
    hang_up(test, CAM);
    EXPECT_EQUAL(test->core->context.private_replays.count, 1);

    order(test, "warp.set", "'rate': 0");
    pass_time(test, EP_REPLAY_TICKET_SECONDS + 1);
    EXPECT_CONTAINS(printed(take_notices(test, OTHER_CAM, "kicked")), "time is up");
    EXPECT_TEXT(text_at(redeem(test, CAM, second), "error.data.reason"), "bad_token");
    EXPECT_EQUAL(test->core->context.private_replays.count, 0);
}

Test(kill_cam, a_connection_may_go_while_its_history_is_being_read)
{
    fake_host *test = open_duel();
    pass_time(test, 2);
    const char *token = text_at(granted(test, ADA, "'entity': 'killer'"), "token");
    test->is_disk_stuck = true;
    EXPECT(redeem(test, CAM, token) == NULL);
    hang_up(test, CAM);
    open_connection(test, CAM, NULL);
    say(test, CAM, "[{'jsonrpc': '2.0', 'id': 1, 'method': 'hello', 'params': {'protocol': 1, 'token': '%s'}}]\n",
        token);
    say(test, CAM, "{'jsonrpc': '2.0', 'id': 2, 'method': 'replay.get'}");
    deliver(test, (ep_io_event){EP_ENDED, .connection = CAM});
    test->is_disk_stuck = false;
    pass_time(test, 0.1);
    EXPECT_TEXT(text_at(test->inboxes[CAM], "0.0.result.entity"), "2");
    EXPECT_NEAR(number_at(test->inboxes[CAM], "1.result.end"), 2, 0.02);
    EXPECT(test->is_closed[CAM]);
}

Test(kill_cam, a_fetch_is_charged_though_its_connection_has_gone)
{
    fake_host *test = open_duel();
    pass_time(test, 2);
    const char *token = text_at(granted(test, ADA, "'entity': 'killer'"), "token");
    order(test, "warp.set", "'rate': 0");
    test->is_disk_stuck = true;
    redeem(test, CAM, token);
    pass_time(test, 6);
    hang_up(test, CAM);
    test->is_disk_stuck = false;
    pass_time(test, 0.01);

    // It took 6 s, of which 4 may be had at a stretch, and the rest is paid off at a quarter of the time.
    redeem(test, CAM, token);
    pass_time(test, 7.5);
    EXPECT_EQUAL(count_at(test->inboxes[CAM], ""), 0);
    pass_time(test, 1);
    EXPECT_TEXT(text_at(test->inboxes[CAM], "0.result.entity"), "2");
}

Test(kill_cam, the_guests_of_one_address_cannot_take_every_place)
{
    fake_host *test = open_duel();
    order(test, "world.set", "'players': {'guests': true}");
    pass_time(test, 1);
    for (size_t i = 0; i < 10; i++) {
        const char *peer = i < 9 ? "192.0.2.1" : "192.0.2.2";
        const char *guest = text_at(greet_as_guest(test, 10 + 2 * i, peer), "result.account");
        order(test, "replay.grant", text("'account': '%s', 'entity': 'killer'", guest));
        pass_time(test, 0.05);
        open_connection(test, 11 + 2 * i, peer);
        const char *token = text_at(take_notices(test, 10 + 2 * i, "replay.offered"), "0.token");
        EXPECT_TEXT(verdict_on(test, 11 + 2 * i, "hello", text("'protocol': 1, 'token': '%s'", token)),
                    i == 8 ? "limit_exceeded" : "ok");
    }
}

Test(kill_cam, there_is_a_limit_to_how_many_play_at_once)
{
    fake_host *test = open_duel();
    pass_time(test, 1);
    for (size_t i = 0; i <= EP_MAX_PRIVATE_REPLAYS; i++) {
        size_t live = 10 + 2 * i;
        greet(test, live, EP_ROLE_SPECTATOR, text("fan %zu", i));
        order(test, "replay.grant", text("'account': 'fan %zu', 'entity': 'killer'", i));
        pass_time(test, 0.05);
        cJSON *reply = redeem(test, live + 1, text_at(take_notices(test, live, "replay.offered"), "0.token"));
        EXPECT_TEXT(i < EP_MAX_PRIVATE_REPLAYS ? text_at(reply, "result.entity") : text_at(reply, "error.data.reason"),
                    i < EP_MAX_PRIVATE_REPLAYS ? "2" : "limit_exceeded");
    }
}

/// Each of these would take all of the server's time, and be within its own account's share in its replay.
Test(kill_cam, all_replays_together_take_no_more_than_their_share)
{
    enum {
        FANS = 8,
        SECONDS = 3
    };
    fake_host *test = open_duel();
    pass_time(test, 1);
    for (size_t i = 0; i < FANS; i++) {
        greet(test, 10 + 2 * i, EP_ROLE_SPECTATOR, text("fan %zu", i));
        order(test, "replay.grant", text("'account': 'fan %zu', 'entity': 'killer'", i));
        redeem(test, 11 + 2 * i, text_at(take_notices(test, 10 + 2 * i, "replay.offered"), "0.token"));
        test->is_unread[11 + 2 * i] = true;
        pass_time(test, 0.05);
    }
    for (int step = 0; step < 10 * SECONDS; step++) {
        for (size_t i = 0; i < FANS; i++) {
            say(test, 11 + 2 * i,
                "{'jsonrpc': '2.0', 'id': 1, 'method': 'terrain.patch', 'params': {'body': 'Moon', 'spacing': 9}}\n");
        }
        pass_time(test, 0.1);
    }
    double total = 0;
    double least = INFINITY;
    EP_EACH (replay, &test->core->context.private_replays) {
        total += (*replay)->core->context.metrics.turn_seconds;
        least = fmin(least, (*replay)->core->context.metrics.turn_seconds);
    }
    EXPECT_BETWEEN(total, 0.8 * EP_LIVE_REPLAY_SHARE * SECONDS, 1.05 * EP_LIVE_REPLAY_SHARE * SECONDS);
    EXPECT(least > 0.7 * total / FANS);
}
