// Couriers by themselves, with no world and no core: two threads encode from the same read-only histories.
#pragma once

#include <stddef.h>

typedef struct encoders_tally {
    size_t records, deltas_taken;
    size_t wrong;                  ///< Records that a client decoded to something else than the truth.
    size_t grown_ring, short_ring; ///< The capacity of one that follows a slow client, and of one that does not.
} encoders_tally;

encoders_tally run_encoders(void);
