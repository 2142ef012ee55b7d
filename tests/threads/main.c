// For ThreadSanitizer, under which Criterion cannot map its memory.
#include "tests/threads/couriers.h"

int main(void)
{
    couriers_tally tally = run_couriers();
    return tally.records == 0 || tally.wrong > 0;
}
