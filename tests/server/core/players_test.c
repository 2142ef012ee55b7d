#include <string.h>

#include "tests/support/fake_host.h"

#define IN_ORBIT "'spawn': {'frame': 'Earth', 'orbit': {'altitude': 4e5}}"

/// Connection 0 is an admin's, and hears every event.
static fake_host *hosting(const char *players)
{
    fake_host *test = open_fake_host(
        open_test_world("'players': {%s}, 'commands': [{'method': 'entity.spawn', 'params': {'name': 'ship', "
                        "'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}}}]",
                        players));
    greet(test, 0, EP_ROLE_ADMIN, "root");
    request(test, 0, "event.subscribe", "");
    return test;
}

static const char *events_so_far(fake_host *test)
{
    const char *kinds = "";
    for (const cJSON *event = take_notices(test, 0, "event")->child; event != NULL; event = event->next) {
        kinds = text("%s%s ", kinds, text_at(event, "event"));
    }
    return kinds;
}

Test(players, one_resumes_the_same_character_even_beside_a_live_socket_and_gets_a_new_one_if_it_is_gone)
{
    fake_host *test = hosting("'spawn': {'class': 'character', 'frame': 'ship/interior'}");
    EXPECT_TEXT(text_at(join(test, 1, EP_ROLE_PLAYER), "entity"), "2");
    EXPECT_TEXT(text_at(join(test, 2, EP_ROLE_PLAYER), "entity"), "2");
    hang_up(test, 1);
    EXPECT_TEXT(events_so_far(test), "player_joined ");
    hang_up(test, 2);
    request(test, 0, "entity.teleport", "'entity': 'ship', 'frame': 'Mars', 'orbit': {'altitude': 4e5}");
    EXPECT_TEXT(text_at(join(test, 1, EP_ROLE_PLAYER), "entity"), "2");
    EXPECT_NEAR(ep_length(pose_in(test->place, "2", "Mars").position), 3389500 + 4e5, 10);
    request(test, 0, "entity.destroy", "'entity': '2'");
    EXPECT_TEXT(text_at(request(test, 1, "player.spawn", "'account': 'ada'"), "result.id"), "3");
    EXPECT_TEXT(text_at(request(test, 1, "player.spawn", "'account': 'ada'"), "result.id"), "3");
    EXPECT_TEXT(events_so_far(test), "player_left teleported player_joined destroyed ");
}

static ep_entity_info after_pilot_leaves(const char *rule)
{
    fake_host *test = hosting(text(
        "'spawn': {'class': 'character', 'frame': 'ship/interior', 'position': [0, -1.4, -7]}, 'on_disconnect': '%s'",
        rule));
    join(test, 1, EP_ROLE_PLAYER);
    request(test, 1, "character.sit", "'entity': '2'");
    request(test, 1, "entity.control", "'entity': 'ship', 'thrust': [0, 1, 0]");
    pass_time(test, 5);
    hang_up(test, 1);
    pass_time(test, 7);
    return entity_in(test->place, "ship", "Earth/fixed");
}

Test(players, the_world_chooses_what_a_disconnect_does_to_a_ship)
{
    EXPECT_NEAR(ep_length(after_pilot_leaves("hover").pose.velocity), 0, 0.1);
    EXPECT_NEAR(ep_length(after_pilot_leaves("neutral").pose.velocity), 7 * 9.8 - 5 * 10.2, 2);
    double terminal = sqrt(2 * 30000 * 10.2 / (1.217 * 12));
    EXPECT_NEAR(ep_length(after_pilot_leaves("unchanged").pose.velocity), terminal * tanh(12 * 10.2 / terminal), 2);
}

Test(players, guests_are_off_by_default_have_ids_that_no_token_can_and_leave_nothing)
{
    fake_host *closed = hosting(IN_ORBIT);
    deliver(closed, (ep_io_event){EP_OPENED, .connection = 1});
    EXPECT_TEXT(verdict_on(closed, 1, "hello", "'protocol': 1"), "bad_token");

    fake_host *test = hosting(IN_ORBIT ", 'guests': true");
    deliver(test, (ep_io_event){EP_OPENED, .connection = 1});
    const char *account = text_at(request(test, 1, "hello", "'protocol': 1"), "result.account");
    EXPECT_TEXT(entity(test->place, "2").owner, account);
    EXPECT_TEXT(text_at(greet(test, 2, EP_ROLE_PLAYER, account), "error.data.reason"), "bad_token");
    hang_up(test, 1);
    EXPECT_TEXT(events_so_far(test), "player_joined player_left removed ");
}

