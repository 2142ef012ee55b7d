// A line that is written once, and waits in the output of many connections.
#pragma once

#include "sim/base/memory.h"

typedef struct ep_shared_line {
    size_t holders;
    size_t size; ///< With its newline. It has no terminator.
    char text[];
} ep_shared_line;

/// The caller is its one holder, and fills it in.
static inline ep_shared_line *ep_shared_line_create(size_t size)
{
    ep_shared_line *line = ep_allocate(sizeof *line + size);
    line->holders = 1;
    line->size = size;
    return line;
}

/// `line` may be NULL.
static inline void ep_shared_line_release(ep_shared_line *line)
{
    if (line != NULL && --line->holders == 0) {
        free(line);
    }
}
