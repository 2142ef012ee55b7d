#include "sim/base/hash.h"
#include "sim/base/sorted_set.h"
#include "tests/support/expect.h"

enum {
    RANGE = 3000
};

static int by_value(const void *item, const void *other)
{
    return EP_ORDER(*(const int *)item, *(const int *)other);
}

static const int *first_present(const int *values, const bool *is_present, int from)
{
    while (from < RANGE && !is_present[from]) {
        from++;
    }
    return from < RANGE ? &values[from] : NULL;
}

/// It fills and drains in turn, so that leaves split and empty.
Test(sorted_set, it_finds_what_a_scan_of_flags_does)
{
    int values[RANGE];
    bool is_present[RANGE] = {0};
    ep_random random = {.seed = 1};
    ep_sorted_set set = {0};
    for (int i = 0; i < RANGE; i++) {
        values[i] = i;
    }
    for (int turn = 0; turn < 40 * RANGE; turn++) {
        int value = (int)(ep_random_bits(&random) % RANGE);
        bool fills = turn / (10 * RANGE) % 2 == 0;
        if (is_present[value] != fills) {
            is_present[value] = fills;
            fills ? ep_sorted_add(&set, &values[value], by_value) : ep_sorted_remove(&set, &values[value], by_value);
        }
        int probe = (int)(ep_random_bits(&random) % RANGE);
        if (turn % 8 == 0) {
            EXPECT(ep_sorted_first(&set) == first_present(values, is_present, 0));
            EXPECT(ep_sorted_from(&set, &probe, by_value) == first_present(values, is_present, probe));
            EXPECT(ep_sorted_after(&set, &probe, by_value) == first_present(values, is_present, probe + 1));
        }
    }
    ep_sorted_free(&set, NULL);
}
