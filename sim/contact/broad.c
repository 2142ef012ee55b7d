#include "sim/contact/broad.h"

/// Among so few proxies it is faster to try every pair than to sort them.
enum {
    FEW = 32
};

bool ep_admit_neighbours(int *count_a, double size_a, int *count_b, double size_b)
{
    bool counts_for_a = size_a <= 2 * size_b;
    bool counts_for_b = size_b <= 2 * size_a;
    if ((counts_for_a && *count_a >= EP_MAX_NEIGHBOURS) || (counts_for_b && *count_b >= EP_MAX_NEIGHBOURS)) {
        return false;
    }
    *count_a += counts_for_a;
    *count_b += counts_for_b;
    return true;
}

static double width_of(const ep_proxy *proxy)
{
    return ep_largest(ep_sub(proxy->bounds.high, proxy->bounds.low));
}

/// Floors and walls are never left out.
static bool are_a_pair(ep_proxy *a, ep_proxy *b)
{
    if ((a->is_passive && b->is_passive) || ep_filter_passes_through(a->filter, b->filter)) {
        return false;
    }
    return a->is_passive || b->is_passive ||
           ep_admit_neighbours(&a->neighbours, width_of(a), &b->neighbours, width_of(b));
}

static ep_pair pair_of(const ep_proxy *a, const ep_proxy *b)
{
    return a->index < b->index ? (ep_pair){.first = a->index, .second = b->index}
                               : (ep_pair){.first = b->index, .second = a->index};
}

/// Nothing is sorted, since the pairs come in the proxies' order.
static void try_every_pair(ep_broad_phase *broad)
{
    EP_EACH (a, &broad->proxies) {
        ep_bounds own = a->bounds;
        for (ep_proxy *b = a + 1, *end = broad->proxies.items + broad->proxies.count; b < end; b++) {
            if (ep_bounds_overlap(&own, &b->bounds) && are_a_pair(a, b)) {
                EP_PUSH(&broad->pairs, pair_of(a, b));
            }
        }
    }
}

static void sort_along_x(ep_broad_phase *broad)
{
    broad->ranking.count = broad->sorted.count = 0;
    for (size_t i = 0; i < broad->proxies.count; i++) {
        EP_PUSH(&broad->ranking, (ep_keyed_id){.key = broad->proxies.items[i].bounds.low.x, .id = i});
    }
    ep_keyed_sort(&broad->ranking);
    EP_EACH (ranked, &broad->ranking) {
        EP_PUSH(&broad->sorted, broad->proxies.items[ranked->id]);
    }
}

static void sweep(ep_broad_phase *broad)
{
    sort_along_x(broad);
    broad->ranking.count = 0;
    ep_proxy *end = broad->sorted.items + broad->sorted.count;
    for (ep_proxy *a = broad->sorted.items; a < end; a++) {
        for (ep_proxy *b = a + 1; b < end && b->bounds.low.x <= a->bounds.high.x; b++) {
            if (ep_bounds_overlap(&a->bounds, &b->bounds) && are_a_pair(a, b)) {
                EP_PUSH(&broad->ranking, (ep_keyed_id){.key = (double)pair_of(a, b).first, .id = pair_of(a, b).second});
            }
        }
    }
    ep_keyed_sort(&broad->ranking);
    EP_EACH (ranked, &broad->ranking) {
        EP_PUSH(&broad->pairs, (ep_pair){.first = (size_t)ranked->key, .second = (size_t)ranked->id});
    }
}

void ep_find_pairs(ep_broad_phase *broad)
{
    broad->pairs.count = 0;
    if (broad->proxies.count > FEW) {
        sweep(broad);
    } else {
        try_every_pair(broad);
    }
}

void ep_broad_phase_free(ep_broad_phase *broad)
{
    free(broad->proxies.items);
    free(broad->pairs.items);
    free(broad->sorted.items);
    ep_keyed_list_free(&broad->ranking);
}