Test(players, one_who_is_kicked_is_told_why_and_is_gone_if_the_world_removes_the_absent)
{
    fake_host *test = hosting(IN_ORBIT ", 'remove_absent': true");
    join(test, 1, EP_ROLE_PLAYER);
    EXPECT_TEXT(text_at(request(test, 0, "player.list", ""), "result.connections.1.entity"), "2");
    EXPECT_EQUAL(number_at(request(test, 0, "player.kick", "'account': 'ada', 'reason': 'rude'"), "result.closed"), 1);
    EXPECT_TEXT(text_at(take_notices(test, 1, "kicked"), "0.reason"), "rude");
    EXPECT(test->is_closed[1]);
    hang_up(test, 1);
    EXPECT_TEXT(events_so_far(test), "player_joined player_left removed ");
    EXPECT_TEXT(text_at(join(test, 1, EP_ROLE_PLAYER), "entity"), "3");
}

Test(players, messages_pass_between_players_and_the_games_controller)
{
    fake_host *test = hosting("");
    join(test, 1, EP_ROLE_PLAYER);
    greet(test, 2, EP_ROLE_PLAYER, "bo");
    request(test, 1, "message.send", "'data': {'buy': 'fuel'}");
    EXPECT_TEXT(printed(take_notices(test, 0, "message")), json_text("[{'from':'ada','data':{'buy':'fuel'}}]"));
    EXPECT_TEXT(verdict_on(test, 1, "message.send", "'data': 1, 'to': 'bo'"), "forbidden");
    request(test, 0, "message.send", "'data': 'sold', 'to': 'ada'");
    request(test, 0, "message.send", "'data': 'closing'");
    EXPECT_EQUAL(count_at(take_notices(test, 1, "message"), ""), 2);
    EXPECT_EQUAL(count_at(take_notices(test, 2, "message"), ""), 1);
}

Test(players, the_clock_runs_at_the_lowest_request_and_drops_before_a_burn)
{
    fake_host *test = hosting(IN_ORBIT ", 'choose_warp': true");
    join(test, 1, EP_ROLE_PLAYER);
    greet(test, 2, EP_ROLE_PLAYER, "bo");
    request(test, 2, "maneuver.add", "'entity': '3', 'trigger': {'time': 5000}, 'delta_v': {'prograde': 1}");
    EXPECT_TEXT(verdict_on(test, 1, "warp.request", "'rate': 0.5"), "invalid_params");
    EXPECT_EQUAL(number_at(request(test, 1, "warp.request", "'rate': 1e6"), "result.rate"), 1);
    EXPECT_EQUAL(number_at(request(test, 2, "warp.request", "'rate': 1000"), "result.rate"), 1000);
    pass_time(test, 6);
    EXPECT_NEAR(ep_world_time(test->place->world), 4990 + 1, 0.05);
    EXPECT_EQUAL(number_at(request(test, 1, "warp.request", "'rate': 50"), "result.rate"), 1);
    hang_up(test, 2);
    EXPECT_EQUAL(number_at(request(test, 1, "world.get", ""), "result.warp"), 50);
}

Test(players, an_admin_warps_to_a_time_or_to_an_entitys_next_event)
{
    fake_host *test = open_fake_host(open_traffic());
    join(test, 0, EP_ROLE_ADMIN);
    request(test, 0, "warp.set", "'rate': 1e9, 'until': 1000");
    pass_time(test, 0.01);
    EXPECT_NEAR(ep_world_time(test->place->world), 1000, 0.02);
    double entry = number_at(request(test, 0, "path.get", "'entity': 'courier'"), "result.segments.0.end_time");
    request(test, 0, "warp.set", "'rate': 1e9, 'entity': 'courier'");
    pass_time(test, 1);
    EXPECT_NEAR(ep_world_time(test->place->world), entry - 9, 0.05);
}

static uint64_t hash_with_watchers(size_t count)
{
    fake_host *test = open_fake_host(open_bundled("frames_in_anger"));
    for (size_t i = 0; i < count; i++) {
        greet(test, i, i % 2 ? EP_ROLE_SPECTATOR : EP_ROLE_ADMIN, text("watcher %zu", i));
        EXPECT_TEXT(
            verdict_on(test, i, "watch",
                       text("%s, 'rate': 0.5", i % 3 ? "'entity': 'ship'" : "'frame': 'Earth', 'encoding': 'binary'")),
            "ok");
    }
    pass_time(test, 25);
    return ep_world_hash(test->place->world);
}

