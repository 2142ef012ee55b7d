// Clients that take all that they can get, and the check that each gets no more than its share.
#pragma once

#include "sim/base/hash.h"
#include "tests/support/fake_host.h"

typedef enum habit {
    SEARCHES_STARS,
    LISTS_EVERYTHING,
    MAPS_TERRAIN,
    WATCHES_EVERYTHING,
    RECONNECTS,
    TALKS_NONSENSE,
    COMMANDS_UNDER_WARP,
    POLLS,
    QUEUES_BURNS,
    SENDS_MESSAGES,
    NEVER_READS,  ///< As many guests from one address.
    STAYS_SILENT, ///< On as many sockets as there is room for.
    HABIT_COUNT
} habit;

enum {
    UNRULY_GUESTS = 40,
    UNRULY_SOCKETS = EP_SPARE_CONNECTIONS + 120
};

/// One account, or one address.
typedef struct unruly {
    fake_host *test;
    habit habit;
    ep_random random;
    size_t first, count; ///< Its connections.
    bool is_open[UNRULY_SOCKETS];
    size_t next;
    double started_at;
} unruly;

/// Its connections start at `first`. It must not be made while the disk is failing, since it says hello.
unruly *start_unruly(fake_host *test, habit its_habit, size_t first, uint64_t seed);

/// Sends some more, and fails the test if it has had more work or memory than its share.
void misbehave(unruly *client);

void stop_unruly(unruly *client);

/// Seconds of the server's work that it is known to have had, from what it was sent.
double work_seen_by(const unruly *client);
