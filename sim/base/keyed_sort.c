#include "sim/base/keyed_sort.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    FEW = 24,       ///< So many are sorted fastest by insertion.
    MOST_DEALS = 12 ///< Keys that are still bunched after this are left to qsort.
};

static bool comes_before(ep_keyed_id a, ep_keyed_id b)
{
    return a.key < b.key || (a.key == b.key && a.id < b.id);
}

static int compare(const void *left, const void *right)
{
    const ep_keyed_id *a = left;
    const ep_keyed_id *b = right;
    return comes_before(*b, *a) - comes_before(*a, *b);
}

/// Spreads keys evenly over as many buckets as there are items.
typedef struct spread {
    double lowest, scale;
} spread;

static spread spread_of(const ep_keyed_id *items, size_t count)
{
    double lowest = items[0].key;
    double highest = lowest;
    for (size_t i = 1; i < count; i++) {
        lowest = items[i].key < lowest ? items[i].key : lowest;
        highest = items[i].key > highest ? items[i].key : highest;
    }
    return (spread){.lowest = lowest, .scale = (double)(count - 1) / (highest - lowest)};
}

static size_t bucket_of(spread keys, ep_keyed_id item)
{
    return (size_t)(int64_t)((item.key - keys.lowest) * keys.scale);
}

/// Puts the items in order of bucket, and returns how many the fullest has.
static uint32_t deal(ep_keyed_list *ranking, ep_keyed_id *items, size_t count, spread keys)
{
    uint32_t *starts = memset(ranking->buckets.items, 0, (count + 1) * sizeof *starts);
    const ep_keyed_id *spare = memcpy(ranking->spare.items, items, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        starts[bucket_of(keys, spare[i]) + 1]++;
    }
    uint32_t fullest = 0;
    for (size_t i = 1; i <= count; i++) {
        fullest = starts[i] > fullest ? starts[i] : fullest;
        starts[i] += starts[i - 1];
    }
    for (size_t i = 0; i < count; i++) {
        items[starts[bucket_of(keys, spare[i])]++] = spare[i];
    }
    return fullest;
}

/// Leaves each item within FEW places of its own.
static void sort_roughly(ep_keyed_list *ranking, ep_keyed_id *items, size_t count, int deals)
{
    if (count <= FEW) {
        return;
    }
    spread keys = spread_of(items, count);
    if (deals == MOST_DEALS || !(keys.scale > 0 && isfinite(keys.scale))) {
        qsort(items, count, sizeof *items, compare);
        return;
    }
    bool is_bunched = deal(ranking, items, count, keys) > FEW;
    for (size_t first = 0, end = 0; is_bunched && first < count; first = end) {
        while (end < count && bucket_of(keys, items[end]) == bucket_of(keys, items[first])) {
            end++;
        }
        sort_roughly(ranking, items + first, end - first, deals + 1);
    }
}

static void sort_by_insertion(ep_keyed_list *ranking, size_t first, size_t end)
{
    ep_keyed_id *items = ranking->items;
    for (size_t i = first + 1; i < end && i < ranking->count; i++) {
        ep_keyed_id item = items[i];
        size_t place = i;
        for (; place > first && comes_before(item, items[place - 1]); place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

void ep_keyed_sort_roughly(ep_keyed_list *ranking, size_t sorted, const size_t *cuts, size_t cut_count)
{
    if (ranking->count > FEW) {
        EP_RESERVE(&ranking->spare, ranking->count);
        EP_RESERVE(&ranking->buckets, ranking->count + 1);
        sort_roughly(ranking, ranking->items, ranking->count, 0);
    }
    sort_by_insertion(ranking, 0, sorted + FEW);
    for (size_t i = 0; i < cut_count; i++) {
        sort_by_insertion(ranking, cuts[i] > FEW ? cuts[i] - FEW : 0, cuts[i] + FEW);
    }
}

void ep_keyed_sort(ep_keyed_list *ranking)
{
    ep_keyed_sort_roughly(ranking, ranking->count, NULL, 0);
}

void ep_keyed_list_free(ep_keyed_list *ranking)
{
    free(ranking->items);
    free(ranking->spare.items);
    free(ranking->buckets.items);
}