Test(players, the_hash_is_the_same_with_0_and_with_100_watchers)
{
    EXPECT(hash_with_watchers(100) == hash_with_watchers(0));
}

Test(players, a_client_that_stops_reading_is_dropped_and_the_others_go_on)
{
    fake_host *test = hosting("");
    join(test, 1, EP_ROLE_PLAYER);
    const char *parcel = text("'to': 'ada', 'data': '%*s'", 16000, "");
    test->is_deaf[1] = true;
    int sent = 0;
    for (; !test->is_closed[1]; sent++) {
        EXPECT_TEXT(verdict_on(test, 0, "message.send", parcel), "ok");
        EXPECT(test->unsent[1] < EP_MAX_BACKLOG_BYTES + 20000);
    }
    EXPECT(sent > 2000 && !test->is_closed[0]);
}

Test(players, absent_ones_do_not_fill_the_spawn_points_or_stand_in_anyones_way)
{
    fake_host *test = hosting("");
    request(test, 0, "entity.spawn",
            "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    request(test, 0, "world.set", "'players': {'spawn': {'class': 'character', 'frame': 'station/interior'}}");
    for (int i = 0; i < 300; i++) {
        in_case("account %d", i);
        EXPECT(json_at(greet(test, 1, EP_ROLE_PLAYER, text("player %d", i)), "result.entity") != NULL);
        hang_up(test, 1);
    }
    const char *own = text_at(join(test, 1, EP_ROLE_PLAYER), "entity");
    request(test, 0, "entity.teleport",
            text("'entity': '%s', 'frame': 'station/interior', 'position': [0, -1.5, 38]", own));
    request(test, 1, "character.control", text("'entity': '%s', 'move': [0, 0, -1], 'run': true", own));
    pass_time(test, 20);
    EXPECT_BETWEEN(entity(test->place, own).pose.position.z, -40, -35);
    EXPECT_EQUAL(count_at(call(test->place, "entity.list", "'frame': 'station/interior'"), "entities"), 301);
}

Test(players, one_for_whom_there_is_no_room_is_told_why)
{
    fake_host *test = hosting("'spawn': {'class': 'crate', 'frame': 'ship/interior'}");
    cJSON *welcome = NULL;
    for (int i = 0; json_at(welcome, "spawn_failed") == NULL; i++) {
        welcome = json_at(greet(test, 1, EP_ROLE_PLAYER, text("player %d", i)), "result");
        hang_up(test, 1);
        EXPECT(i < 500);
    }
    EXPECT(json_at(welcome, "entity") == NULL);
    EXPECT_TEXT(text_at(welcome, "spawn_failed.reason"), "obstructed");
    EXPECT_CONTAINS(text_at(welcome, "spawn_failed.message"), "no room");
}

Test(players, one_who_has_left_keeps_a_seat_only_until_someone_wants_it)
{
    static const char *const SPAWNS[] = {"'spawn': {'class': 'character', 'frame': 'ship/interior'}", ""};
    for (int kind = 0; kind < 2; kind++) {
        fake_host *test = hosting(SPAWNS[kind]);
        for (size_t who = 1; who <= 2; who++) {
            const char *account = who == 1 ? "ada" : "bo";
            greet(test, who, EP_ROLE_PLAYER, account);
            if (kind == 1) {
                request(test, 0, "entity.spawn",
                        text("'class': 'character', 'frame': 'ship/interior', 'owner': '%s'", account));
            }
            request(test, 0, "entity.teleport",
                    text("'entity': '%zu', 'frame': 'ship/interior', 'position': [%g, -1.4, -7]", who + 1,
                         1.5 - (double)who));
        }
        static const char BO_SITS[] = "'entity': '3', 'seat': 'pilot'";
        EXPECT_TEXT(verdict_on(test, 1, "character.sit", "'entity': '2', 'seat': 'pilot'"), "ok");
        hang_up(test, 1);
        join(test, 1, EP_ROLE_PLAYER);
        EXPECT_TEXT(verdict_on(test, 2, "character.sit", BO_SITS), "occupied");
        hang_up(test, 1);
        EXPECT_TEXT(verdict_on(test, 2, "character.sit", BO_SITS), "ok");
        EXPECT(entity(test->place, "2").character.seat == NULL);
        EXPECT_CONTAINS(events_so_far(test), "player_left stood_up sat_down");
    }
}
