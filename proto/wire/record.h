// One entity's state as a client holds it, and how it is carried forward in time.
//
// The server carries each record forward just as its client does, and sends another only when that has become wrong.
#pragma once

#include "epicycle/types.h"

typedef struct ep_record {
    int64_t tick;
    uint64_t frame; ///< The index that the frame was defined with.
    ep_motion motion;
    ep_pose pose;
} ep_record;

/// The pose `seconds` later. `gm` is that of the record's frame, or 0.
ep_pose ep_record_pose(const ep_record *record, double gm, double seconds);
