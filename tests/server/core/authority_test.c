#include <string.h>

#include "server/rpc/methods.h"
#include "tests/support/fake_host.h"

enum {
    ADMIN,
    ADA,
    BO,
    SPECTATOR
};

/// Ada's shuttle stands with its ramp up, with her and a crate aboard. Bo stands 25 m behind it.
static fake_host *on_the_pad(const char *players)
{
    test_world *place = open_test_world("'players': {%s}", players);
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'owner': 'ada', 'surface': {'body': 'Earth', 'pad': 'Cape'}, "
                 "'data': 1, 'owner_data': 2, 'server_data': 3");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'owner': 'ada', 'frame': 'ship/interior'");
    SPAWN(place,
          "'name': 'loot', 'class': 'crate', 'owner': 'ada', 'frame': 'ship/interior', 'position': [1, -1.9, -7]");
    SPAWN(place,
          "'name': 'bo', 'class': 'character', 'owner': 'bo', 'frame': 'ship/interior', 'position': [0, -2.6, 35]");
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    greet(test, BO, EP_ROLE_PLAYER, "bo");
    greet(test, SPECTATOR, EP_ROLE_SPECTATOR, "eve");
    return test;
}

/// Each method, on something of Ada's, and who besides an admin gets past its guards: Ada, Bo or the Spectator.
static const char *const METHODS[][3] = {
    {"hello", "'protocol': 1", "ABS"},
    {"entity.spawn", "'position': [1e11, 0, 0]", ""},
    {"entity.remove", "'entity': 'ship'", ""},
    {"entity.destroy", "'entity': 'ship'", ""},
    {"entity.set", "'entity': 'ship', 'propellant': 1", ""},
    {"entity.teleport", "'entity': 'ship', 'position': [1e11, 0, 0]", ""},
    {"entity.push", "'entity': 'ada', 'impulse': [1, 0, 0]", ""},
    {"entity.control", "'entity': 'ship'", "A"},
    {"maneuver.add", "'entity': 'ship', 'trigger': 'apoapsis', 'delta_v': [1, 0, 0]", "A"},
    {"maneuver.edit", "'entity': 'ship', 'id': '1'", "A"},
    {"maneuver.cancel", "'entity': 'ship'", "A"},
    {"character.control", "'entity': 'ada'", "A"},
    {"character.sit", "'entity': 'ada'", "A"},
    {"character.stand", "'entity': 'ada'", "A"},
    {"character.pick_up", "'entity': 'ada', 'prop': 'loot'", "A"},
    {"character.drop", "'entity': 'ada'", "A"},
    {"prop.bolt", "'entity': 'loot', 'bolted': true", "A"},
    {"door.set", "'entity': 'ship', 'door': 'ramp', 'open': true", "A"},
    {"part.move", "'entity': 'ship', 'part': 'lift', 'stop': 'top'", "A"},
    {"weapon.fire", "'entity': 'ship', 'weapon': 'gun'", "A"},
    {"weapon.reload", "'entity': 'ship', 'weapon': 'gun'", ""},
    {"autopilot.set", "'entity': 'ship', 'mode': 'none'", "A"},
    {"hull.dock", "'entity': 'ship', 'target': 'ship'", "A"},
    {"hull.undock", "'entity': 'ship'", "A"},
    {"player.spawn", "'account': 'ada'", "A"},
    {"player.join", "'account': 'ada'", ""},
    {"player.leave", "'account': 'ada'", ""},
    {"player.list", "", ""},
    {"player.identify", "'entities': ['1', '2']", "ABS"},
    {"method.list", "", "ABS"},
    {"player.kick", "'account': 'ada'", ""},
    {"player.ban", "'account': 'ada'", ""},
    {"player.unban", "'account': 'ada'", ""},
    {"data.set", "'key': 'a', 'value': 1", ""},
    {"data.get", "'key': 'a'", "ABS"},
    {"data.list", "", "ABS"},
    {"timer.set", "'name': 'a', 'after': 1", ""},
    {"timer.cancel", "'name': 'a'", ""},
    {"timer.list", "", ""},
    {"event.emit", "'name': 'a'", ""},
    {"script.set", "'source': ''", ""},
    {"script.fail", "'handler': 'a', 'message': 'b'", ""},
    {"script.get", "", ""},
    {"action.call", "'name': 'a'", "AB"},
    {"message.send", "'data': 1", "AB"},
    {"event.subscribe", "", ""},
    {"warp.set", "'rate': 2", ""},
    {"warp.request", "'rate': 2", "AB"},
    {"watch", "'entity': 'ship'", "AS"},
    {"unwatch", "", "ABS"},
    {"report", "'data': 'BAAAAAAAAAAAAA=='", "ABS"},
    {"batch", "'commands': []", ""},
    {"server.get", "", ""},
    {"cluster.get", "", ""},
    {"cluster.move", "'region': 'Moon', 'to': 'a'", ""},
    {"cluster.drain", "'node': 'a'", ""},
    {"save.checkpoint", "", ""},
    {"bookmark.add", "'name': 'a'", ""},
    {"bookmark.remove", "'name': 'a'", ""},
    {"replay.get", "", "ABS"},
    {"replay.seek", "'time': 1", ""},
    {"replay.open", "", ""},
    {"replay.grant", "'account': 'ada', 'entity': 'ship'", ""},
    {"class.set", "'class': {'name': 'a'}", ""},
    {"pad.set", "'body': 'Moon', 'pad': {}", ""},
    {"body.add", "'parent': 'Sun', 'body': {'gm': 1, 'radius': 1, 'orbit': {'periapsis': 1e11}}", ""},
    {"world.set", "'players': {}", ""},
    {"world.get", "", "ABS"},
    {"world.definition", "", "ABS"},
    {"entity.get", "'entity': 'loot'", "A"},
    {"entity.list", "'frame': 'ship/interior'", "A"},
    {"maneuver.list", "'entity': 'ada'", "A"},
    {"frame.get", "'frame': 'i:2'", "A"},
    {"ray.cast", "'frame': 'i:1', 'direction': [0, 0, 1]", "A"},
    {"entity.near", "'frame': 'i:1', 'radius': 5", "A"},
    {"system.list", "'frame': 'Sun'", "ABS"},
    {"class.get", "'class': 'shuttle'", "ABS"},
    {"terrain.get", "'body': 'Moon'", "ABS"},
    {"terrain.patch", "'body': 'Moon', 'spacing': 1, 'side': 1", "ABS"},
    {"path.get", "'entity': 'loot'", "A"},
    {"path.approach", "'entity': 'bo', 'target': 'ada'", "A"},
    {"plan.circularize", "'entity': 'ship'", "ABS"},
    {"plan.hohmann", "'entity': 'ship', 'target': 'Moon'", "ABS"},
    {"plan.plane_change", "'entity': 'ship', 'target': 'loot'", "A"},
    {"plan.intercept", "'entity': 'ship', 'target': 'loot', 'flight_time': 1", "A"},
    {"plan.match_velocity", "'entity': 'ship', 'target': 'ada'", "A"},
    {"plan.transfer", "'entity': 'ship', 'target': 'Moon', 'altitude': 1e5", "ABS"},
    {"plan.porkchop", "'entity': 'ship', 'target': 'Moon', 'altitude': 1e5, 'departures': 2", "ABS"},
};

