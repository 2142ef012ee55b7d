// Signed exponential-Golomb codes, lowest bit first: 0 takes one bit, 1 and -1 three, and up to 3 and -3 five.
#pragma once

#include "sim/base/bytes.h"

/// A writer may touch this many bytes past the last that it needs.
#define EP_GOLOMB_SLACK 8

/// Codes are below 2^56, which is more than any two positions' steps differ by.
#define EP_GOLOMB_BITS 56

typedef struct ep_golomb_writer {
    uint8_t *next;
    uint64_t pending;
    unsigned count; ///< Of the pending bits.
} ep_golomb_writer;

/// Leaves under 8 bits pending. It always stores eight bytes, which compilers do in one instruction.
static inline void ep_golomb_flush(ep_golomb_writer *out)
{
    ep_golomb_writer was = *out;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        was.next[i] = (uint8_t)(was.pending >> 8 * i);
    }
    *out = (ep_golomb_writer){
        .next = was.next + was.count / 8, .pending = was.pending >> (was.count & ~7U), .count = was.count % 8};
}

/// Up to 56 of them.
static inline void ep_put_bits(ep_golomb_writer *out, uint64_t bits, unsigned count)
{
    out->pending |= bits << out->count;
    out->count += count;
    ep_golomb_flush(out);
}

/// Lengths vary too much for a branch on them to be foreseen, so only the rare long code takes one.
static inline void ep_put_golomb(ep_golomb_writer *out, int64_t value)
{
    uint64_t code = (((uint64_t)value << 1) ^ (uint64_t)(value >> 63)) + 1;
    unsigned size = 63 - (unsigned)__builtin_clzll(code);
    uint64_t rest = (code ^ (uint64_t)1 << size) << 1 | 1;
    if (2 * size < EP_GOLOMB_BITS) {
        ep_put_bits(out, rest << size, 2 * size + 1);
    } else {
        ep_put_bits(out, 0, size);
        ep_put_bits(out, rest, size + 1);
    }
}

/// Returns where the next whole byte starts.
static inline uint8_t *ep_golomb_end(const ep_golomb_writer *out)
{
    return out->next + (out->count > 0);
}

/// It takes a byte only when it needs one, so `in` ends at the next whole byte.
typedef struct ep_golomb_reader {
    ep_reader *in;
    uint64_t pending;
    unsigned count;
} ep_golomb_reader;

static inline void ep_golomb_refill(ep_golomb_reader *bits)
{
    ep_reader *in = bits->in;
    in->failed |= in->left == 0;
    if (!in->failed) {
        bits->pending |= (uint64_t)*in->next++ << bits->count;
        in->left--;
    }
    bits->count += 8;
}

static inline int64_t ep_get_golomb(ep_golomb_reader *bits)
{
    while (bits->pending == 0 && bits->count < EP_GOLOMB_BITS) {
        ep_golomb_refill(bits);
    }
    unsigned size = bits->pending != 0 ? (unsigned)__builtin_ctzll(bits->pending) : EP_GOLOMB_BITS;
    if (size >= EP_GOLOMB_BITS) {
        bits->in->failed = true;
        return 0;
    }
    bits->pending >>= size + 1;
    bits->count -= size + 1;
    while (bits->count < size) {
        ep_golomb_refill(bits);
    }
    uint64_t top = (uint64_t)1 << size;
    uint64_t zigzag = (top | (bits->pending & (top - 1))) - 1;
    bits->pending >>= size;
    bits->count -= size;
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}
