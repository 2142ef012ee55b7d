// Handlers and actions: when they run, what they can do, and how they fail.
#include <string.h>

#include "tests/support/fake_host.h"
#include "tests/support/scripts.h"

Test(script_handlers, they_run_on_the_tick_of_their_event_however_the_world_is_advanced)
{
    test_world *place = open_test_world(TERRA);
    SPAWN(place, "'name': 'ship', 'orbit': {'altitude': 4e5}");
    with_script(place, "local function burn(time) call('maneuver.add', {entity = 'ship', trigger = {time = time}, "
                       "  delta_v = {prograde = math.random() * 10}}) end\n"
                       "on('start', function() burn(1.01) end)\n"
                       "on('burn', function(event)\n"
                       "  call('event.emit', {name = 'seen', data = {call('world.get').tick, event.time}})\n"
                       "  burn(event.time + 1 + math.sin(event.seq) / 2) end)");
    run_every_way(place, 60);
    EXPECT_BETWEEN(count_events(place, "custom"), 50, 70);
    EXPECT_EQUAL(count_events(place, "custom"), count_events(place, "burn"));
    for (cJSON *event = place->events->child; event != NULL; event = event->next) {
        if (json_at(event, "data") != NULL) {
            cJSON *data = parsed(printed(json_at(event, "data")));
            EXPECT_EQUAL(number_at(data, "0"), tick_at(place, number_at(data, "1")));
        }
    }
}

Test(script_handlers, they_run_in_the_order_of_events_and_then_of_the_script)
{
    test_world *place = open_scripted("local function note(text) call('data.set', {key = 'log', value = "
                                      "(call('data.get', {key = 'log'}).value or '') .. text}) end\n"
                                      "on('custom', function(event) note(event.name) if event.name == 'a' then "
                                      "call('event.emit', {name = 'c'}) end end)\n"
                                      "on('custom', function(event) note(event.name:upper()) end)");
    call(place, "batch",
         "'commands': [{'method': 'event.emit', 'params': {'name': 'a'}}, "
         "{'method': 'event.emit', 'params': {'name': 'b'}}]");
    EXPECT_TEXT(stored(place, "log"), "\"aAbBcC\"");
}

Test(script_handlers, start_runs_once_in_a_worlds_life)
{
    const char *lua = "on('start', function() call('entity.spawn', {position = {7e6, 0, 0}}) end)";
    test_world *place = open_test_world(POINT_MASS ", 'script': {'source': %s}", quoted(lua));
    EXPECT_EQUAL(ep_world_stats(place->world).entities, 1);
    test_world *resumed = with_script(restored(place), text("%s -- edited", lua));
    run_for(resumed, 1);
    EXPECT_EQUAL(ep_world_stats(resumed->world).entities, 1);
}

Test(script_handlers, a_year_of_an_hourly_timer_costs_its_calls_alone)
{
    test_world *place = open_scripted(
        "on('start', function() call('timer.set', {name = 'hour', time = 3600, every = 3600}) end)\n"
        "on('timer', function(event) assert(event.time % 3600 == 0) "
        "call('data.set', {key = 'hours', value = (call('data.get', {key = 'hours'}).value or 0) + 1}) end)");
    // A budget that a look at each tick would use up in the first hour.
    EXPECT(ep_scripting_advance(place->core->context.scripting, tick_at(place, YEAR), (size_t)8766 * 30));
    EXPECT_TEXT(stored(place, "hours"), "8766");
}

Test(script_handlers, a_script_has_no_memory_of_its_own)
{
    test_world *place =
        open_scripted("local count, seen = 0, {} total = 0\n"
                      "action('count', function() count = count + 1 seen[#seen + 1] = 1 return {count, #seen} end)\n"
                      "action('assign', function() total = total + 1 end)");
    EXPECT_TEXT(printed(call(place, "action.call", "'name': 'count'")), "[1,1]");
    EXPECT_TEXT(printed(call(place, "action.call", "'name': 'count'")), "[1,1]");
    fake_host *test = open_fake_host(place);
    join(test, 0, EP_ROLE_ADMIN);
    const char *message = text_at(request(test, 0, "action.call", "'name': 'assign'"), "error.message");
    EXPECT_CONTAINS(message, "game.lua:3: a handler cannot assign the global \"total\"");
    EXPECT_CONTAINS(message, "use data.set");
}

