// The `table` module. Each function pays for the items that it will touch before it starts, and sorting is stable.
#include "server/script/library.h"

#include <lualib.h>

static const double STEPS_AN_ITEM = 2;

/// `__len` is refused, since it could answer one thing for the price and another for the work.
static double length_of_first(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, luaL_getmetafield(lua, 1, "__len") == LUA_TNIL, 1, "a table with __len is not supported");
    return (double)lua_rawlen(lua, 1);
}

static double index_or(lua_State *lua, int argument, double otherwise)
{
    return lua_isnoneornil(lua, argument) ? otherwise : (double)luaL_checkinteger(lua, argument);
}

static int call_for_range(lua_State *lua, double first, double last)
{
    ep_spend_on_strings(lua, 1);
    ep_spend(lua, STEPS_AN_ITEM * (last - first + 1));
    return ep_call_original(lua);
}

static int insert_item(lua_State *lua)
{
    double length = length_of_first(lua);
    return call_for_range(lua, lua_gettop(lua) > 2 ? index_or(lua, 2, length) : length, length);
}

static int remove_item(lua_State *lua)
{
    double length = length_of_first(lua);
    return call_for_range(lua, index_or(lua, 2, length), length);
}

static int move_items(lua_State *lua)
{
    return call_for_range(lua, index_or(lua, 2, 0), index_or(lua, 3, 0));
}

static int concatenate_items(lua_State *lua)
{
    double length = length_of_first(lua);
    return call_for_range(lua, index_or(lua, 3, 1), index_or(lua, 4, length));
}

static int unpack_items(lua_State *lua)
{
    double length = length_of_first(lua);
    return call_for_range(lua, index_or(lua, 2, 1), index_or(lua, 3, length));
}

/// The stack of `sort_stably`.
enum {
    LIST = 1,
    LESS,
    SOURCE,
    TARGET
};

/// Whether the source's item at `one` belongs before the one at `other`.
static bool is_before(lua_State *lua, lua_Integer one, lua_Integer other)
{
    ep_spend(lua, 4 * STEPS_AN_ITEM);
    lua_pushvalue(lua, LESS);
    lua_rawgeti(lua, SOURCE, one);
    lua_rawgeti(lua, SOURCE, other);
    bool is_less;
    if (lua_isnil(lua, LESS)) {
        ep_spend_on_strings(lua, lua_gettop(lua));
        is_less = lua_compare(lua, -2, -1, LUA_OPLT);
    } else {
        lua_call(lua, 2, 1);
        is_less = lua_toboolean(lua, -1);
    }
    lua_settop(lua, TARGET);
    return is_less;
}

/// Merges two sorted runs of the source, the second of which starts at `middle` and stops short of `end`.
static void merge(lua_State *lua, lua_Integer start, lua_Integer middle, lua_Integer end)
{
    lua_Integer left = start;
    lua_Integer right = middle;
    for (lua_Integer next = start; next < end; next++) {
        bool takes_right = left == middle || (right < end && is_before(lua, right, left));
        lua_rawgeti(lua, SOURCE, takes_right ? right++ : left++);
        lua_rawseti(lua, TARGET, next);
    }
}

/// A bottom-up merge sort. Lua's own is not stable, and chooses its pivots by the clock.
static int sort_stably(lua_State *lua)
{
    double length = length_of_first(lua);
    luaL_argexpected(lua, lua_isnoneornil(lua, LESS) || lua_isfunction(lua, LESS), LESS, "function");
    ep_spend(lua, 2 * STEPS_AN_ITEM * length);
    lua_Integer end = (lua_Integer)length + 1;
    lua_settop(lua, LESS);
    lua_createtable(lua, (int)length, 0);
    lua_createtable(lua, (int)length, 0);
    for (lua_Integer i = 1; i < end; i++) {
        lua_geti(lua, LIST, i);
        lua_rawseti(lua, SOURCE, i);
    }
    for (lua_Integer width = 1; width < end - 1; width *= 2) {
        for (lua_Integer start = 1; start < end; start += 2 * width) {
            merge(lua, start, start + width < end ? start + width : end,
                  start + 2 * width < end ? start + 2 * width : end);
        }
        lua_rotate(lua, SOURCE, 1);
    }
    for (lua_Integer i = 1; i < end; i++) {
        lua_rawgeti(lua, SOURCE, i);
        lua_seti(lua, LIST, i);
    }
    return 0;
}

void ep_add_tables(lua_State *lua)
{
    static const ep_library_entry ENTRIES[] = {
        {"concat", concatenate_items}, {"insert", insert_item}, {"move", move_items},     {"pack"},
        {"remove", remove_item},       {"sort", sort_stably},   {"unpack", unpack_items}, {0},
    };
    lua_newtable(lua);
    ep_add_entries(lua, luaopen_table, ENTRIES);
    lua_setfield(lua, -2, "table");
}
