// The functions that a script has, against Lua's own and the C library's.
#include <lualib.h>
#include <math.h>
#include <string.h>

#include "server/script/library.h"
#include "server/script/pattern_cost.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"
#include "tests/support/scripts.h"

/// The JSON of what the body of an action returns.
static const char *result_of(const char *body)
{
    test_world *place = open_scripted(text("action('try', function(caller, params) %s end)", body));
    return printed(call(place, "action.call", "'name': 'try'"));
}

static const char *error_of(const char *body)
{
    return result_of(text("return select(2, pcall(function() %s end))", body));
}

Test(script_library, only_the_listed_globals_exist)
{
    EXPECT_TEXT(
        result_of("local names = {} for name in pairs(getmetatable(_G).__index) do names[#names + 1] = name end "
                  "return table.concat(names, ' ')"),
        "\"_G _VERSION action assert call error getmetatable ipairs list math next null on pairs pcall print "
        "rawequal rawget rawlen rawset refuse require select setmetatable string table tonumber tostring "
        "try_call type utf8 xpcall\"");
    EXPECT_TEXT(result_of("return {('').dump == nil, ('').pack == nil, ('').rep == string.rep}"), "[true,true,true]");
}

Test(script_library, pairs_and_next_go_in_sorted_order)
{
    const char *table = "local t, seen = {b = 1, a = 1, [10] = 1, [-2] = 1, [2.5] = 1, [true] = 1, ab = 1, B = 1}, {} ";
    const char *wanted = "[-2,2.5,10,\"B\",\"a\",\"ab\",\"b\",true]";
    EXPECT_TEXT(result_of(text("%s for k in pairs(t) do seen[#seen + 1] = k end return seen", table)), wanted);
    EXPECT_TEXT(result_of(text("%s for k in next, t do seen[#seen + 1] = k t[k] = nil end return seen", table)),
                wanted);
    EXPECT_TEXT(result_of(text("%s for k in pairs(t) do seen[#seen + 1] = k t.b, t.a = nil end return #seen", table)),
                "6");
}

Test(script_library, sorting_is_stable_at_every_length)
{
    EXPECT_TEXT(result_of("for n = 0, 70 do local t = {} "
                          "  for i = 1, n do t[i] = {key = math.random(5), place = i} end "
                          "  table.sort(t, function(a, b) return a.key < b.key end) "
                          "  assert(#t == n) "
                          "  for i = 2, n do local a, b = t[i - 1], t[i] "
                          "    assert(a.key < b.key or a.key == b.key and a.place < b.place) end end "
                          "local words = {'pear', 'Fig', 'apple'} table.sort(words) return words"),
                "[\"Fig\",\"apple\",\"pear\"]");
}

Test(script_library, nothing_prints_an_address_or_the_sign_of_a_nan)
{
    EXPECT_TEXT(result_of("return {tostring(0/0), tostring(-(0/0)), ('%f %s'):format(0/0, print), tostring(null)}"),
                "[\"nan\",\"nan\",\"nan function: built in\",\"null\"]");
    EXPECT_TEXT(result_of("local nan = 0/0 return {nan .. ' ' .. -nan, table.concat({nan, -nan}, ' '), "
                          "string.rep(nan, 1) .. string.upper(-nan), -1.5 .. ' ' .. -1}"),
                "[\"nan nan\",\"nan nan\",\"nanNAN\",\"-1.5 -1\"]");
    const char *body = "return tostring({}) .. ('%s'):format(function() end)";
    EXPECT_TEXT(result_of(body), result_of(body));
    EXPECT_CONTAINS(error_of("return ('%5p'):format({})"), "%p is not supported");
}

Test(script_library, the_mathematics_agrees_with_the_c_library)
{
    test_world *place = open_scripted(
        "action('try', function(_, p) return {math.sin(p.x), math.cos(p.x), math.tan(p.x), math.asin(p.u), "
        "math.acos(p.u), math.atan(p.x, p.u), math.exp(p.x), math.log(p.y), math.log(p.y, 10), p.y ^ p.x} end)");
    ep_random random = {.seed = 1};
    for (int i = 0; i < 500; i++) {
        double x = between(&random, -20, 20);
        double u = between(&random, -1, 1);
        double y = scaled_between(&random, 1e-6, 1e6);
        cJSON *ours =
            call(place, "action.call", "'name': 'try', 'params': {'x': %.17g, 'u': %.17g, 'y': %.17g}", x, u, y);
        double theirs[] = {sin(x), cos(x), tan(x), asin(u), acos(u), atan2(x, u), exp(x), log(y), log10(y), pow(y, x)};
        for (size_t k = 0; k < EP_COUNT(theirs); k++) {
            in_case("function %zu of %g, %g, %g", k, x, u, y);
            // A power's error grows with the logarithm of its result.
            double ulps = k == 9 ? 4 + 2 * fabs(log(theirs[k])) : 4;
            EXPECT_NEAR(number_at(ours, text("%zu", k)), theirs[k], ulps * 0x1p-52 * fabs(theirs[k]));
        }
    }
    EXPECT_TEXT(result_of("return {2 ^ 10, 10 ^ -3, 9 ^ 0.5, (-2) ^ 3, math.log(1000, 10), math.log(8, 2)}"),
                "[1024,0.001,3,-8,3,3]");
}

