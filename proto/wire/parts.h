// Cutting a snapshot into datagram payloads, and putting it together again.
#pragma once

#include "proto/wire/datagram.h"

static inline size_t ep_part_count(size_t size)
{
    return (size + EP_PART_BYTES - 1) / EP_PART_BYTES;
}

/// Replaces `payload` with one part of `whole`. A connection numbers its snapshots from 1.
void ep_write_part(const ep_bytes *whole, uint64_t number, size_t index, ep_bytes *payload);

/// The newest snapshot that has begun to arrive. Empty when zeroed.
typedef struct ep_assembly {
    uint64_t number;
    uint32_t missing; ///< A bit for each part.
    size_t count, size;
    uint8_t bytes[EP_MAX_PARTS * EP_PART_BYTES];
} ep_assembly;

/// Takes in a part, from after its kind. True if that completes the snapshot in `bytes`.
bool ep_assemble(ep_assembly *assembly, ep_reader part);
