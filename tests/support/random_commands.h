// Seeded commands of every kind, most of them unwise, among ships and people that are close enough to meet.
#pragma once

#include "sim/base/hash.h"
#include "tests/support/test_world.h"

const char *one_of(ep_random *random, const char *const *choices, size_t count);
#define ONE_OF(random, ...)                                                                                            \
    one_of(random, (const char *[]){__VA_ARGS__}, sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))

/// A carrier on or over the Moon, two shuttles, two crates, and Ada, Bo and Cy, each of whom owns only themselves.
void gather_crew(test_world *place, uint64_t seed);
/// A method and its params, as they follow `"method":` in an object.
const char *unwise_command(ep_random *random);
/// The same for world data, timers and custom events, and it never fails. Only what is for admins says "secret".
const char *bookkeeping_command(ep_random *random);
