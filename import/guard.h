// Bounds on Assimp, which a damaged file can make crash, loop or ask for any amount of memory.
#pragma once

/// Until `ep_guard_end`, a crash or too long a wait ends the process with a message about `path`, and status 1.
void ep_guard_begin(const char *path);
void ep_guard_end(void);
