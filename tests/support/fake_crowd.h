// A crowd of walkers on the Moon, and fake clients that watch from some of them.
#pragma once

#include "tests/support/fake_client.h"
#include "tests/support/random.h"

enum {
    PLAYERS = 48,
    ADMIN = PLAYERS,
    WALKERS = 150 ///< Their ids start at 1, and the players own the first.
};

typedef struct crowd {
    fake_host *test;
    fake_client *clients[PLAYERS]; ///< One that is NULL is passed over.
    ep_random random;
    long turns;
    void (*after_step)(struct crowd *all); ///< Called more often than the world ticks, unless it is NULL.
    void *context;
} crowd;

/// They stand 6 m apart, and the players are spread among them. `watch` has more of each watch's params.
crowd *gather(size_t workers, const char *watch);
/// The members of a placement, so many metres from the crowd's corner.
const char *place_at(double north, double east);
/// A command of the admin's, which must work.
void give_order(const crowd *all, const char *method, const char *members);
void let_pass(crowd *all, double seconds);
/// Everyone walks, and turns about once a second.
void mill_about(crowd *all, double seconds);

/// In ticks, since the client's last record of the entity. It is infinite if there is none.
double record_age(const fake_client *client, ep_id id);
