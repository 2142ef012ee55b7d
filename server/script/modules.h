// A script's files, and `require`. They are all in the world's definition, so none is ever read from a disk.
#pragma once

#include "epicycle/definition.h"
#include "server/script/sandbox.h"

/// Adds `require` to the table of globals on top of the stack. `definition` must last until the sandbox is frozen.
void ep_add_modules(lua_State *lua, const ep_script_def *definition);

void ep_run_main_module(lua_State *lua);
