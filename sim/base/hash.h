// Hashes and seeded random numbers, the same on every machine.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// XXH3, 64 bits.
uint64_t ep_hash_bytes(const void *bytes, size_t size);
uint64_t ep_hash_text(const char *text);

/// Folds `value` into `seed`, with the constants of SplitMix64.
static inline uint64_t ep_hash_mix(uint64_t seed, uint64_t value)
{
    uint64_t bits = seed + (value + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/// Spreads a hash evenly over [0, 1).
static inline double ep_hash_fraction(uint64_t hash)
{
    return (double)(hash >> 11) * 0x1p-53;
}

/// Draw at most once in a statement: C does not fix the order of the calls within one.
typedef struct ep_random {
    uint64_t seed, drawn;
} ep_random;

static inline uint64_t ep_random_bits(ep_random *random)
{
    return ep_hash_mix(random->seed, random->drawn++);
}

static inline double ep_random_between(ep_random *random, double low, double high)
{
    return low + (high - low) * ep_hash_fraction(ep_random_bits(random));
}

/// For the low bits of a table's index. Ids that are evenly spaced still spread out.
static inline size_t ep_spread_id(uint64_t id)
{
    return (size_t)(id * 0x9e3779b97f4a7c15U >> 36);
}

/// In a table with linear probing whose last index is `last`: whether what has this hash passed over `hole` on its
/// way to `place`, and so has to move back into that when it is emptied.
static inline bool ep_has_passed_over(size_t hole, size_t hash, size_t place, size_t last)
{
    return ((place - hash) & last) >= ((place - hole) & last);
}
