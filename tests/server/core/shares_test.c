// One client against the rest. The simulator has them all at once, on a clock that work moves.
#include <string.h>

#include "sim/world/work.h"
#include "tests/support/fake_host.h"

enum {
    ADMIN,
    ADA,
    BO,
    MORE
};

#define STARS "'frame': 'Sun', 'radius': 5e17, 'limit': 10000"

static fake_host *hosting(const char *players)
{
    fake_host *test = open_fake_host(
        open_test_world("'players': {'guests': true, 'spawn': {'frame': 'Earth', 'orbit': {'periapsis': 7e6, "
                        "'eccentricity': 0.95}}%s}",
                        players));
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    greet(test, BO, EP_ROLE_PLAYER, "bo");
    return test;
}

static const char *list_of(int count, const char *method, const char *members)
{
    ep_bytes line = {0};
    for (int i = 0; i < count; i++) {
        ep_json_append(&line,
                       text("%c{'jsonrpc': '2.0', 'id': %d, 'method': '%s', 'params': {%s}}", i == 0 ? '[' : ',', i,
                            method, members),
                       NULL);
    }
    ep_put_bytes(&line, "]\n", 3);
    return keep(line.items, free);
}

Test(shares, a_long_list_of_costly_queries_waits_for_its_share_and_nobody_else_does)
{
    fake_host *test = hosting("");
    const char *alone = printed(call(test->place, "system.list", STARS));
    say(test, ADA, "%s", list_of(30, "system.list", STARS));
    EXPECT_EQUAL(count_at(test->inboxes[ADA], ""), 1);
    EXPECT_TEXT(verdict_on(test, BO, "entity.get", "'entity': '1'"), "ok");
    pass_time(test, 10);
    EXPECT_EQUAL(count_at(test->inboxes[ADA], "1"), 30);
    EXPECT_TEXT(printed(json_at(test->inboxes[ADA], "1.29.result")), alone);
}

Test(shares, an_admin_takes_turns_but_never_waits_for_a_share)
{
    fake_host *test = hosting("");
    test->is_slow = true;
    say(test, ADMIN, "%s", list_of(30, "system.list", STARS));
    pass_time(test, 0.01);
    EXPECT_EQUAL(count_at(test->inboxes[ADMIN], ""), 1);
    say(test, BO, "{'jsonrpc': '2.0', 'id': 2, 'method': 'world.get'}\n");
    pass_time(test, 0.02);
    EXPECT_EQUAL(number_at(test->inboxes[BO], "-1.id"), 2);
    pass_time(test, 1);
    EXPECT_EQUAL(count_at(test->inboxes[ADMIN], "1"), 30);
}

Test(shares, a_long_page_is_of_one_moment_and_starts_again_after_a_patch)
{
    fake_host *test = hosting("");
    for (int i = 0; i < 2000; i++) {
        SPAWN(test->place, "'frame': 'Mars', 'orbit': {'altitude': %d}", 400000 + 10000 * i);
    }
    test->is_slow = true;
    for (int patches = 0; patches < 2; patches++) {
        say(test, BO, "{'jsonrpc': '2.0', 'id': 3, 'method': 'entity.list', 'params': {'limit': 10000}}\n");
        double time = ep_world_time(test->place->world);
        const char *then = printed(call(test->place, "entity.list", "'limit': 10000"));
        if (patches > 0) {
            say(test, ADMIN,
                "{'jsonrpc': '2.0', 'method': 'class.set', 'params': {'class': {'name': 'probe', 'mass': 7}}}\n");
        }
        pass_time(test, 1);
        EXPECT(ep_world_time(test->place->world) > time);
        EXPECT_EQUAL(count_at(test->inboxes[BO], "-1.result.entities"), 2002);
        EXPECT(patches > 0 || strcmp(printed(json_at(test->inboxes[BO], "-1.result")), then) == 0);
    }
}

