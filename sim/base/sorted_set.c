#include "sim/base/sorted_set.h"

#include "sim/base/assert.h"

/// With a million items, a change moves at most 2 KiB of a leaf, and a split 64 KiB of the root.
enum {
    LEAF_SIZE = 256
};

/// Never empty.
typedef struct ep_sorted_leaf {
    size_t count;
    void *items[LEAF_SIZE];
} leaf;

typedef struct position {
    size_t leaf, index;
} position;

/// Of the first item that compares with `probe` as `least` or more. Past the last, it is the end of the last leaf.
static position search(const ep_sorted_set *set, const void *probe, ep_item_order *order, int least)
{
    position low = {0};
    for (size_t high = set->count - 1; low.leaf < high;) {
        size_t middle = (low.leaf + high) / 2;
        const leaf *tried = set->items[middle];
        if (order(tried->items[tried->count - 1], probe) < least) {
            low.leaf = middle + 1;
        } else {
            high = middle;
        }
    }
    const leaf *found = set->items[low.leaf];
    for (size_t high = found->count; low.index < high;) {
        size_t middle = (low.index + high) / 2;
        if (order(found->items[middle], probe) < least) {
            low.index = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void split(ep_sorted_set *set, size_t index)
{
    leaf *lower = set->items[index];
    leaf *upper = EP_NEW(leaf);
    lower->count = upper->count = LEAF_SIZE / 2;
    memcpy(upper->items, lower->items + lower->count, upper->count * sizeof(void *));
    EP_RESERVE(set, set->count + 1);
    memmove(set->items + index + 2, set->items + index + 1, (set->count++ - index - 1) * sizeof(leaf *));
    set->items[index + 1] = upper;
}

void ep_sorted_add(ep_sorted_set *set, void *item, ep_item_order *order)
{
    position at = {0};
    if (set->count == 0) {
        EP_PUSH(set, EP_NEW(leaf));
    } else {
        at = search(set, item, order, 0);
    }
    leaf *home = set->items[at.leaf];
    memmove(home->items + at.index + 1, home->items + at.index, (home->count++ - at.index) * sizeof(void *));
    home->items[at.index] = item;
    if (home->count == LEAF_SIZE) {
        split(set, at.leaf);
    }
}

void ep_sorted_remove(ep_sorted_set *set, const void *item, ep_item_order *order)
{
    assert(set->count > 0);
    position at = search(set, item, order, 0);
    leaf *home = set->items[at.leaf];
    assert(at.index < home->count && home->items[at.index] == item);
    memmove(home->items + at.index, home->items + at.index + 1, (--home->count - at.index) * sizeof(void *));
    if (home->count == 0) {
        free(home);
        memmove(set->items + at.leaf, set->items + at.leaf + 1, (--set->count - at.leaf) * sizeof(leaf *));
    }
}

void *ep_sorted_first(const ep_sorted_set *set)
{
    return set->count > 0 ? set->items[0]->items[0] : NULL;
}

static void *find(const ep_sorted_set *set, const void *probe, ep_item_order *order, int least)
{
    if (set->count == 0) {
        return NULL;
    }
    position at = search(set, probe, order, least);
    return at.index < set->items[at.leaf]->count ? set->items[at.leaf]->items[at.index] : NULL;
}

void *ep_sorted_from(const ep_sorted_set *set, const void *probe, ep_item_order *order)
{
    return find(set, probe, order, 0);
}

void *ep_sorted_after(const ep_sorted_set *set, const void *probe, ep_item_order *order)
{
    return find(set, probe, order, 1);
}

void ep_sorted_free(ep_sorted_set *set, void (*release)(void *item))
{
    EP_EACH (each, set) {
        for (size_t i = 0; release != NULL && i < (*each)->count; i++) {
            release((*each)->items[i]);
        }
        free(*each);
    }
    free(set->items);
    *set = (ep_sorted_set){0};
}
