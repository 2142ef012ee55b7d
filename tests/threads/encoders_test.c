#include "tests/support/expect.h"
#include "tests/threads/encoders.h"

Test(courier, two_threads_encode_from_the_same_read_only_bulletins_while_serials_wrap)
{
    encoders_tally tally = run_encoders();
    EXPECT_EQUAL(tally.wrong, 0);
    EXPECT_BETWEEN((double)tally.deltas_taken / (double)tally.records, 0.8, 0.99);
    EXPECT(tally.grown_ring >= 128 && tally.short_ring == 4);
}