Test(shares, neither_reconnecting_nor_another_connection_refills_an_allowance_and_nonsense_uses_it_up)
{
    static const char *const NONSENSE[] = {"{'jsonrpc': '2.0', 'id': 1, 'method': 'wrold.get'}", "{", "7"};
    for (size_t kind = 0; kind < EP_COUNT(NONSENSE); kind++) {
        in_case("%s", NONSENSE[kind]);
        fake_host *test = hosting("");
        for (int i = 0; i < EP_MAX_REQUESTS_PER_SECOND; i++) {
            say(test, ADA, "%s\n", NONSENSE[kind]);
        }
        hang_up(test, ADA);
        greet(test, MORE, EP_ROLE_PLAYER, "ada");
        EXPECT_TEXT(verdict_on(test, MORE, "world.get", ""), "rate_limited");
        EXPECT_TEXT(verdict_on(test, BO, "world.get", ""), "ok");
    }
}

Test(shares, a_storm_of_reconnections_is_refused_until_it_eases)
{
    fake_host *test = hosting("");
    int count = 0;
    for (; json_at(greet(test, MORE, EP_ROLE_PLAYER, "cy"), "result") != NULL; count++) {
        hang_up(test, MORE);
        EXPECT(count < 1000);
    }
    EXPECT_TEXT(text_at(test->inboxes[MORE], "-1.error.data.reason"), "rate_limited");
    pass_time(test, 1);
    EXPECT(count > 100 && json_at(greet(test, MORE + 1, EP_ROLE_PLAYER, "cy"), "result") != NULL);
}

Test(shares, guests_share_with_their_address_unless_that_may_be_anyone)
{
    fake_host *test = hosting("");
    static const char *const PEERS[] = {"192.0.2.1", "192.0.2.1", "192.0.2.2", NULL, NULL};
    for (size_t i = 0; i < EP_COUNT(PEERS); i++) {
        greet_as_guest(test, MORE + i, PEERS[i]);
    }
    say(test, MORE, "%s", list_of(EP_MAX_REQUESTS_PER_SECOND, "unwatch", ""));
    say(test, MORE + 3, "%s", list_of(EP_MAX_REQUESTS_PER_SECOND, "unwatch", ""));
    EXPECT_TEXT(verdict_on(test, MORE + 1, "world.get", ""), "rate_limited");
    EXPECT_TEXT(verdict_on(test, MORE + 2, "world.get", ""), "ok");
    EXPECT_TEXT(verdict_on(test, MORE + 4, "world.get", ""), "ok");
}

Test(shares, a_guests_ban_holds_for_their_address_even_if_they_have_left_and_for_no_account_there)
{
    fake_host *test = hosting("");
    const char *guest = text_at(greet_as_guest(test, MORE, "192.0.2.1"), "result.account");
    const char *neighbour = text_at(greet_as_guest(test, MORE + 1, "192.0.2.1"), "result.account");
    EXPECT(strcmp(guest + strlen(guest) - 12, neighbour + strlen(neighbour) - 12) != 0);
    hang_up(test, MORE);
    request(test, ADMIN, "player.ban", text("'account': '%s', 'reason': 'griefing'", guest));
    EXPECT_CONTAINS(text_at(greet_as_guest(test, MORE + 2, "192.0.2.1"), "error.message"), "banned: griefing");
    EXPECT(json_at(greet_as_guest(test, MORE + 3, "192.0.2.2"), "result") != NULL);
    request(test, ADMIN, "player.unban", text("'account': '%s'", guest));
    EXPECT(json_at(greet_as_guest(test, MORE + 4, "192.0.2.1"), "result") != NULL);
}

Test(shares, polling_does_not_make_the_disk_commit_more_than_twice_a_second)
{
    fake_host *test = hosting("");
    size_t before = test->commits;
    for (int i = 0; i < 640; i++) {
        pass_time(test, 1.0 / 64);
        EXPECT_TEXT(verdict_on(test, ADA, "entity.get", "'entity': '1'"), "ok");
    }
    EXPECT_BETWEEN(test->commits - before, 19, 21);
}

