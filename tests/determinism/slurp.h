// Reading a stream to its end.
#pragma once

#include <stdio.h>

#include "sim/base/bytes.h"

static inline ep_bytes slurp(FILE *in)
{
    ep_bytes bytes = {0};
    uint8_t block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, in)) > 0;) {
        ep_put_bytes(&bytes, block, size);
    }
    return bytes;
}
