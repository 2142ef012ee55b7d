#include "server/script/library_entries.h"

#include <math.h>

int ep_call_original(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

void ep_spend_on_strings(lua_State *lua, int first)
{
    static const double STEPS_A_BYTE = 0.25;
    size_t bytes = 0;
    for (int i = first; i <= lua_gettop(lua); i++) {
        bytes += lua_type(lua, i) == LUA_TSTRING ? lua_rawlen(lua, i) : 0;
    }
    ep_spend(lua, lua_gettop(lua) + STEPS_A_BYTE * (double)bytes);
}

static int call_counted(lua_State *lua)
{
    ep_spend_on_strings(lua, 1);
    return ep_call_original(lua);
}

void ep_add_entries(lua_State *lua, lua_CFunction open, const ep_library_entry *entries)
{
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    for (const ep_library_entry *entry = entries; entry->name != NULL; entry++) {
        if (lua_getfield(lua, -1, entry->name) == LUA_TFUNCTION) {
            lua_pushcclosure(lua, entry->function != NULL ? entry->function : call_counted, 1);
        }
        lua_setfield(lua, -3, entry->name);
    }
    lua_pop(lua, 1);
}

const char *ep_push_as_text(lua_State *lua, int index)
{
    int type = lua_type(lua, index);
    if (type == LUA_TNUMBER && isnan(lua_tonumber(lua, index))) {
        // Its sign depends on the processor.
        return lua_pushliteral(lua, "nan");
    }
    if (type == LUA_TLIGHTUSERDATA) {
        return lua_pushliteral(lua, "null");
    }
    if (lua_iscfunction(lua, index)) {
        return lua_pushliteral(lua, "function: built in");
    }
    if (type != LUA_TTABLE && type != LUA_TFUNCTION) {
        return luaL_tolstring(lua, index, NULL);
    }
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return luaL_tolstring(lua, index, NULL);
    }
    ptrdiff_t offset = (const uint8_t *)lua_topointer(lua, index) - ep_sandbox_of(lua)->heap.base;
    return lua_pushfstring(lua, "%s: %d", lua_typename(lua, type), (int)offset);
}
