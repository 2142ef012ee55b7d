// A record on the wire: how it is predicted from earlier ones, written, and read into one of a client's slots.
#pragma once

#include "proto/wire/quantize.h"
#include "proto/wire/record.h"
#include "sim/base/bytes.h"

/// A client keeps an entity's last records in this many slots, for later ones to be deltas against.
#define EP_SLOTS 8

/// Bits of a record's first byte.
#define EP_HAS_BASELINE (1 << 6)
#define EP_IS_EXACT (1 << 7)

/// The most bytes that `ep_slot_write` appends, and the room that it needs for them.
#define EP_LONGEST_SLOT 132
#define EP_SLOT_ROOM 140

/// The first byte of a record that goes into the slot `number`, as a delta against that in `baseline_number`. The rest
/// of it does not depend on either.
static inline uint8_t ep_delta_head(unsigned number, unsigned baseline_number)
{
    return (uint8_t)(number | baseline_number << 3 | EP_HAS_BASELINE);
}

typedef struct ep_outgoing {
    unsigned number, baseline_number; ///< Of slots.
    uint32_t frame;
    ep_motion motion;
    const ep_pose *exact; ///< If it is NULL, the steps are written.
    const ep_quantized_pose *steps;
    const ep_quantized_pose *baseline; ///< May be NULL.
    const ep_quantized_pose *earlier;  ///< The baseline's own baseline, if it had one.
} ep_outgoing;

/// The tick is left to the packet.
void ep_slot_write(ep_bytes *out, const ep_outgoing *record, int tick_hz);

typedef struct ep_slot {
    uint32_t frame;
    uint16_t span; ///< Ticks since its baseline, or 0 if it has no trend.
    uint8_t motion;
    bool is_exact;
    union {
        struct {
            int64_t tick;
            ep_pose pose;
        } exact;
        struct {
            ep_quantized_pose steps;
            int32_t trend[EP_RATES]; ///< How the rates changed since its baseline.
        };
    };
} ep_slot;
_Static_assert(offsetof(ep_slot, exact.tick) == offsetof(ep_slot, steps.tick), "either names the tick of both forms");

/// Reads a record into its slot, and returns that.
const ep_slot *ep_slot_read(ep_reader *in, ep_slot slots[EP_SLOTS], int64_t tick, int tick_hz);

ep_record ep_slot_record(const ep_slot *slot);