Test(shares, a_query_still_waits_for_a_command_that_it_could_tell_of)
{
    fake_host *test = hosting("");
    test->is_disk_stuck = true;
    request(test, ADMIN, "entity.set", "'entity': '1', 'data': 7");
    EXPECT(request(test, BO, "entity.get", "'entity': '1'") == NULL);
    test->is_disk_stuck = false;
    pass_time(test, 0);
    EXPECT_EQUAL(number_at(test->inboxes[BO], "-1.result.data"), 7);
}

static double solves_for_commands(int players)
{
    fake_host *test = hosting(", 'choose_warp': true");
    for (int i = 0; i < players; i++) {
        greet(test, MORE + (size_t)i, EP_ROLE_PLAYER, text("player %d", i));
    }
    for (size_t connection = ADA; connection < MORE + (size_t)players; connection++) {
        request(test, connection, "warp.request", "'rate': 2");
    }
    pass_time(test, 0.1);
    EXPECT_EQUAL(test->core->context.warp, 2);
    uint64_t before = ep_world_stats(test->place->world).kepler_solves;
    for (int i = 0; i < 50; i++) {
        request(test, ADA, "entity.control", text("'entity': '1', 'assist': %s", i % 2 ? "true" : "false"));
        pass_time(test, 0.02);
    }
    return (double)(ep_world_stats(test->place->world).kepler_solves - before);
}

Test(shares, a_command_under_a_shared_warp_costs_the_same_however_many_others_there_are)
{
    EXPECT_BETWEEN(solves_for_commands(100), 1, 2 * solves_for_commands(0));
}

Test(shares, a_players_queue_of_burns_has_a_cap_and_an_admins_has_none)
{
    static const char BURN[] = "'entity': '1', 'trigger': {'time': %d}, 'delta_v': {'prograde': 0.001}";
    fake_host *test = hosting("");
    for (int i = 0; i < EP_MAX_PLAYER_MANEUVERS_AT_ONCE; i++) {
        EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", text(BURN, 100)), "ok");
    }
    EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", text(BURN, 100)), "limit_exceeded");
    for (int i = EP_MAX_PLAYER_MANEUVERS_AT_ONCE; i < EP_MAX_PLAYER_MANEUVERS; i++) {
        EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", text(BURN, 100 + i)), "ok");
    }
    EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", text(BURN, 9000)), "limit_exceeded");
    EXPECT_TEXT(verdict_on(test, ADA, "maneuver.edit", "'entity': '1', 'id': '99', 'trigger': {'time': 100}"),
                "limit_exceeded");
    EXPECT_TEXT(verdict_on(test, ADMIN, "maneuver.add", text(BURN, 100)), "ok");
}

Test(shares, the_sender_of_too_many_messages_is_refused_and_the_controller_and_the_others_are_not)
{
    fake_host *test = hosting("");
    const char *parcel = text("'data': '%*s'", 16000, "");
    test->is_deaf[ADMIN] = test->is_unread[ADMIN] = true;
    for (int i = 0; i < 3000; i++) {
        request(test, ADA, "message.send", parcel);
        pass_time(test, 0.01);
    }
    EXPECT_TEXT(verdict_on(test, ADA, "message.send", parcel), "rate_limited");
    EXPECT_TEXT(verdict_on(test, BO, "message.send", parcel), "ok");
    EXPECT(!test->is_closed[ADMIN] && test->unsent[ADMIN] < EP_MESSAGE_BURST_BYTES + 40000);
    test->is_deaf[ADMIN] = false;
    pass_time(test, 0.01);
    EXPECT_TEXT(verdict_on(test, ADA, "message.send", parcel), "ok");
}

