// JSON Merge Patch (RFC 7386), done on the text, so that every number keeps its digits.
#pragma once

#include "epicycle/types.h"

/// The text of `target` with `patch` merged in, for the caller to free. `target` may be NULL. Each object that is
/// merged comes out with its keys in order, as the decoder leaves them. NULL if either text is no JSON, or `patch`
/// nests deeper than a game's data may.
char *ep_merge_patch(const char *target, const char *patch);
