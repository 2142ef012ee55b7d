// What the files of a script's library share: standing in for Lua's own functions, and counting their work.
#pragma once

#include "server/script/sandbox.h"

/// A function of the library. With only a name, it is Lua's own, and costs the length of the strings that it is given.
typedef struct ep_library_entry {
    const char *name;
    lua_CFunction function; ///< In place of Lua's, which it can go on to by `ep_call_original`.
} ep_library_entry;

/// Adds the entries, which end in a zeroed one, to the table on top of the stack. `open` makes Lua's own module.
void ep_add_entries(lua_State *lua, lua_CFunction open, const ep_library_entry *entries);

int ep_call_original(lua_State *lua);

/// Counts the bytes of the strings among the arguments from `first` on.
void ep_spend_on_strings(lua_State *lua, int first);

/// Pushes the value at `index` as `tostring` gives it, and returns that.
const char *ep_push_as_text(lua_State *lua, int index);