Test(authority, every_method_is_open_to_just_the_roles_that_it_should_be)
{
    size_t queries = 0;
    while (ep_server_method_at(queries) != NULL) {
        queries++;
    }
    size_t listed = EP_COUNT(METHODS);
    EXPECT_EQUAL(listed, EP_METHOD_COUNT + queries);
    for (size_t i = 0; i < EP_COUNT(METHODS); i++) {
        fake_host *test = on_the_pad("'choose_warp': true");
        for (int caller = SPECTATOR; caller >= ADMIN; caller--) {
            const char *verdict = verdict_on(test, (size_t)caller, METHODS[i][0], METHODS[i][1]);
            in_case("%s by caller %d gave %s", METHODS[i][0], caller, verdict);
            bool is_guarded = strstr("forbidden unknown_entity unknown_frame", verdict) != NULL;
            EXPECT(strcmp(verdict, "unknown_method") != 0);
            EXPECT(is_guarded == (caller != ADMIN && strchr(METHODS[i][2], " ABS"[caller]) == NULL));
        }
    }
}

static bool is_listed_for(fake_host *test, size_t connection, const char *method)
{
    return strstr(printed(request(test, connection, "method.list", "")), text("\"%s\"", method)) != NULL;
}

Test(authority, the_list_of_methods_has_all_that_a_role_may_call_and_none_that_it_never_may)
{
    fake_host *test = on_the_pad("'choose_warp': true");
    for (size_t i = 0; i < EP_COUNT(METHODS); i++) {
        const char *method = METHODS[i][0];
        in_case("%s", method);
        EXPECT(is_listed_for(test, ADMIN, method));
        EXPECT(is_listed_for(test, SPECTATOR, method) || strchr(METHODS[i][2], 'S') == NULL);
        EXPECT(is_listed_for(test, ADA, method) || strchr(METHODS[i][2], 'A') == NULL);
        for (size_t caller = ADA; caller <= SPECTATOR; caller++) {
            EXPECT(is_listed_for(test, caller, method) ||
                   strcmp(verdict_on(test, caller, method, METHODS[i][1]), "forbidden") == 0);
        }
        pass_time(test, 0.1);
    }
    EXPECT(!is_listed_for(test, ADA, "entity.spawn") && !is_listed_for(test, SPECTATOR, "door.set"));
    request(test, ADMIN, "world.set", "'players': {'denied': ['door.set']}");
    EXPECT(!is_listed_for(test, ADA, "door.set") && !is_listed_for(test, ADA, "warp.request"));
}

