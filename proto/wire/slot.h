// A record on the wire: how it is rounded to whole steps, predicted from an earlier one, and written.
#pragma once

#include "proto/wire/record.h"
#include "sim/base/bytes.h"

/// A client keeps an entity's last records in this many slots, for later ones to be deltas against.
#define EP_SLOTS 8

/// Of a velocity, an orientation and an angular velocity.
#define EP_RATES 10

/// The most bytes that `ep_slot_write` appends.
#define EP_LONGEST_SLOT 132

/// Steps to a unit.
#define EP_POSITION_STEPS 1024.0
#define EP_SPEED_STEPS 256.0
#define EP_QUATERNION_STEPS 4096.0
#define EP_SPIN_STEPS 512.0

typedef struct ep_slot {
    int64_t tick;
    uint32_t frame;
    uint16_t span; ///< Ticks since its baseline, or 0 if it has no trend.
    uint8_t motion;
    bool is_exact;
    union {
        ep_pose exact;
        struct {
            int64_t position[3];
            int32_t rates[EP_RATES];
            int32_t trend[EP_RATES]; ///< How those changed since its baseline.
        };
    };
} ep_slot;

/// Rounds a record to the wire's steps, unless it is to be exact or is too large for them.
ep_slot ep_slot_of(const ep_record *record, bool is_exact);

static inline ep_vec3 ep_slot_position(const ep_slot *slot)
{
    return (ep_vec3){(double)slot->position[0] / EP_POSITION_STEPS, (double)slot->position[1] / EP_POSITION_STEPS,
                     (double)slot->position[2] / EP_POSITION_STEPS};
}

static inline ep_vec3 ep_slot_velocity(const ep_slot *slot)
{
    return (ep_vec3){slot->rates[0] / EP_SPEED_STEPS, slot->rates[1] / EP_SPEED_STEPS, slot->rates[2] / EP_SPEED_STEPS};
}

/// What the client makes of it.
ep_record ep_slot_record(const ep_slot *slot);

/// Whether `slot` can be written as a delta against `baseline`.
bool ep_slot_follows(const ep_slot *slot, const ep_slot *baseline);

/// Writes it for the slot `number`, and gives it the trend that the client will. `baseline` is NULL, or in
/// `baseline_number`. The tick is left to the packet.
void ep_slot_write(ep_bytes *out, ep_slot *slot, unsigned number, const ep_slot *baseline, unsigned baseline_number,
                   int tick_hz);

/// Reads a record into its slot, and returns that.
const ep_slot *ep_slot_read(ep_reader *in, ep_slot slots[EP_SLOTS], int64_t tick, int tick_hz);