Test(script_library, a_power_has_the_special_values_of_the_c_library)
{
    const double values[] = {0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 2001, 1e300, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < EP_COUNT(values) * EP_COUNT(values); i++) {
        double base = values[i / EP_COUNT(values)];
        double exponent = values[i % EP_COUNT(values)];
        double ours = ep_script_power(base, exponent);
        double theirs = pow(base, exponent);
        REQUIRE(isnan(theirs) ? isnan(ours) : ours == theirs || fabs(ours / theirs - 1) < 1e-12,
                "%g ^ %g is %g, not %g", base, exponent, theirs, ours);
    }
}

Test(script_library, random_numbers_are_even_and_follow_the_history)
{
    cJSON *counts = parsed(result_of("local n = {0, 0, 0, 0, 0, 0} "
                                     "for _ = 1, 60000 do local k = math.random(6) n[k] = n[k] + 1 end return n"));
    for (int face = 0; face < 6; face++) {
        EXPECT_NEAR(number_at(counts, text("%d", face)), 10000, 4 * sqrt(60000 * 5.0 / 36));
    }
    const char *lua = "action('roll', function() local r = math.random() call('data.set', {key = 'r', value = r}) "
                      "return {r} end)";
    test_world *place = open_scripted(lua);
    double first = number_at(call(place, "action.call", "'name': 'roll'"), "0");
    test_world *resumed = restored(place);
    double second = number_at(call(place, "action.call", "'name': 'roll'"), "0");
    EXPECT(first != second);
    EXPECT_EQUAL(number_at(call(resumed, "action.call", "'name': 'roll'"), "0"), second);
    test_world *other = with_script(open_test_world(POINT_MASS ", 'seed': 'other'"), lua);
    EXPECT(number_at(call(other, "action.call", "'name': 'roll'"), "0") != first);
}

Test(script_library, values_pass_to_json_and_back)
{
    test_world *place = open_scripted("action('echo', function(_, params) return params end)");
    const char *value = "{\"a\":[1,null,[],{}],\"b\":0.1,\"c\":\"Zoë\\n\",\"d\":false,\"e\":1e+300}";
    EXPECT_TEXT(printed(call(place, "action.call", "'name': 'echo', 'params': %s", value)), value);
    EXPECT_TEXT(result_of("return {a = list(), b = {}, c = null, d = list{1}}"),
                "{\"a\":[],\"b\":{},\"c\":null,\"d\":[1]}");
    EXPECT_TEXT(result_of("return {math.type(call('world.get').tick), params}"), "[\"integer\",{}]");

    const char *const cases[][2] = {
        {"{1, a = 2}", "unless its keys are all strings"},
        {"{[2] = 1}", "with no gap"},
        {"{x = 0/0}", "infinity or NaN, at \\\"x\\\""},
        {"print", "a function"},
        {"'\\255'", "not UTF-8"},
        {"(function() local t = {} t.t = t return t end)()", "holds itself"},
    };
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        EXPECT_CONTAINS(error_of(text("call('data.set', {key = 'k', value = %s})", cases[i][0])), cases[i][1]);
    }
}

Test(script_library, the_string_functions_give_luas_results)
{
    EXPECT_TEXT(result_of("local words = {} for w in ('one two'):gmatch('%a+') do words[#words + 1] = w end "
                          "return {words, {('a.b'):find('.', 1, true)}, {('k=v'):match('(%w)=(%w)')}, "
                          "{('abc'):gsub('%w', '%0%0')}, ('ab'):rep(2, '-'), '10' + 1, utf8.len('Zoë')}"),
                "[[\"one\",\"two\"],[2,2],[\"k\",\"v\"],[\"aabbcc\",3],\"ab-ab\",11,3]");
}

static ep_span span_of(const char *whole)
{
    return (ep_span){whole, whole + strlen(whole)};
}

/// The price is true only if the walk takes the path that Lua will.
Test(script_library, the_walk_that_prices_a_pattern_finds_the_matches_that_lua_does)
{
    lua_State *lua = keep(luaL_newstate(), (void (*)(void *))lua_close);
    luaL_openlibs(lua);
    ep_random random = {.seed = 2};
    int matched = 0;
    for (int i = 0; i < 30000; i++) {
        size_t kept = count_kept();
        const char *pattern = "";
        const char *subject = "";
        for (int left = (int)between(&random, 0, 7); left > 0; left--) {
            pattern = text("%s%s", pattern,
                           ONE_OF(&random, "a", "b", ".", "%a", "%D", "[ab]", "[^a]", "[a-c%d]", "[]]", "*", "+", "-",
                                  "?", "(", ")", "(a*)", "()", "%1", "%b()", "%f[%a]", "^", "$", "%", "[", "%(", "1"));
        }
        for (int left = (int)between(&random, 0, 10); left > 0; left--) {
            subject = text("%s%s", subject, ONE_OF(&random, "a", "a", "b", "1", "(", ")", "]", " "));
        }
        EXPECT(luaL_loadstring(lua, "local s, p = ... return select(2, s:gsub(p, ''))") == LUA_OK);
        lua_pushstring(lua, subject);
        lua_pushstring(lua, pattern);
        ep_pattern_cost cost = ep_cost_of_pattern(&(ep_pattern_search){.subject = span_of(subject),
                                                                       .pattern = span_of(pattern),
                                                                       .may_anchor = true,
                                                                       .most_matches = INT64_MAX,
                                                                       .most_steps = INT64_MAX});
        if (lua_pcall(lua, 2, 1, 0) == LUA_OK) {
            REQUIRE(cost.matches == lua_tointeger(lua, -1), "\"%s\" in \"%s\"", pattern, subject);
            matched += cost.matches > 0;
        }
        lua_settop(lua, 0);
        release_kept(kept);
    }
    EXPECT(matched > 3000);
}