Test(authority, a_player_is_identified_only_to_those_who_see_them_and_named_only_while_they_are_here)
{
    static const char *const ALL = "'entities': ['1', '2', '3', '99', 'x']";
    fake_host *test = on_the_pad("");
    ep_claims claims = {.role = EP_ROLE_PLAYER, .account = "bo", .name = "Bo <b>", .expiry = 1e9};
    const char *token = keep(ep_token_make((ep_signer){FAKE_SECRET}, &claims), free);
    hang_up(test, BO);
    EXPECT_TEXT(printed(json_at(request(test, ADA, "player.identify", "'entities': ['4']"), "result.players")),
                json_text("[{'entity':'4','account':'bo','name':null,'away':true}]"));
    open_connection(test, BO, NULL);
    EXPECT_TEXT(text_at(request(test, BO, "hello", text("'protocol': 1, 'token': '%s'", token)), "result.name"),
                "Bo <b>");
    cJSON *bo = request(test, ADA, "player.identify", "'entities': ['4']");
    EXPECT_TEXT(text_at(bo, "result.players.0.name"), "Bo <b>");
    EXPECT(cJSON_IsFalse(json_at(bo, "result.players.0.away")));
    // Ada is behind a closed ramp, and her ship and her crate are no players.
    EXPECT_EQUAL(count_at(request(test, BO, "player.identify", ALL), "result.players"), 0);
    EXPECT_EQUAL(count_at(request(test, ADMIN, "player.identify", ALL), "result.players"), 1);
}

/// All that a connection is told in the next moments, as text.
static const char *news_for(fake_host *test, size_t connection)
{
    take_notices(test, connection, "snapshot");
    pass_time(test, 0.1);
    return text("%s %s %s", printed(take_notices(test, connection, "snapshot")),
                printed(take_notices(test, connection, "event")),
                printed(request(test, connection, "entity.list", "")));
}

Test(authority, a_cabin_is_seen_only_from_aboard_at_an_open_door_or_by_grant)
{
    fake_host *test = on_the_pad("");
    request(test, BO, "watch", "'entity': 'bo'");
    request(test, SPECTATOR, "watch", "'frame': 'Earth'");
    request(test, ADMIN, "entity.teleport", "'entity': 'ada', 'frame': 'i:1', 'position': [0, -1.4, -7]");
    EXPECT_TEXT(verdict_on(test, ADA, "character.pick_up", "'entity': 'ada', 'prop': 'loot'"), "ok");
    request(test, ADA, "door.set", "'entity': 'ship', 'door': 'ramp', 'open': true");
    for (size_t viewer = BO; viewer <= SPECTATOR; viewer++) {
        const char *news = news_for(test, viewer);
        EXPECT(strstr(news, "door_opened") != NULL && strstr(news, "loot") == NULL &&
               strstr(news, "picked_up") == NULL && strstr(news, "i:1") == NULL);
        EXPECT_TEXT(text_at(request(test, viewer, "entity.get", "'entity': 'lot'"), "error.message"),
                    "entity: no entity \"lot\" that you can see");
    }
    request(test, ADMIN, "entity.teleport", "'entity': 'bo', 'frame': 'i:1', 'position': [0, -2.6, 16]");
    EXPECT_CONTAINS(news_for(test, BO), "loot");
    request(test, ADA, "door.set", "'entity': 'ship', 'door': 'ramp', 'open': false");
    EXPECT(strstr(news_for(test, BO), "loot") == NULL);
    request(test, ADMIN, "entity.set", "'entity': 'ship', 'access': ['eve']");
    EXPECT_CONTAINS(news_for(test, SPECTATOR), "loot");
    EXPECT(strstr(news_for(test, BO), "loot") == NULL);
}

