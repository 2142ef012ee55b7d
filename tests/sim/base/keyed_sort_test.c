#include "sim/base/keyed_sort.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

static double any_key(ep_random *random, size_t kind)
{
    double part = between(random, -1, 1);
    const double keys[] = {
        part, round(3 * part), copysign(exp(700 * part), sin(1e6 * part)), part > 0.99 ? INFINITY : part, 1e-320 * part,
        7};
    return keys[kind % EP_COUNT(keys)];
}

Test(keyed_sort, keys_of_any_spread_come_out_in_order_with_ties_by_id)
{
    ep_random random = {1};
    ep_keyed_list ranking = {0};
    for (int turn = 0; turn < 120; turn++) {
        size_t count = (size_t)scaled_between(&random, 1, 5000);
        uint64_t sum = 0;
        for (ranking.count = 0; ranking.count < count;) {
            uint64_t id = ep_random_bits(&random);
            EP_PUSH(&ranking, (ep_keyed_id){any_key(&random, (size_t)turn), id});
            sum += id;
        }
        ep_keyed_sort(&ranking);
        EP_EACH (item, &ranking) {
            REQUIRE(item == ranking.items || item[-1].key < item->key ||
                        (item[-1].key == item->key && item[-1].id < item->id),
                    "round %d is out of order", turn);
            sum -= item->id;
        }
        EXPECT_EQUAL(sum, 0);
    }
    ep_keyed_list_free(&ranking);
}
