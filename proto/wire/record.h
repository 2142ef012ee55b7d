// One entity's state on the wire: how it is rounded, how it is carried forward in time, and its bytes.
//
// The server carries each record forward just as its client does, and sends another only when that has become wrong.
#pragma once

#include "sim/base/bytes.h"

/// A client keeps an entity's last records in this many slots, for later ones to be deltas against.
#define EP_SLOTS 8

typedef struct ep_record {
    int64_t tick;
    uint64_t frame; ///< The index that the frame was defined with.
    ep_motion motion;
    bool is_exact;
    ep_pose pose;
} ep_record;

/// Rounds a record to the wire's steps, unless it is exact or too large for them, which makes it exact.
ep_record ep_record_rounded(ep_record record);

/// The pose `seconds` later. `gm` is that of the record's frame, or 0.
ep_pose ep_record_pose(const ep_record *record, double gm, double seconds);

/// Whether `record` can be written as a delta against `baseline`.
bool ep_record_follows(const ep_record *record, const ep_record *baseline);

/// `baseline` is NULL, or in `baseline_slot`. The record's tick is left to the packet.
void ep_record_write(ep_bytes *out, const ep_record *record, unsigned slot, const ep_record *baseline,
                     unsigned baseline_slot, int tick_hz);

/// Reads a record into its slot, and returns that.
const ep_record *ep_record_read(ep_reader *in, ep_record slots[EP_SLOTS], int64_t tick, int tick_hz);