Test(authority, an_access_list_lends_doors_seats_and_props)
{
    static const char RAMP[] = "'entity': 'ship', 'door': 'ramp', 'open': true";
    fake_host *test = on_the_pad("");
    request(test, ADMIN, "entity.set", "'entity': 'ship', 'access': ['bob', 'bo']");
    EXPECT_TEXT(verdict_on(test, BO, "door.set", RAMP), "forbidden");
    request(test, ADMIN, "entity.teleport", "'entity': 'bo', 'frame': 'i:1', 'position': [0, -2.6, 16]");
    EXPECT_TEXT(verdict_on(test, BO, "door.set", RAMP), "ok");
    request(test, ADMIN, "entity.teleport", "'entity': 'bo', 'frame': 'i:1', 'position': [0, -1.4, -7]");
    EXPECT_TEXT(verdict_on(test, BO, "character.pick_up", "'entity': 'bo', 'prop': 'loot'"), "forbidden");
    EXPECT_TEXT(verdict_on(test, BO, "character.sit", "'entity': 'bo'"), "ok");
    EXPECT_TEXT(verdict_on(test, BO, "watch", "'entity': 'ship'"), "ok");
    request(test, BO, "character.stand", "'entity': 'bo'");
    pass_time(test, 0.1);
    EXPECT_EQUAL(count_at(take_notices(test, BO, "watch_ended"), ""), 1);
    request(test, ADMIN, "entity.set", "'entity': 'ship', 'access': ['bob']");
    EXPECT_TEXT(verdict_on(test, BO, "character.sit", "'entity': 'bo'"), "forbidden");
}

Test(authority, each_kind_of_data_reaches_only_those_that_it_is_for)
{
    static const char *const SEEN[] = {[ADMIN] = "123", [ADA] = "12", [BO] = "1", [SPECTATOR] = "1"};
    static const char *const KEYS[] = {"data", "owner_data", "server_data"};
    fake_host *test = on_the_pad("");
    for (size_t viewer = ADMIN; viewer <= SPECTATOR; viewer++) {
        cJSON *record = json_at(request(test, viewer, "entity.get", "'entity': 'ship'"), "result");
        for (size_t i = 0; i < EP_COUNT(KEYS); i++) {
            EXPECT((json_at(record, KEYS[i]) != NULL) == (i < strlen(SEEN[viewer])));
        }
    }
    request(test, BO, "watch", "'entity': 'bo'");
    EXPECT(strstr(news_for(test, BO), "_data") == NULL);
}

Test(authority, a_world_can_deny_a_method_and_require_finite_burns)
{
    static const char BURN[] = "'entity': 'ship', 'trigger': 'apoapsis', 'delta_v': [1, 0, 0]";
    fake_host *test = on_the_pad("'denied': ['system.list'], 'finite_burns': true");
    EXPECT_TEXT(verdict_on(test, ADA, "system.list", "'frame': 'Sun'"), "forbidden");
    EXPECT_TEXT(verdict_on(test, ADMIN, "system.list", "'frame': 'Sun'"), "ok");
    EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", BURN), "forbidden");
    EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", text("%s, 'finite': true", BURN)), "ok");
    EXPECT_TEXT(verdict_on(test, ADA, "maneuver.edit", "'entity': 'ship', 'id': '1', 'finite': false"), "forbidden");
    EXPECT_TEXT(verdict_on(test, ADA, "warp.request", "'rate': 10"), "forbidden");
}

Test(authority, a_flood_of_requests_or_connections_is_refused_until_it_eases)
{
    fake_host *test = on_the_pad("");
    pass_time(test, 1);
    for (int i = 0; i < EP_MAX_REQUESTS_PER_SECOND / EP_COST_OF_PLANNING; i++) {
        EXPECT_TEXT(verdict_on(test, ADA, "path.get", "'entity': 'ship'"), "ok");
    }
    EXPECT_TEXT(verdict_on(test, ADA, "world.get", ""), "rate_limited");
    EXPECT_TEXT(verdict_on(test, BO, "world.get", ""), "ok");
    pass_time(test, 0.01);
    EXPECT_TEXT(verdict_on(test, ADA, "world.get", ""), "ok");
    for (size_t i = 1; i < EP_MAX_CONNECTIONS_PER_ACCOUNT; i++) {
        join(test, SPECTATOR + i, EP_ROLE_PLAYER);
    }
    EXPECT_TEXT(text_at(greet(test, 20, EP_ROLE_PLAYER, "ada"), "error.data.reason"), "limit_exceeded");
}

