#include "sim/base/hash.h"

#include <string.h>

// Inlined, so that the simulation links against nothing but the C library.
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t ep_hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t ep_hash_text(const char *text)
{
    return ep_hash_bytes(text, strlen(text));
}