Test(script_handlers, a_failure_has_its_file_line_and_traceback_in_the_event_the_log_and_the_metrics)
{
    test_world *place = open_test_world(POINT_MASS);
    call(
        place, "script.set", "'name': 'game.lua', 'source': %s, 'modules': [{'name': 'lib.ships', 'source': %s}]",
        quoted("local ships = require 'lib.ships'\non('custom', function()\n  ships.find('Nemo')\nend)"),
        quoted(
            "local ships = {}\nfunction ships.find(name)\n\n  call('entity.get', {entity = name})\nend\nreturn ships"));
    fake_host *test = open_fake_host(place);
    join(test, 0, EP_ROLE_ADMIN);
    greet(test, 1, EP_ROLE_PLAYER, "bo");
    request(test, 0, "event.subscribe", "");
    request(test, 1, "watch", "'frame': 'Terra'");
    request(test, 0, "event.emit", "'name': 'go'");
    cJSON *failure = json_at(take_notices(test, 0, "event"), "-1");
    EXPECT_TEXT(text_at(failure, "event"), "script_failed");
    EXPECT_TEXT(text_at(failure, "handler"), "custom");
    EXPECT_CONTAINS(text_at(failure, "message"), "lib/ships.lua:4: entity.get: entity: no entity \"Nemo\"");
    EXPECT_TEXT(text_at(failure, "traceback"), "lib/ships.lua:4: in find\ngame.lua:3: in the function at line 2");
    EXPECT_CONTAINS(test->log, "game.lua:3: in the function at line 2");
    EXPECT(strstr(printed(test->inboxes[1]), "script_failed") == NULL);
    const char *metrics = keep(ep_core_metrics(test->core), free);
    EXPECT_CONTAINS(metrics, "epicycle_script_failures_total{handler=\"custom\"} 1\n");
    EXPECT_CONTAINS(metrics, "epicycle_script_seconds_total{handler=\"custom\"} ");
}

Test(script_handlers, a_script_that_does_not_load_is_refused_and_the_old_one_goes_on)
{
    static const char *const CASES[][2] = {
        {"\non('landed' function() end)", "script:2: ')' expected"},
        {"on('landde', print)", "script:1: no event \"landde\"; did you mean \"landed\"?"},
        {"call('world.get')", "only from a handler"},
        {"action('a', print) action('a', print)", "already an action"},
        {"action('a b', print)", "an action's name"},
        {"require 'absent'", "no module \"absent\"; pass its `name` and `source` in `modules`"},
        {"on('hti', print)", "did you mean \"hit\"?"},
        {"local\u00a0x", "such as a no-break space"},
        {"\nprint(\u201cx\u201d)", "script:2: unexpected symbol near '<\\226>'; this line has a character that is not "
                                   "ASCII, such as a curly quote"},
        {"local caf\u00e9", "only a string or a comment can have"},
        {"for _ = 1, 1e4 do on('timer', print) end", "at most 1024 handlers"},
    };
    test_world *place = open_scripted("action('version', function() return {1} end)");
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_CONTAINS(refusal(place, "script.set", "'source': %s", quoted(CASES[i][0])), CASES[i][1]);
    }
    refusal(place, "batch",
            "'commands': [{'method': 'script.set', 'params': {'source': ''}}, "
            "{'method': 'entity.remove', 'params': {'entity': '9'}}]");
    EXPECT_TEXT(printed(call(place, "action.call", "'name': 'version'")), "[1]");
    EXPECT_CONTAINS(refusal(place, "action.call", "'name': 'verison'"), "did you mean \"version\"?");
    with_script(place, "action('version', function() return {2} end)");
    EXPECT_TEXT(printed(call(place, "action.call", "'name': 'version'")), "[2]");
    EXPECT_CONTAINS(text_at(call(place, "script.get", " "), "source"), "return {2}");
}