Test(authority, a_players_impulse_needs_an_engine_that_could_give_it)
{
    static const char *const CASES[][4] = {
        {"", "crate", "0.001", "no_engine"},
        {"", "character", "2e8", "no_engine"},
        {"", "character", "20", "ok"},
        {"", "character", "21", "no_engine"},
        {"", "probe", "72000", "ok"},
        {"", "probe", "72001", "no_engine"},
        {"", "shuttle", "40000", "ok"},
        {"", "shuttle", "41000", "no_propellant"},
        {"'max_delta_v': 50", "probe", "50", "ok"},
        {"'max_delta_v': 50", "probe", "51", "forbidden"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s %s %s", CASES[i][0], CASES[i][1], CASES[i][2]);
        fake_host *test = on_the_pad(CASES[i][0]);
        const char *spawn = text("'name': 'it', 'owner': 'ada', 'class': '%s', 'position': [1e11, 0, 0]", CASES[i][1]);
        request(test, ADMIN, "entity.spawn", spawn);
        const char *burn = text("'entity': 'it', 'trigger': {'time': 9}, 'delta_v': [%s, 0, 0]", CASES[i][2]);
        EXPECT_TEXT(verdict_on(test, ADA, "maneuver.add", burn), CASES[i][3]);
        // An entity of its own has not spent its thrust on that.
        request(test, ADMIN, "entity.remove", "'entity': 'it'");
        request(test, ADMIN, "entity.spawn", spawn);
        const char *id = text_at(
            request(test, ADMIN, "maneuver.add", "'entity': 'it', 'trigger': {'time': 9}, 'delta_v': [0, 0, 0]"),
            "result.id");
        EXPECT_TEXT(verdict_on(test, ADA, "maneuver.edit", text("%s, 'id': '%s'", burn, id)), CASES[i][3]);
    }
}

/// A jetpack gives 2 m/s each second, and ten seconds of that can be saved up.
Test(authority, repeated_impulses_give_no_more_than_the_engine_could)
{
    fake_host *test = on_the_pad("");
    request(test, ADMIN, "entity.spawn", "'name': 'it', 'owner': 'ada', 'class': 'character', 'frame': 'u:9,9,9'");
    for (int i = 0; i < 300; i++) {
        request(test, ADA, "maneuver.add",
                text("'entity': 'it', 'trigger': {'time': %.9g}, 'delta_v': [1, 0, 0]", test->now + 0.02));
        pass_time(test, 0.1);
    }
    EXPECT_NEAR(entity(test->place, "it").pose.velocity.x, 2 * (10 + 30), 1);
}

Test(authority, only_an_admin_chooses_where_a_player_spawns)
{
    fake_host *test =
        on_the_pad("'spawn': {'class': 'character', 'frame': 'Moon', 'orbit': {'altitude': 1e5}, 'data': 5}");
    static const char ABOARD[] = "'account': '%s', 'spawn': {'frame': 'ship/interior'}";
    EXPECT_TEXT(verdict_on(test, BO, "player.spawn", text(ABOARD, "bo")), "forbidden");
    const char *avatar = text_at(request(test, BO, "player.spawn", "'account': 'bo'"), "result.id");
    EXPECT_TEXT(frame_of(test->place, avatar), MOON_FRAME);
    EXPECT_TEXT(text_at(request(test, ADMIN, "player.spawn", text(ABOARD, "bo")), "result.id"), avatar);
    EXPECT_TEXT(frame_of(test->place, avatar), "i:1");
    request(test, ADMIN, "player.spawn", "'account': 'bo', 'spawn': {}");
    EXPECT_TEXT(frame_of(test->place, avatar), MOON_FRAME);

    const cJSON *made = request(test, ADMIN, "player.spawn", text(ABOARD, "cy"));
    ep_entity_info newcomer = entity(test->place, text_at(made, "result.id"));
    EXPECT_TEXT(text("%s %s %s %s", newcomer.class_name, newcomer.frame, newcomer.owner, newcomer.game.data),
                "character i:1 cy 5");
    EXPECT_TEXT(
        text_at(request(test, ADMIN, "player.spawn", "'account': 'di', 'spawn': {'frame': 'Mon'}"), "error.data.path"),
        "spawn.frame");
}
