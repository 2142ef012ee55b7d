// Scripts that would run for ever, or fill the memory.
#include <string.h>

#include "server/session/meter.h"
#include "tests/support/fake_host.h"
#include "tests/support/scripts.h"

static cJSON *last_failure(const test_world *place)
{
    cJSON *found = NULL;
    for (cJSON *event = place->events->child; event != NULL; event = event->next) {
        found = strcmp(text_at(event, "event"), "script_failed") == 0 ? event : found;
    }
    EXPECT(found != NULL);
    return found;
}

static uint64_t steps_of(const test_world *place)
{
    return ep_scripting_steps(place->core->context.scripting);
}

#define CHAIN_OF(event) "local t = {} for _ = 1, 1900 do t = setmetatable({}, {" event " = t}) end "

Test(script_budget, each_runaway_is_stopped_at_its_line_and_changes_nothing)
{
    static const char *const CASES[][2] = {
        {"while true do end", "steps"},
        {"while true do pcall(function() while true do end end) end", "steps"},
        {"xpcall(error, function() while true do end end)", "steps"},
        {"local x <close> = setmetatable({}, {__close = function() while true do end end})", "steps"},
        {"local function f() return f() end f()", "steps"},
        {"local function f(...) return f(1, ...) end f()", "steps"},
        {"local t = {} while true do t = {t, t, t, t, t, t, t, t, t, t, t, t, t, t, t, t, function() end, {}, {}} end",
         "memory"},
        {"local s, t = ('x'):rep(900), {} for i = 1, 1e9 do t[i] = s .. i end", "memory"},
        {"local s = 'x' while true do pcall(function() s = s .. s end) end", "string may be at most"},
        {"pcall(string.rep, 'x', 1 << 40)", "string may be at most"},
        {"pcall(string.rep, '', 1 << 60)", "steps"},
        {"pcall(string.find, ('a'):rep(40), ('a*'):rep(40) .. 'b')", "steps"},
        {"(('a'):rep(30000)):gsub('.-b', '')", "steps"},
        {"for _ in (('a'):rep(30000)):gmatch('a*b') do end", "steps"},
        {"local s = ('a'):rep(200000) s:find(('a'):rep(100000) .. 'b', 1, true)", "steps"},
        {"table.move({}, 1, 1 << 60, 2)", "steps"},
        {"table.unpack({}, 1, 1 << 40)", "steps"},
        {"local t = {} for i = 61, 0, -1 do t[1 << i] = 1 end table.insert(t, 1, 1) while true do end", "steps"},
        {"local a, b = ('x'):rep(500000), ('x'):rep(500000) while a == b do end", "steps"},
        {"local a, b = ('\\0'):rep(500000), ('\\0'):rep(500000) while a <= b do end", "steps"},
        {"local t = {} for i = 1, 9999 do t[i] = i end for _ in next, t do end", "steps"},
        {CHAIN_OF("__index") "for _ = 1, 2000 do local _ = t.x end", "steps"},
        {CHAIN_OF("__newindex") "for _ = 1, 2000 do t.x = nil end", "steps"},
        {CHAIN_OF("__index") "table.move(t, 1, 500000, 1, {})", "steps"},
        {"local t = {} setmetatable(t, {__call = t}) pcall(t)", "steps"},
        {"local t = {} setmetatable(t, {__call = t}) t()", "steps"},
        {"while true do call('world.definition') end", "steps"},
        {"while true do print('x') end", "steps"},
        {"table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 1)", "__len is not supported"},
        {"local function f() return 1 + f() end f()", "stopped at its budget"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        size_t kept = count_kept();
        in_case("%s", CASES[i][0]);
        test_world *place =
            open_scripted(text("on('custom', function()\n call('data.set', {key = 'a', value = 1}) "
                               "call('entity.spawn', {position = {7e6, 0, 0}});\n"
                               "%s\nend)\non('custom', function() call('data.set', {key = 'b', value = 2}) end)",
                               CASES[i][0]));
        call(place, "event.emit", "'name': 'go'");
        EXPECT_CONTAINS(text_at(last_failure(place), "message"), "game.lua:3: ");
        EXPECT_CONTAINS(text_at(last_failure(place), "message"), CASES[i][1]);
        EXPECT_BETWEEN(steps_of(place), 0, EP_MAX_SCRIPT_STEPS + 5000);
        EXPECT_TEXT(stored(place, "a"), "null");
        EXPECT_TEXT(stored(place, "b"), "2");
        EXPECT_EQUAL(ep_world_stats(place->world).entities, 0);
        release_kept(kept);
    }
}

/// The meter counts the same work apart from the script, and the benchmark holds that against the clock.
Test(script_budget, planning_costs_a_script_about_what_it_costs_the_server)
{
    static const char *const CALLS[] = {
        "call('plan.transfer', {entity = 'ship', target = 'Mars', altitude = 3e5})",
        "call('plan.porkchop', {entity = 'ship', target = 'Mars', altitude = 3e5})",
        "call('autopilot.set', {entity = 'ship', mode = 'land', surface = {body = 'Earth', latitude_deg = 9}})",
    };
    for (size_t i = 0; i < EP_COUNT(CALLS); i++) {
        in_case("%s", CALLS[i]);
        test_world *place = with_script(open_bundled("sol"), text("on('custom', function() %s end)", CALLS[i]));
        SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
        double script = EP_COST_OF_STEP * (double)steps_of(place);
        double all = ep_work_counted(&place->core->context);
        call(place, "event.emit", "'name': 'go'");
        EXPECT_EQUAL(count_events(place, "script_failed"), 0);
        script = EP_COST_OF_STEP * (double)steps_of(place) - script;
        all = ep_work_counted(&place->core->context) - all;
        EXPECT_BETWEEN(script / (all - script), 0.8, 1.5);
    }
}

Test(script_budget, a_script_that_never_finishes_loading_is_refused)
{
    test_world *place = open_test_world(POINT_MASS);
    EXPECT_CONTAINS(refusal(place, "script.set", "'source': 'while true do end'"), "script:1: it was stopped");
    EXPECT_CONTAINS(refusal(place, "script.set", "'source': '\\u001bLua'"), "binary chunk");
}

#define BUMP                                                                                                           \
    "local function bump(key) call('data.set', {key = key, value = (call('data.get', {key = key}).value or 0) + 1}) "  \
    "end\n"

Test(script_budget, handlers_that_trigger_each_other_without_end_are_undone_and_the_others_are_not)
{
    static const char *const ECHOES[] = {
        "call('event.emit', {name = 'ping'})",
        "call('event.emit', {name = 'ping'}) call('event.emit', {name = 'ping'})",
        "call('timer.set', {name = 'now', after = 0})",
        "call('entity.remove', {entity = call('entity.spawn', {position = {7e6, 0, 0}}).id})",
    };
    for (size_t i = 0; i < EP_COUNT(ECHOES); i++) {
        in_case("%s", ECHOES[i]);
        test_world *place =
            open_scripted(text(BUMP "local function echo(event)\n"
                                    "  if event.name ~= 'calm' then bump('echoes') %s end end\n"
                                    "on('custom', echo) on('timer', echo) on('removed', echo)\n"
                                    "on('custom', function(event) if event.name == 'calm' then bump('calm') end end)",
                               ECHOES[i]));
        call(place, "batch",
             "'commands': [{'method': 'event.emit', 'params': {'name': 'calm'}}, {'method': 'event.emit', 'params': "
             "{'name': 'ping'}}, {'method': 'event.emit', 'params': {'name': 'calm'}}]");
        EXPECT_EQUAL(count_events(place, "script_failed"), 1);
        EXPECT_CONTAINS(text_at(last_failure(place), "message"), "game.lua:4: it set off handlers");
        // The first call is no part of the cycle where another handler carries that on.
        EXPECT_TEXT(stored(place, "echoes"), i < 2 ? "null" : "1");
        EXPECT_TEXT(stored(place, "calm"), "2");
        EXPECT_BETWEEN(steps_of(place), 0, 1.01 * EP_MAX_SCRIPT_CHAIN_STEPS);
    }
}

Test(script_budget, a_chain_that_ends_within_the_limit_is_kept)
{
    test_world *place =
        open_scripted(BUMP "on('custom', function(event) bump('links') "
                           "if event.data > 0 then call('event.emit', {name = 'n', data = event.data - 1}) end end)");
    call(place, "event.emit", "'name': 'n', 'data': %d", EP_MAX_SCRIPT_CHAIN);
    EXPECT_TEXT(stored(place, "links"), text("%d", EP_MAX_SCRIPT_CHAIN + 1));
    call(place, "event.emit", "'name': 'n', 'data': %d", EP_MAX_SCRIPT_CHAIN + 1);
    EXPECT_TEXT(stored(place, "links"), text("%d", EP_MAX_SCRIPT_CHAIN + 1));
    EXPECT_EQUAL(count_events(place, "script_failed"), 1);
}

Test(script_budget, a_handler_that_keeps_running_out_sits_out_the_rest_of_its_tick)
{
    test_world *place = open_scripted("on('start', function() for i = 1, 50 do "
                                      "call('timer.set', {name = 't' .. i, time = 1, every = 1}) end end)\n"
                                      "on('timer', function() while true do end end)");
    run_to(place, 2);
    EXPECT_EQUAL(count_events(place, "timer"), 100);
    EXPECT_EQUAL(count_events(place, "script_failed"), 6);
    EXPECT_CONTAINS(text_at(last_failure(place), "message"), "not called for the rest");
}

Test(script_budget, a_failure_in_handling_a_failure_is_not_handled)
{
    test_world *place = open_scripted("on('custom', function() error('first') end)\n"
                                      "on('script_failed', function(event) error('after ' .. event.message) end)");
    call(place, "event.emit", "'name': 'go'");
    EXPECT_EQUAL(count_events(place, "script_failed"), 2);
    EXPECT_TEXT(text_at(last_failure(place), "message"), "game.lua:2: after game.lua:1: first");
}

Test(script_budget, a_player_pays_for_a_costly_action_and_the_others_are_served)
{
    fake_host *test = open_fake_host(open_scripted("action('spin', function() while true do end end)"));
    greet(test, 0, EP_ROLE_PLAYER, "eve");
    greet(test, 1, EP_ROLE_PLAYER, "ada");
    for (int i = 0; i < 200; i++) {
        say(test, 0, "{'jsonrpc': '2.0', 'id': 1, 'method': 'action.call', 'params': {'name': 'spin'}}\n");
    }
    pass_time(test, 1);
    double seconds = EP_COST_OF_STEP * (double)ep_scripting_steps(test->core->context.scripting);
    EXPECT_BETWEEN(seconds, EP_WORK_SHARE, EP_WORK_SHARE + EP_WORK_BURST + 2 * EP_COST_OF_STEP * EP_MAX_SCRIPT_STEPS);
    EXPECT_TEXT(verdict_on(test, 1, "world.get", ""), "ok");
}