Test(script_handlers, every_query_gives_what_it_does_over_the_network)
{
    static const char *const QUERIES[][2] = {
        {"entity.get", "'entity': 'station'"},         {"entity.list", "'frame': 'Earth'"},
        {"maneuver.list", "'entity': 'courier'"},      {"frame.get", "'frame': 'Moon'"},
        {"class.get", "'class': 'shuttle'"},           {"path.get", "'entity': 'courier'"},
        {"plan.circularize", "'entity': 'station'"},   {"terrain.patch", "'body': 'Moon', 'spacing': 9, 'side': 5"},
        {"system.list", "'frame': 'Sun', 'limit': 3"}, {"data.list", " "},
    };
    test_world *place =
        with_script(open_traffic(), "action('ask', function(_, p) return call(p.method, p.params) end)\n"
                                    "action('echo', function(_, p) return p end)");
    call(place, "entity.set", "'entity': 'station', 'data': {'a': [0, 1.5]}, 'server_data': 7");
    call(place, "data.set", "'key': 'k', 'value': {'a': 0}");
    for (size_t i = 0; i < EP_COUNT(QUERIES); i++) {
        in_case("%s", QUERIES[i][0]);
        // The echo drops the nulls and sorts the keys, as the way through Lua does.
        const char *direct = printed(call(place, QUERIES[i][0], "%s", QUERIES[i][1]));
        EXPECT_TEXT(printed(call(place, "action.call", "'name': 'ask', 'params': {'method': '%s', 'params': {%s}}",
                                 QUERIES[i][0], QUERIES[i][1])),
                    printed(call(place, "action.call", "'name': 'echo', 'params': %s", direct)));
    }
}

Test(script_handlers, what_is_no_part_of_the_world_cannot_be_called)
{
    test_world *place =
        open_scripted("action('try', function(_, p) return {select(2, try_call(p.method, {source = ''}))} end)");
    static const char *const CASES[][2] = {{"warp.set", "forbidden"},       {"player.kick", "forbidden"},
                                           {"server.get", "forbidden"},     {"action.call", "forbidden"},
                                           {"script.set", "forbidden"},     {"entity.gte", "unknown_method"},
                                           {"entity.get", "invalid_params"}};
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s", CASES[i][0]);
        EXPECT_TEXT(text_at(call(place, "action.call", "'name': 'try', 'params': {'method': '%s'}", CASES[i][0]), "1"),
                    CASES[i][1]);
    }
}

Test(script_handlers, a_batch_within_a_handler_is_all_or_nothing)
{
    test_world *place = open_scripted(
        "action('try', function()\n"
        "  local spawn = {method = 'entity.spawn', params = {position = {7e6, 0, 0}, access = {}}}\n"
        "  assert(not try_call('batch', {commands = {spawn, {method = 'entity.remove', params = {entity = 'x'}}}}))\n"
        "  return call('batch', {commands = {spawn, {method = 'entity.set', params = {entity = 'made:0', name = "
        "'n'}}}})\n"
        "end)");
    EXPECT_TEXT(printed(call(place, "action.call", "'name': 'try'")), "{\"ids\":[\"1\",null]}");
    EXPECT_EQUAL(place->core->context.saving.recorder.open.entries.count, 3);
}

#define SHOP                                                                                                           \
    "action('buy', function(caller, params)\n"                                                                         \
    "  local key = 'credits/' .. caller.account\n"                                                                     \
    "  local credits = call('data.get', {key = key}).value or 100\n"                                                   \
    "  call('data.set', {key = key, value = credits - params.price})\n"                                                \
    "  if credits < params.price then pcall(refuse, 'too dear') end\n"                                                 \
    "  return {left = credits - params.price}\n"                                                                       \
    "end)\n"                                                                                                           \
    "action('who', function(caller) return caller end)"

