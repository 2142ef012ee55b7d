// `pairs` and `next`, in sorted order: numbers, then strings by their bytes, then false and true, then the rest by age.
#include "server/script/library.h"
#include "sim/base/memory.h"

static const double STEPS_A_KEY = 8;

/// A key, as much of it as its order needs.
typedef struct key {
    int rank;
    double number;
    lua_Integer integer; ///< Tells apart those that one double stands for.
    const char *bytes;
    size_t size;
    lua_Integer slot; ///< In a list of the keys.
} key;

static key key_at(lua_State *lua, int index)
{
    key made = {0};
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        made.number = lua_tonumber(lua, index);
        made.integer = lua_isinteger(lua, index) ? lua_tointeger(lua, index) : LUA_MAXINTEGER;
        return made;
    case LUA_TSTRING:
        made.rank = 1;
        made.bytes = lua_tolstring(lua, index, &made.size);
        ep_spend(lua, (double)made.size / 16);
        return made;
    case LUA_TBOOLEAN:
        return (key){.rank = 2, .integer = lua_toboolean(lua, index)};
    default:
        return (key){.rank = lua_iscfunction(lua, index) ? 4 : 3,
                     .integer = (lua_Integer)(uintptr_t)lua_topointer(lua, index)};
    }
}

static int compare_keys(const void *left, const void *right)
{
    const key *a = left;
    const key *b = right;
    if (a->rank != b->rank) {
        return EP_ORDER(a->rank, b->rank);
    }
    if (a->bytes != NULL) {
        int order = memcmp(a->bytes, b->bytes, a->size < b->size ? a->size : b->size);
        return order != 0 ? order : EP_ORDER(a->size, b->size);
    }
    return a->number != b->number ? EP_ORDER(a->number, b->number) : EP_ORDER(a->integer, b->integer);
}

/// It searches the whole table for the least key after the one given.
static int next_sorted(lua_State *lua)
{
    enum {
        TABLE = 1,
        PREVIOUS,
        LEAST
    };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, PREVIOUS);
    lua_pushnil(lua);
    key previous = lua_isnil(lua, PREVIOUS) ? (key){.rank = -1} : key_at(lua, PREVIOUS);
    key least = {0};
    for (lua_pushnil(lua); lua_next(lua, TABLE);) {
        lua_pop(lua, 1);
        ep_spend(lua, STEPS_A_KEY);
        key candidate = key_at(lua, -1);
        if (compare_keys(&candidate, &previous) > 0 &&
            (lua_isnil(lua, LEAST) || compare_keys(&candidate, &least) < 0)) {
            least = candidate;
            lua_copy(lua, -1, LEAST);
        }
    }
    if (lua_isnil(lua, LEAST)) {
        return 1;
    }
    lua_pushvalue(lua, LEAST);
    lua_rawget(lua, TABLE);
    return 2;
}

typedef struct sorted_keys {
    size_t count, next;
    key keys[];
} sorted_keys;

/// Its upvalues are the table, a list of its keys, and their order. A key that has since been cleared is passed over.
static int next_of_pairs(lua_State *lua)
{
    sorted_keys *order = lua_touserdata(lua, lua_upvalueindex(3));
    while (order->next < order->count) {
        lua_rawgeti(lua, lua_upvalueindex(2), order->keys[order->next++].slot);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 0;
}

static int pairs_sorted(lua_State *lua)
{
    enum {
        TABLE = 1,
        KEYS
    };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, TABLE);
    if (luaL_getmetafield(lua, TABLE, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, TABLE);
        lua_call(lua, 1, 3);
        return 3;
    }
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_pop(lua, 1)) {
        count++;
    }
    // Sorting costs more for each key than this in a large table, but the memory that it takes bounds that.
    ep_spend(lua, 2 * STEPS_A_KEY * (double)(count + 1));
    lua_createtable(lua, (int)count, 0);
    sorted_keys *order = lua_newuserdatauv(lua, sizeof *order + count * sizeof(key), 0);
    *order = (sorted_keys){0};
    for (lua_pushnil(lua); lua_next(lua, TABLE);) {
        lua_copy(lua, -2, -1);
        key *added = &order->keys[order->count++];
        *added = key_at(lua, -1);
        added->slot = (lua_Integer)order->count;
        lua_rawseti(lua, KEYS, added->slot);
    }
    qsort(order->keys, count, sizeof(key), compare_keys);
    lua_pushcclosure(lua, next_of_pairs, 3);
    return 1;
}

void ep_add_iteration(lua_State *lua)
{
    static const luaL_Reg FUNCTIONS[] = {{"next", next_sorted}, {"pairs", pairs_sorted}, {0}};
    luaL_setfuncs(lua, FUNCTIONS, 0);
}