Test(shares, guests_that_never_read_hold_no_more_than_the_bound_and_not_for_long)
{
    enum {
        GUESTS = 12,
        BOUND = 8 << 20
    };
    fake_host *test = hosting("");
    test->core->context.settings.most_backlog = BOUND;
    for (size_t guest = MORE; guest < MORE + GUESTS; guest++) {
        greet_as_guest(test, guest, NULL);
        test->is_deaf[guest] = test->is_unread[guest] = true;
        for (int i = 0; i < 3 && !test->is_closed[guest]; i++) {
            say(test, guest,
                "{'jsonrpc': '2.0', 'id': 1, 'method': 'terrain.patch', 'params': {'body': 'Moon', 'spacing': 9, "
                "'side': 65}}\n");
        }
        size_t held = 0;
        for (size_t other = MORE; other <= guest; other++) {
            held += test->is_closed[other] ? 0 : test->unsent[other];
        }
        EXPECT_BETWEEN(held, 1 << 20, BOUND);
    }
    EXPECT_BETWEEN(test->core->context.metrics.dropped, 1, GUESTS);
    pass_time(test, EP_MAX_STALL_SECONDS + 1);
    for (size_t connection = 0; connection < MORE + GUESTS; connection++) {
        EXPECT_EQUAL(test->is_closed[connection], connection >= MORE);
    }
}

Test(shares, a_client_that_sends_faster_than_its_share_is_not_read_from_until_it_has_caught_up)
{
    fake_host *test = hosting("");
    say(test, ADA, "%s", list_of(25, "system.list", STARS));
    for (int i = 0; !test->is_paused[ADA]; i++) {
        say(test, ADA, "{'jsonrpc': '2.0', 'id': 1, 'method': 'world.get'%*s}\n", 10000, "");
        EXPECT(i < 100);
    }
    deliver(test, (ep_io_event){.kind = EP_ENDED, .connection = ADA});
    EXPECT(!test->is_closed[ADA]);
    pass_time(test, 20);
    EXPECT(!test->is_paused[ADA] && test->is_closed[ADA] && json_at(test->inboxes[ADA], "-1.result.hash") != NULL);
}

Test(shares, a_players_request_holds_a_bounded_number_of_values)
{
    fake_host *test = hosting("");
    char *zeros = text("%*s0", 2 * EP_MAX_PLAYER_REQUEST_VALUES, "");
    for (int i = 0; i < 2 * EP_MAX_PLAYER_REQUEST_VALUES; i++) {
        zeros[i] = i % 2 ? ',' : '0';
    }
    EXPECT_CONTAINS(text_at(request(test, ADA, "message.send", text("'data': [%s]", zeros)), "error.message"),
                    "at most 20000 values");
}

Test(shares, silent_sockets_give_way_to_whoever_says_hello_and_a_full_server_still_takes_an_admin)
{
    enum {
        ROOM = EP_SPARE_CONNECTIONS + 3
    };
    fake_host *test = hosting("");
    test->core->context.settings.most_connections = ROOM;
    open_connection(test, MORE, "192.0.2.1");
    for (size_t silent = MORE + 1; silent < ROOM + 20; silent++) {
        test->now += 0.001;
        open_connection(test, silent, "192.0.2.66");
    }
    EXPECT_CONTAINS(test->log, "most are from 192.0.2.66");
    EXPECT(!test->is_closed[ADA] && test->is_closed[MORE + 1] && !test->is_closed[ROOM + 19]);
    EXPECT_TEXT(verdict_on(test, MORE, "hello", "'protocol': 1"), "ok");
    EXPECT_CONTAINS(text_at(greet(test, ROOM + 20, EP_ROLE_PLAYER, "cy"), "error.message"), "the server is full");
    EXPECT(json_at(greet(test, ROOM + 21, EP_ROLE_ADMIN, "root"), "result") != NULL);
}

Test(shares, a_hello_does_not_strand_the_half_made_answer_of_another_connection)
{
    fake_host *test = hosting("");
    test->is_slow = test->is_unread[ADA] = true;
    say(test, ADA, "%s", list_of(25, "system.list", STARS));
    pass_time(test, 0.2);
    EXPECT(ep_session_at(&test->core->context, ADA)->share->output_bytes > EP_OUTPUT_SHARE_BYTES);
    size_t sent = test->sent[ADA];
    greet(test, MORE, EP_ROLE_PLAYER, "ada");
    pass_time(test, 30);
    EXPECT_BETWEEN(test->sent[ADA] - sent, EP_OUTPUT_SHARE_BYTES, INFINITY);
}

