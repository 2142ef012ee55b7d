// JSON's grammar, strictly. cJSON accepts much that is not JSON, and says nothing of what or where a fault is.
#pragma once

#include "epicycle/types.h"

/// A stretch of someone else's text.
typedef struct ep_span {
    const char *start, *end;
} ep_span;

/// Checks that `text` is one JSON value in UTF-8. If not, `fault` is where it goes wrong.
bool ep_json_check(ep_span text, const char **fault, ep_error *error);

// These take text that has passed the check.

/// `text` without the white space before it.
ep_span ep_json_trim(ep_span text);

/// Takes the next member off an array or an object. `rest` starts as the whole of it. Keys keep their quotes, and an
/// array's are empty.
bool ep_json_next(ep_span *rest, ep_span *key, ep_span *value);

/// Takes the next number, at any depth, off `rest`.
ep_span ep_json_next_number(ep_span *rest);

/// How many values there are, at every depth. It bounds the memory that a tree of them takes.
size_t ep_json_count_values(ep_span text);

/// Where the value at a path such as `commands[2].params` is, or else the deepest part of that path that exists.
const char *ep_json_locate(ep_span text, const char *path);

/// The line, from 1, that `at` is on.
size_t ep_line_of(ep_span text, const char *at);
