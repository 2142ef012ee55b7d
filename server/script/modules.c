#include "server/script/modules.h"

#include "sim/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Keys in the registry.
#define DEFINITION "definition"
#define MODULES "modules"

static const ep_script_def *definition_of(lua_State *lua)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, DEFINITION);
    const ep_script_def *definition = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return definition;
}

/// What to add to a syntax error. Lua names a stray character by its first byte alone, and on a screen such a
/// character is often invisible, or looks like the one that was meant.
static const char *stray_character_hint(const char *message)
{
    static const char NEAR[] = "near '<\\";
    const char *near = strstr(message, NEAR);
    long byte = near != NULL ? strtol(near + strlen(NEAR), NULL, 10) : 0;
    if (byte == (uint8_t)u8"\u00a0"[0]) {
        return "; this line has a character that is not ASCII, such as a no-break space";
    }
    if (byte == (uint8_t)u8"\u201c"[0]) {
        return "; this line has a character that is not ASCII, such as a curly quote, a dash or a special space";
    }
    return byte > SCHAR_MAX ? "; only a string or a comment can have a character that is not ASCII" : "";
}

/// Pushes what the chunk returns. It takes only text, since Lua does not check bytecode.
static void run_chunk(lua_State *lua, const char *file, const char *source)
{
    ep_spend(lua, (double)strlen(source));
    if (luaL_loadbufferx(lua, source, strlen(source), ep_printable_of("=%s", file).text, "t") != LUA_OK) {
        lua_pushstring(lua, stray_character_hint(lua_tostring(lua, -1)));
        lua_concat(lua, 2);
        lua_error(lua);
    }
    lua_call(lua, 0, 1);
}

static const ep_module_def *find_module(const ep_script_def *definition, const char *name)
{
    for (size_t i = 0; i < definition->module_count; i++) {
        if (strcmp(definition->modules[i].name, name) == 0) {
            return &definition->modules[i];
        }
    }
    return NULL;
}

static int require(lua_State *lua)
{
    enum {
        NAME = 1,
        LOADED
    };
    const char *name = luaL_checkstring(lua, NAME);
    lua_settop(lua, NAME);
    lua_getfield(lua, LUA_REGISTRYINDEX, MODULES);
    lua_pushvalue(lua, NAME);
    if (lua_rawget(lua, LOADED) != LUA_TNIL) {
        return lua_rawequal(lua, -1, LOADED) ? luaL_error(lua, "the module \"%s\" requires itself", name) : 1;
    }
    if (ep_sandbox_is_frozen(ep_sandbox_of(lua))) {
        return luaL_error(lua, "a handler cannot load the module \"%s\"; require it at the top of the file", name);
    }
    ep_spend(lua, (double)definition_of(lua)->module_count);
    const ep_module_def *module = find_module(definition_of(lua), name);
    if (module == NULL) {
        // A script that was read from a file has that file's name.
        return luaL_error(lua, "no module \"%s\"; pass its `name` and `source` in `modules`%s", name,
                          definition_of(lua)->name != NULL
                              ? ", or keep it in a file, which is found only if `require` is given its name in quotes"
                              : "");
    }
    // The table itself stands for a module that is being loaded.
    lua_pushvalue(lua, NAME);
    lua_pushvalue(lua, LOADED);
    lua_rawset(lua, LOADED);
    run_chunk(lua, ep_printable_of("%s.lua", luaL_gsub(lua, name, ".", "/")).text, module->source);
    if (lua_isnil(lua, -1)) {
        lua_pushboolean(lua, true);
    }
    lua_pushvalue(lua, NAME);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, LOADED);
    return 1;
}

void ep_add_modules(lua_State *lua, const ep_script_def *definition)
{
    lua_pushlightuserdata(lua, (void *)definition);
    lua_setfield(lua, LUA_REGISTRYINDEX, DEFINITION);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, MODULES);
    lua_pushcfunction(lua, require);
    lua_setfield(lua, -2, "require");
}

void ep_run_main_module(lua_State *lua)
{
    const ep_script_def *definition = definition_of(lua);
    run_chunk(lua, definition->name != NULL ? definition->name : "script", definition->source);
    lua_pop(lua, 1);
}
