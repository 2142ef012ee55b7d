// Writing and reading little-endian bytes, the same on every machine.
#pragma once

#include "epicycle/types.h"
#include "sim/base/memory.h"

typedef EP_ARRAY(uint8_t) ep_bytes;

void ep_put_bytes(ep_bytes *out, const void *bytes, size_t size);
/// The low `size` bytes of `value`.
void ep_put_uint(ep_bytes *out, uint64_t value, size_t size);
/// Seven bits a byte, lowest first, with the top bit set on all but the last.
static inline void ep_put_varint(ep_bytes *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        EP_PUSH(out, (uint8_t)(value | 0x80));
    }
    EP_PUSH(out, (uint8_t)value);
}
/// A varint of 2n, or of -2n - 1 for a negative n.
void ep_put_zigzag(ep_bytes *out, int64_t value);
void ep_put_double(ep_bytes *out, double value);
void ep_put_vec3(ep_bytes *out, ep_vec3 value);
void ep_put_pose(ep_bytes *out, const ep_pose *pose);
/// A varint of the length plus one, then the bytes. NULL is a lone 0.
void ep_put_text(ep_bytes *out, const char *text);

static inline void ep_bytes_drop(ep_bytes *bytes, size_t size)
{
    EP_DROP_FIRST(bytes, size);
}

/// A read past the end, or of a malformed value, sets `failed` and yields zeros. Check it once, at the end.
typedef struct ep_reader {
    const uint8_t *next;
    size_t left;
    bool failed;
} ep_reader;

/// The next `size` bytes in place, or NULL.
const uint8_t *ep_get_bytes(ep_reader *in, size_t size);
uint64_t ep_get_uint(ep_reader *in, size_t size);
uint64_t ep_get_varint(ep_reader *in);
int64_t ep_get_zigzag(ep_reader *in);
/// A varint that must be below `limit`.
uint64_t ep_get_below(ep_reader *in, uint64_t limit);
/// A double that must be finite.
double ep_get_double(ep_reader *in);
ep_vec3 ep_get_vec3(ep_reader *in);
ep_pose ep_get_pose(ep_reader *in);
/// UTF-8 text for the caller to free, or NULL.
char *ep_get_text(ep_reader *in);

static inline bool ep_reader_finished(const ep_reader *in)
{
    return !in->failed && in->left == 0;
}
