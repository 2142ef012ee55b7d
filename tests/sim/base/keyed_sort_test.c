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

Test(keyed_sort, a_rough_sort_has_the_first_in_order_and_the_right_ones_before_each_cut)
{
    ep_random random = {2};
    ep_keyed_list rough = {0};
    ep_keyed_list exact = {0};
    for (int turn = 0; turn < 120; turn++) {
        size_t count = (size_t)scaled_between(&random, 1, 3000);
        for (rough.count = exact.count = 0; rough.count < count;) {
            EP_PUSH(&rough, (ep_keyed_id){any_key(&random, (size_t)turn), ep_random_bits(&random)});
            EP_PUSH(&exact, rough.items[rough.count - 1]);
        }
        size_t sorted = (size_t)between(&random, 0, 40);
        size_t cuts[] = {(size_t)between(&random, 0, (double)count), (size_t)between(&random, 0, 1.2 * (double)count)};
        ep_keyed_sort_roughly(&rough, sorted, cuts, EP_COUNT(cuts));
        ep_keyed_sort(&exact);
        uint64_t difference = 0;
        for (size_t i = 0; i < count; i++) {
            REQUIRE(difference == 0 || (i > sorted && i != cuts[0] && i != cuts[1]), "round %d is wrong at %zu", turn,
                    i);
            difference += rough.items[i].id - exact.items[i].id;
        }
    }
    ep_keyed_list_free(&rough);
    ep_keyed_list_free(&exact);
}
