// Annotations for the Lua language server, printed from the tables of methods and events.
#pragma once

void ep_print_lua_annotations(void);
