// For ThreadSanitizer, under which Criterion cannot map its memory.
#include "tests/threads/encoders.h"

int main(void)
{
    encoders_tally tally = run_encoders();
    return tally.records == 0 || tally.wrong > 0;
}
