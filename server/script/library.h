// The part of Lua's standard library that a script has. Each function counts its work, and is the same everywhere.
#pragma once

#include "server/script/library_entries.h"

/// Pushes a table of globals.
void ep_push_library(lua_State *lua);

/// The operator ^, from our own exponential and logarithm.
double ep_script_power(double base, double exponent);

// Each adds to the table of globals on top of the stack.
void ep_add_iteration(lua_State *lua);
void ep_add_tables(lua_State *lua);
void ep_add_strings(lua_State *lua);
void ep_add_math(lua_State *lua);