Test(script_actions, a_refusal_reaches_the_caller_and_changes_nothing)
{
    fake_host *test = open_fake_host(open_scripted(SHOP));
    join(test, 0, EP_ROLE_PLAYER);
    EXPECT_EQUAL(number_at(request(test, 0, "action.call", "'name': 'buy', 'params': {'price': 60}"), "result.left"),
                 40);
    uint64_t hash = ep_world_hash(test->place->world);
    size_t commands = test->stored_commands;
    cJSON *reply = request(test, 0, "action.call", "'name': 'buy', 'params': {'price': 60}");
    EXPECT_TEXT(text_at(reply, "error.data.reason"), "refused");
    EXPECT_TEXT(text_at(reply, "error.message"), "too dear");
    EXPECT(ep_world_hash(test->place->world) == hash);
    pass_time(test, 1);
    EXPECT_EQUAL(test->stored_commands, commands);
}

Test(script_actions, the_reply_waits_for_the_disk_and_a_key_makes_a_retry_harmless)
{
    fake_host *test = open_fake_host(open_scripted(SHOP));
    join(test, 0, EP_ROLE_PLAYER);
    const char *buy = "'name': 'buy', 'params': {'price': 30}, 'key': 'k'";
    test->is_disk_stuck = true;
    EXPECT(request(test, 0, "action.call", buy) == NULL);
    test->is_disk_stuck = false;
    pass_time(test, 0.1);
    EXPECT_EQUAL(number_at(request(test, 0, "action.call", buy), "result.left"), 70);
    EXPECT_TEXT(stored(test->place, "credits/ada"), "70");
    EXPECT_TEXT(verdict_on(test, 0, "action.call", "'name': 'buy', 'params': {'price': 1}, 'key': 'k'"), "key_reused");

    // One that changes nothing has its key stored too, even while the world stands still.
    greet(test, 1, EP_ROLE_ADMIN, "root");
    request(test, 1, "warp.set", "'rate': 0");
    pass_time(test, 1);
    size_t commits = test->commits;
    EXPECT_TEXT(verdict_on(test, 0, "action.call", "'name': 'who', 'key': 'w'"), "ok");
    EXPECT_EQUAL(test->commits, commits + 1);
}

Test(script_actions, a_player_learns_nothing_of_the_script)
{
    fake_host *test = open_fake_host(with_script(
        open_test_world(POINT_MASS ", 'players': {'spawn': {'position': [7e6, 0, 0]}}"), SHOP " -- a secret"));
    join(test, 0, EP_ROLE_PLAYER);
    greet(test, 1, EP_ROLE_SPECTATOR, "eve");
    EXPECT_TEXT(printed(json_at(request(test, 0, "action.call", "'name': 'who'"), "result")),
                "{\"account\":\"ada\",\"entity\":\"1\",\"guest\":false,\"role\":\"player\"}");
    EXPECT_TEXT(verdict_on(test, 0, "action.call", "'name': 'buy'"), "script_failed");
    EXPECT_TEXT(verdict_on(test, 0, "action.call", "'name': 'bye'"), "unknown_action");
    EXPECT(strstr(printed(request(test, 0, "action.call", "'name': 'woh'")), "did you mean") == NULL);
    EXPECT_TEXT(verdict_on(test, 0, "script.get", ""), "forbidden");
    EXPECT_TEXT(verdict_on(test, 0, "script.set", "'source': ''"), "forbidden");
    EXPECT_TEXT(verdict_on(test, 1, "action.call", "'name': 'who'"), "forbidden");
    request(test, 0, "world.definition", "");
    request(test, 0, "watch", "'entity': '1', 'encoding': 'binary', 'predict': true");
    pass_time(test, 1);
    const char *heard = printed(test->inboxes[0]);
    EXPECT_CONTAINS(heard, "excerpt.definition");
    EXPECT(strstr(heard, "secret") == NULL && strstr(heard, "game.lua") == NULL);
}

Test(script_actions, a_flood_of_prints_is_cut_short_in_the_log)
{
    fake_host *test =
        open_fake_host(open_scripted("action('say', function(_, p) for i = 1, p.times do print(i, 'a\\nb') end end)"));
    join(test, 0, EP_ROLE_PLAYER);
    request(test, 0, "action.call", "'name': 'say', 'params': {'times': 2}");
    EXPECT(strstr(test->log, "script: 2 a") == test->log && strchr(test->log, '\n') == NULL);
    request(test, 0, "action.call", "'name': 'say', 'params': {'times': 500}");
    EXPECT_CONTAINS(test->log, "some are left out");
}
