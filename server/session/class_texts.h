// The JSON of classes, kept from one patch to the next, since every client wants it and a mesh runs to megabytes.
#pragma once

#include "epicycle/world.h"
#include "sim/base/bytes.h"
#include "sim/base/map.h"

/// Empty when zeroed.
typedef struct ep_class_texts {
    uint64_t generation; ///< That of the definition which they describe.
    ep_map by_name;
    ep_arena arena;
} ep_class_texts;

/// The text lasts until a call with another generation.
const char *ep_class_text(ep_class_texts *texts, uint64_t generation, const ep_class_def *class);

/// Appends one piece of the world's definition without its commands, players and script, and says whether there are
/// more. The pieces count from 0, and each has at most one class.
bool ep_write_setting(ep_class_texts *texts, uint64_t generation, const ep_world *world, size_t piece, ep_bytes *out);

/// Leaves it empty.
void ep_class_texts_clear(ep_class_texts *texts);
