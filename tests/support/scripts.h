// Worlds with a script, for the suites that test one.
#pragma once

#include "tests/support/test_world.h"

/// A JSON string of Lua text, which is safe inside the formats of the other helpers.
const char *quoted(const char *lua);

/// Sets the script, whose name is game.lua, and returns `place`.
test_world *with_script(test_world *place, const char *lua);

/// A world of one point mass, with this script.
test_world *open_scripted(const char *lua);

/// The JSON of a key of the world's data.
const char *stored(test_world *place, const char *key);
