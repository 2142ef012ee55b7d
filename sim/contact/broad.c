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

void ep_find_pairs(ep_proxies *proxies, ep_pairs *pairs)
{
    EP_SORT(proxies, compare_proxies);
    EP_EACH (a, proxies) {
        for (const ep_proxy *b = a + 1; b < proxies->items + proxies->count && b->bounds.low.x <= a->bounds.high.x;
             b++) {
            if (!(a->is_passive && b->is_passive) && overlap_across(&a->bounds, &b->bounds)) {
                EP_PUSH(pairs, a->index < b->index ? (ep_pair){a->index, b->index} : (ep_pair){b->index, a->index});
            }
        }
    }
    EP_SORT(pairs, compare_pairs);
}
