// The files that the build embeds. tools/embed writes their tables.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct ep_embedded {
    const char *name; ///< The file's, without its folder or extension. NULL ends a table.
    const char *file; ///< The same with its extension.
    size_t size;
    const char *text; ///< A zero follows it.
} ep_embedded;

/// Whole worlds, which WORLD may name.
extern const ep_embedded ep_bundled_worlds[];
/// The system and the classes that any world may use.
extern const ep_embedded ep_bundled_parts[];
/// The classes and scripts that those worlds give by their paths.
extern const ep_embedded ep_bundled_files[];

/// NULL if there is none.
static inline const ep_embedded *ep_embedded_named(const ep_embedded *table, const char *name)
{
    while (table->name != NULL && strcmp(table->name, name) != 0) {
        table++;
    }
    return table->name != NULL ? table : NULL;
}
