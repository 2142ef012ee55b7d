// World files: reading one into a definition, and writing a definition out again.
#pragma once

#include "epicycle/world.h"
#include "proto/json/script_files.h"

/// The most that a world's class files may hold between them. The values bound the reply to `world.definition`, which
/// must stay under `EP_MAX_BACKLOG_BYTES`.
#define EP_MAX_CLASS_FILES_BYTES (64 << 20)
#define EP_MAX_CLASS_FILES_VALUES 2000000

/// A file that an item of `classes` names. Its text is kept for finding the line of an error.
typedef struct ep_class_file {
    size_t index; ///< In `classes`.
    const char *path;
    ep_bytes text;
} ep_class_file;

/// Empty when zeroed.
typedef struct ep_world_file {
    ep_world_def definition;
    uint64_t fingerprint; ///< The same for two files that differ only in layout, whatever the build has bundled.
    const char *name;
    ep_bytes text;
    EP_ARRAY(ep_command) commands;
    ep_arena arena;
    ep_file_reader *read_file; ///< Set it before reading, or else a class or a script given by its path is refused.
    EP_ARRAY(ep_class_file) class_files;
} ep_world_file;

typedef enum ep_bundling {
    EP_WITH_BUNDLED, ///< Fill in the bundled systems and classes.
    EP_AS_WRITTEN,   ///< For what `ep_write_definition` wrote, which needs nothing from this build.
} ep_bundling;

/// The `read_file` of a bundled world, which finds only what the build has embedded.
bool ep_read_bundled_file(const char *path, size_t most, ep_bytes *bytes, ep_error *error);

/// Fills in a zeroed `file`, which borrows `name`. Errors start with that name and a line. Free it even then.
bool ep_world_file_read(ep_world_file *file, const char *name, const void *bytes, size_t size, ep_bundling bundling,
                        ep_error *error);
void ep_world_file_free(ep_world_file *file);

/// Puts the file's name, and the line of the error's path, in front of its message. If the path leads into a class
/// file, they are that file's. It is false.
bool ep_world_file_blame(const ep_world_file *file, ep_error *error);

/// Creates the file's world. Errors start with its name and a line.
ep_world *ep_world_file_create(const ep_world_file *file, ep_error *error);

/// A world file with everything resolved, as one line for the caller to free.
char *ep_write_definition(const ep_world_def *definition);
