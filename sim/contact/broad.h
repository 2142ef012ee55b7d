// The broad phase: which of many bounds overlap.
#pragma once

#include "sim/base/keyed_sort.h"
#include "sim/contact/rigid_body.h"

typedef struct ep_pair {
    size_t first, second;
} ep_pair;

typedef EP_ARRAY(ep_pair) ep_pairs;

typedef struct ep_proxy {
    ep_bounds bounds;
    size_t index;
    bool is_passive; ///< Two passive proxies are no pair.
    ep_filter_bits filter;
    int neighbours; ///< Starts at 0.
} ep_proxy;

typedef EP_ARRAY(ep_proxy) ep_proxies;

/// Empty when zeroed.
typedef struct ep_broad_phase {
    ep_proxies proxies; ///< In order of index.
    ep_pairs pairs;
    ep_proxies sorted;
    ep_keyed_list ranking;
} ep_broad_phase;

/// Lists the indices of each pair of proxies, lower first, in order.
void ep_find_pairs(ep_broad_phase *broad);
void ep_broad_phase_free(ep_broad_phase *broad);

/// Whether two things may be a pair, and if so counts it. Each takes EP_MAX_NEIGHBOURS that are not much smaller than
/// itself: more than can fit around it, but a heap that was put in one spot would otherwise cost its square.
bool ep_admit_neighbours(int *count_a, double size_a, int *count_b, double size_b);