Test(shares, what_a_client_commanded_before_it_hung_up_is_done_and_what_it_asked_is_not)
{
    for (size_t who = ADMIN; who <= ADA; who++) {
        fake_host *test = hosting("");
        test->is_slow = true;
        say(test, who, "%s", list_of(8, "terrain.patch", "'body': 'Moon', 'spacing': 9, 'side': 65"));
        say(test, who, "%s",
            list_of(5, "maneuver.add", "'entity': '1', 'trigger': {'time': 99}, 'delta_v': [1, 0, 0]"));
        EXPECT_EQUAL(count_at(call(test->place, "maneuver.list", "'entity': '1'"), "maneuvers"), 0);
        say(test, who, "%s", list_of(30, "system.list", STARS));
        say(test, who, "%s",
            list_of(5, "maneuver.add", "'entity': '1', 'trigger': {'time': 90}, 'delta_v': [1, 0, 0]"));
        double before = test->now;
        hang_up(test, who);
        EXPECT_BETWEEN(test->now - before, 0, 0.02);
        EXPECT_EQUAL(count_at(call(test->place, "maneuver.list", "'entity': '1'"), "maneuvers"), 10);
    }
}

Test(shares, a_guest_who_never_reads_does_not_keep_a_neighbour_from_logging_in)
{
    fake_host *test = hosting("");
    greet_as_guest(test, MORE, "192.0.2.7");
    test->is_deaf[MORE] = test->is_unread[MORE] = true;
    say(test, MORE, "%s", list_of(25, "system.list", STARS));
    pass_time(test, 10);
    EXPECT(test->unsent[MORE] > EP_OUTPUT_SHARE_BYTES);
    open_connection(test, MORE + 1, "192.0.2.7");
    EXPECT_TEXT(verdict_on(test, MORE + 1, "hello", "'protocol': 1, 'token': 'a.b.c'"), "bad_token");
}

Test(shares, a_snapshot_that_is_half_written_survives_a_patch_in_the_same_connections_list)
{
    fake_host *test = hosting("");
    for (int i = 0; i < 300; i++) {
        SPAWN(test->place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': %d}", 400000 + 9000 * i);
    }
    request(test, ADMIN, "watch", "'frame': 'Sun', 'rate': 1000, 'limit': 1000");
    const char *shuttle = printed(call(test->place, "class.get", "'class': 'shuttle'"));
    test->is_slow = true;
    for (int i = 0; i < 20; i++) {
        say(test, ADMIN, "%s", list_of(3, "class.set", text("'class': %s", shuttle)));
        pass_time(test, 0.013 * i);
    }
    const cJSON *snapshots = take_notices(test, ADMIN, "snapshot");
    EXPECT(snapshots->child != NULL);
    for (const cJSON *snapshot = snapshots->child; snapshot != NULL; snapshot = snapshot->next) {
        for (const cJSON *record = json_at(snapshot, "entities.0"); record != NULL; record = record->next) {
            EXPECT_CONTAINS("probe shuttle", text_at(record, "class"));
        }
    }
}

Test(shares, the_owner_of_a_ship_pays_for_the_plans_that_its_autopilot_makes_later)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': 1e5}, 'owner': 'eve'");
    call(place, "autopilot.set", "'entity': 'ship', 'mode': 'land', 'surface': {'body': 'Moon', 'latitude_deg': 9}");
    ep_context *context = &place->core->context;
    EXPECT(ep_map_get(&context->shares.by_key, "eve") == NULL);
    // A patch that rebuilds the world keeps the meter.
    call(place, "body.add", "'parent': 'Mars', 'body': {'gm': 1, 'radius': 1e3, 'orbit': {'periapsis': 1e8}}");
    uint64_t steps = ep_world_work_done(place->world).guidance_steps;
    await_event(place, "burn", DAY);
    steps = ep_world_work_done(place->world).guidance_steps - steps;
    const ep_share *share = ep_map_get(&context->shares.by_key, "eve");
    EXPECT(steps > 1000);
    EXPECT_NEAR(share != NULL ? share->work.level : 0, EP_COST_OF_GUIDANCE_STEP * (double)steps, 1e-4);
}
