// Lua values to JSON and back.
#pragma once

#include "proto/json/value.h"
#include "server/script/sandbox.h"

/// Adds `null` and `list` to the table of globals on top of the stack.
void ep_add_value_helpers(lua_State *lua);

/// Pushes `json`. A null is nil, except as an item of a list, where it is `null`.
void ep_push_json(lua_State *lua, const cJSON *json);

/// Appends the value at `index` to the array `holder`, which the caller deletes even if this raises an error.
cJSON *ep_hold_as_json(lua_State *lua, int index, cJSON *holder);
