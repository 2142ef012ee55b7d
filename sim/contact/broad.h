// The broad phase: which of many bounds overlap.
#pragma once

#include "sim/base/memory.h"
#include "sim/contact/shape.h"

typedef struct ep_pair {
    size_t first, second;
} ep_pair;

typedef EP_ARRAY(ep_pair) ep_pairs;

typedef struct ep_proxy {
    ep_bounds bounds;
    size_t index;
    bool is_passive; ///< Two passive proxies are no pair.
} ep_proxy;

typedef EP_ARRAY(ep_proxy) ep_proxies;

/// Appends the indices of each pair, lower first, and sorts `pairs`. It reorders the proxies.
void ep_find_pairs(ep_proxies *proxies, ep_pairs *pairs);
