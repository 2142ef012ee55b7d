-- A world's script has less than Lua's standard library, and some functions of its own.
std = "lua54"
read_globals = {"action", "call", "list", "null", "on", "refuse", "try_call"}
not_globals = {"collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os", "package", "warn"}
max_line_length = 120

-- These are only declarations.
files["docs/epicycle.lua"] = {
  globals = read_globals,
  unused_args = false,
  max_comment_line_length = false,
}
