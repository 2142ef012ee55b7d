#include "server/script/library.h"

#include <lualib.h>

static int to_string(lua_State *lua)
{
    static const double STEPS = 50;
    luaL_checkany(lua, 1);
    ep_spend(lua, STEPS);
    ep_push_as_text(lua, 1);
    return 1;
}

void ep_push_library(lua_State *lua)
{
    static const ep_library_entry BASE[] = {
        {"_VERSION"}, {"assert"}, {"error"},    {"getmetatable"},
        {"ipairs"},   {"pcall"},  {"rawequal"}, {"rawget"},
        {"rawlen"},   {"rawset"}, {"select"},   {"setmetatable"},
        {"tonumber"}, {"type"},   {"xpcall"},   {"tostring", to_string},
        {0},
    };
    lua_newtable(lua);
    ep_add_entries(lua, luaopen_base, BASE);
    ep_add_iteration(lua);
    ep_add_tables(lua);
    ep_add_strings(lua);
    ep_add_math(lua);
}
