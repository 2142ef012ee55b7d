// Reading the Lua files that a world names into its definition: the script, and each module that it requires.
#pragma once

#include "proto/json/value.h"

/// Appends the bytes of the file at `path`. It may stop once there are more than `most`.
typedef bool ep_file_reader(const char *path, size_t most, ep_bytes *bytes, ep_error *error);

/// `path` from the folder of the file `beside`, unless it is absolute.
const char *ep_path_beside(ep_arena *arena, const char *beside, const char *path);

/// Replaces the world's `script`, if that is a path, with an object that holds its text, and adds any modules that are
/// missing. Paths are from the folder of the file `beside`. `read` may be NULL, and a path is then refused.
bool ep_include_script(cJSON *world, const char *beside, ep_file_reader *read, ep_error *error);
