// What matching a Lua pattern will cost. Lua's matcher cannot be interrupted, so this walks the same path first.
#pragma once

#include "proto/json/syntax.h"

typedef struct ep_pattern_search {
    ep_span subject, pattern;
    size_t start;    ///< Where in the subject to search from.
    bool may_anchor; ///< A leading ^ is an anchor, as it is for all but `gmatch`.
    int64_t most_matches;
    int64_t most_steps; ///< It stops soon after so many.
} ep_pattern_search;

typedef struct ep_pattern_cost {
    int64_t steps, matches;
} ep_pattern_cost;

/// A malformed pattern costs as much as comes before Lua would refuse it.
ep_pattern_cost ep_cost_of_pattern(const ep_pattern_search *search);
