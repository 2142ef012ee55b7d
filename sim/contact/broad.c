#include "sim/contact/broad.h"

static int compare_proxies(const void *left, const void *right)
{
    const ep_proxy *a = left;
    const ep_proxy *b = right;
    return a->bounds.low.x != b->bounds.low.x ? EP_ORDER(a->bounds.low.x, b->bounds.low.x)
                                              : EP_ORDER(a->index, b->index);
}

static int compare_pairs(const void *left, const void *right)
{
    const ep_pair *a = left;
    const ep_pair *b = right;
    return a->first != b->first ? EP_ORDER(a->first, b->first) : EP_ORDER(a->second, b->second);
}

static bool overlap_across(const ep_bounds *a, const ep_bounds *b)
{
    return a->low.z <= b->high.z && b->low.z <= a->high.z && a->low.y <= b->high.y && b->low.y <= a->high.y;
}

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
    return !(a->is_passive && b->is_passive) && overlap_across(&a->bounds, &b->bounds) &&
           (a->is_passive || b->is_passive ||
            ep_admit_neighbours(&a->neighbours, width_of(a), &b->neighbours, width_of(b)));
}

void ep_find_pairs(ep_proxies *proxies, ep_pairs *pairs)
{
    EP_SORT(proxies, compare_proxies);
    EP_EACH (a, proxies) {
        for (ep_proxy *b = a + 1; b < proxies->items + proxies->count && b->bounds.low.x <= a->bounds.high.x; b++) {
            if (are_a_pair(a, b)) {
                EP_PUSH(pairs, a->index < b->index ? (ep_pair){a->index, b->index} : (ep_pair){b->index, a->index});
            }
        }
    }
    EP_SORT(pairs, compare_pairs);
}
