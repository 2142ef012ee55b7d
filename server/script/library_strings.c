// The `string` and `utf8` modules. A pattern is priced before Lua matches it.
#include "epicycle/limits.h"
#include "server/script/library.h"
#include "server/script/pattern_cost.h"

#include <lualib.h>
#include <math.h>
#include <string.h>

static ep_span span_at(lua_State *lua, int argument)
{
    size_t size;
    const char *start = luaL_checklstring(lua, argument, &size);
    return (ep_span){start, start + size};
}

/// An argument that is a position in the subject, counted from 1 or from the end, as an offset.
static size_t offset_at(lua_State *lua, int argument)
{
    lua_Integer size = (lua_Integer)lua_rawlen(lua, 1);
    lua_Integer position = luaL_optinteger(lua, argument, 1);
    return (size_t)(position > 0 ? position - 1 : position == 0 || position < -size ? 0 : size + position);
}

static ep_pattern_search search_of(lua_State *lua, int64_t most_matches)
{
    const ep_sandbox *sandbox = ep_sandbox_of(lua);
    ep_pattern_search search = {.subject = span_at(lua, 1),
                                .may_anchor = true,
                                .most_matches = most_matches,
                                .most_steps = sandbox->budget - sandbox->steps};
    search.pattern = span_at(lua, 2);
    return search;
}

static int call_for_search(lua_State *lua, const ep_pattern_search *search, double steps_a_match)
{
    ep_spend_on_strings(lua, 2);
    ep_pattern_cost cost = ep_cost_of_pattern(search);
    ep_spend(lua, (double)cost.steps + steps_a_match * (double)cost.matches);
    return ep_call_original(lua);
}

static int match(lua_State *lua)
{
    ep_pattern_search search = search_of(lua, 1);
    search.start = offset_at(lua, 3);
    return call_for_search(lua, &search, 0);
}

static bool is_plain(ep_span pattern)
{
    for (const char *next = pattern.start; next < pattern.end; next++) {
        if (*next != '\0' && strchr("^$*+?.([%-", *next) != NULL) {
            return false;
        }
    }
    return true;
}

static int find(lua_State *lua)
{
    ep_pattern_search search = search_of(lua, 1);
    if (!lua_toboolean(lua, 4) && !is_plain(search.pattern)) {
        return match(lua);
    }
    size_t offset = offset_at(lua, 3);
    size_t size = lua_rawlen(lua, 2);
    ep_spend_on_strings(lua, 2);
    if (offset <= lua_rawlen(lua, 1)) {
        // At worst, Lua compares the whole text at each place before the one where it is.
        const char *start = search.subject.start + offset;
        const char *found = memmem(start, (size_t)(search.subject.end - start), search.pattern.start, size);
        ep_spend(lua, (double)((found != NULL ? found : search.subject.end) - start) * (0.5 + (double)size / 128));
    }
    return ep_call_original(lua);
}

/// The iterator can be called again after its last match, and would then search the rest of the subject again.
static int next_match(lua_State *lua)
{
    if (lua_isnil(lua, lua_upvalueindex(1))) {
        return 0;
    }
    lua_settop(lua, 0);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_call(lua, 0, LUA_MULTRET);
    if (lua_gettop(lua) == 0) {
        lua_pushnil(lua);
        lua_replace(lua, lua_upvalueindex(1));
    }
    return lua_gettop(lua);
}

static int match_all(lua_State *lua)
{
    ep_pattern_search search = search_of(lua, INT64_MAX);
    search.start = offset_at(lua, 3);
    search.may_anchor = false;
    call_for_search(lua, &search, 0);
    lua_pushcclosure(lua, next_match, 1);
    return 1;
}

static int substitute(lua_State *lua)
{
    ep_pattern_search search = search_of(lua, luaL_optinteger(lua, 4, LUA_MAXINTEGER));
    ep_spend_on_strings(lua, 1);
    return call_for_search(lua, &search, 4 + (lua_type(lua, 3) == LUA_TSTRING ? (double)lua_rawlen(lua, 3) : 0));
}

static int repeat(lua_State *lua)
{
    size_t size;
    size_t separator;
    luaL_checklstring(lua, 1, &size);
    double count = (double)luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &separator);
    if (count * (double)(size + separator) - (double)separator > (EP_MAX_SCRIPT_STRING_MIB << 20)) {
        ep_sandbox_escape(lua, EP_FAULT_BUDGET,
                          lua_pushfstring(lua, "a string may be at most %d MiB long", EP_MAX_SCRIPT_STRING_MIB));
    }
    ep_spend(lua, count);
    ep_spend_on_strings(lua, 1);
    return ep_call_original(lua);
}

/// For those that read only a part of their first argument.
static int call_for_part(lua_State *lua)
{
    ep_spend_on_strings(lua, 2);
    int results = ep_call_original(lua);
    ep_spend(lua, results);
    return results;
}

static bool prints_address(ep_span format)
{
    for (const char *next = format.start; next < format.end; next++) {
        if (*next == '%') {
            next += 1 + strspn(next + 1, "-+ #.0123456789");
            if (*next == 'p') {
                return true;
            }
        }
    }
    return false;
}

static int format(lua_State *lua)
{
    static const double STEPS_A_VALUE = 100;
    ep_spend_on_strings(lua, 1);
    ep_spend(lua, STEPS_A_VALUE * (lua_gettop(lua) - 1));
    luaL_argcheck(lua, !prints_address(span_at(lua, 1)), 1, "%p is not supported, since addresses vary");
    for (int i = 2; i <= lua_gettop(lua); i++) {
        if (lua_topointer(lua, i) != NULL && lua_type(lua, i) != LUA_TSTRING) {
            ep_push_as_text(lua, i);
            lua_replace(lua, i);
        } else if (lua_type(lua, i) == LUA_TNUMBER && isnan(lua_tonumber(lua, i))) {
            lua_pushnumber(lua, fabs(lua_tonumber(lua, i)));
            lua_replace(lua, i);
        }
    }
    return ep_call_original(lua);
}

static int push_metatable_of_strings(lua_State *lua)
{
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    return 1;
}

/// Has `text:upper()` find the module on top of the stack, and arithmetic on a string count its length.
static void replace_metatable(lua_State *lua)
{
    static const ep_library_entry ARITHMETIC[] = {{"__add"}, {"__sub"},  {"__mul"}, {"__mod"}, {"__pow"},
                                                  {"__div"}, {"__idiv"}, {"__unm"}, {0}};
    lua_pushliteral(lua, "");
    lua_newtable(lua);
    ep_add_entries(lua, push_metatable_of_strings, ARITHMETIC);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}

void ep_add_strings(lua_State *lua)
{
    static const ep_library_entry STRING[] = {
        {"byte", call_for_part},
        {"char"},
        {"find", find},
        {"format", format},
        {"gmatch", match_all},
        {"gsub", substitute},
        {"len", call_for_part},
        {"lower"},
        {"match", match},
        {"rep", repeat},
        {"reverse"},
        {"sub", call_for_part},
        {"upper"},
        {0},
    };
    static const ep_library_entry UTF8[] = {{"char"}, {"charpattern"}, {"codepoint"}, {"codes"}, {"len"}, {"offset"},
                                            {0}};
    lua_newtable(lua);
    ep_add_entries(lua, luaopen_string, STRING);
    replace_metatable(lua);
    lua_setfield(lua, -2, "string");
    lua_newtable(lua);
    ep_add_entries(lua, luaopen_utf8, UTF8);
    lua_setfield(lua, -2, "utf8");
}
