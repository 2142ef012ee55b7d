// World files: reading one into a definition, and writing a definition out again.
#pragma once

#include "epicycle/world.h"
#include "sim/base/bytes.h"

/// Empty when zeroed.
typedef struct ep_world_file {
    ep_world_def definition;
    uint64_t fingerprint; ///< The same for two files that differ only in layout, whatever the build has bundled.
    const char *name;
    ep_bytes text;
    EP_ARRAY(ep_command) commands;
    ep_arena arena;
} ep_world_file;

typedef enum ep_bundling {
    EP_WITH_BUNDLED, ///< Fill in the bundled systems and classes.
    EP_AS_WRITTEN,   ///< For what `ep_write_definition` wrote, which needs nothing from this build.
} ep_bundling;

/// Fills in a zeroed `file`, which borrows `name`. Errors start with that name and a line. Free it even then.
bool ep_world_file_read(ep_world_file *file, const char *name, const void *bytes, size_t size, ep_bundling bundling,
                        ep_error *error);
void ep_world_file_free(ep_world_file *file);

/// Puts the file's name, and the line of the error's path, in front of its message. It is false.
bool ep_world_file_blame(const ep_world_file *file, ep_error *error);

/// Creates the file's world. Errors start with its name and a line.
ep_world *ep_world_file_create(const ep_world_file *file, ep_error *error);

/// A world file with everything resolved, as one line for the caller to free.
char *ep_write_definition(const ep_world_def *definition);
