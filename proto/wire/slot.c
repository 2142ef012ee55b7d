#include "proto/wire/slot.h"

#include "proto/wire/golomb.h"
#include "sim/math/vector.h"

enum {
    HAS_BASELINE = 1 << 6,
    IS_EXACT = 1 << 7,
    LONGEST_GAP = UINT16_MAX
};

/// Beyond so many metres a double is coarser than a step. Beyond so many metres a second, steps outgrow 32 bits.
static const double FARTHEST = 4e12;
static const double FASTEST = 1e6;

static int64_t steps_in(double value, double steps)
{
    return (int64_t)(value * steps + copysign(0.5, value));
}

ep_slot ep_slot_of(const ep_record *record, bool is_exact)
{
    const ep_pose *pose = &record->pose;
    ep_slot slot = {record->tick, (uint32_t)record->frame, 0, (uint8_t)record->motion};
    slot.is_exact = is_exact || ep_largest(pose->position) > FARTHEST || ep_largest(pose->velocity) > FASTEST ||
                    ep_largest(pose->angular_velocity) > FASTEST / 2;
    if (slot.is_exact) {
        slot.exact = *pose;
        return slot;
    }
    const ep_vec3 v = ep_scale(pose->velocity, EP_SPEED_STEPS);
    const ep_vec3 q =
        ep_scale((ep_vec3){pose->orientation.x, pose->orientation.y, pose->orientation.z}, EP_QUATERNION_STEPS);
    const ep_vec3 w = ep_scale(pose->angular_velocity, EP_SPIN_STEPS);
    const double rates[EP_RATES] = {v.x, v.y, v.z, pose->orientation.w * EP_QUATERNION_STEPS, q.x, q.y, q.z,
                                    w.x, w.y, w.z};
    for (int i = 0; i < EP_RATES; i++) {
        slot.rates[i] = (int32_t)steps_in(rates[i], 1);
    }
    slot.position[0] = steps_in(pose->position.x, EP_POSITION_STEPS);
    slot.position[1] = steps_in(pose->position.y, EP_POSITION_STEPS);
    slot.position[2] = steps_in(pose->position.z, EP_POSITION_STEPS);
    return slot;
}

ep_record ep_slot_record(const ep_slot *slot)
{
    ep_record record = {slot->tick, slot->frame, (ep_motion)slot->motion};
    const int32_t *n = slot->rates;
    record.pose = slot->is_exact ? slot->exact
                                 : (ep_pose){ep_slot_position(slot),
                                             ep_slot_velocity(slot),
                                             {n[3] / EP_QUATERNION_STEPS, n[4] / EP_QUATERNION_STEPS,
                                              n[5] / EP_QUATERNION_STEPS, n[6] / EP_QUATERNION_STEPS},
                                             {n[7] / EP_SPIN_STEPS, n[8] / EP_SPIN_STEPS, n[9] / EP_SPIN_STEPS}};
    return record;
}

bool ep_slot_follows(const ep_slot *slot, const ep_slot *baseline)
{
    return !slot->is_exact && !baseline->is_exact && slot->frame == baseline->frame &&
           slot->motion == baseline->motion && slot->tick >= baseline->tick &&
           slot->tick - baseline->tick <= LONGEST_GAP;
}

/// The share of the baseline's trend, in 256ths, that is expected to go on for `span` more ticks.
static int64_t share_of_trend(const ep_slot *baseline, uint32_t span)
{
    return baseline->span > 0 && span <= 2U * baseline->span ? 256 * span / baseline->span : 0;
}

static int64_t expected_rate(const ep_slot *baseline, int index, int64_t share)
{
    return baseline->rates[index] + ((baseline->trend[index] * share + 128) >> 8);
}

/// By the mean of the two velocities, whose steps are four times as long as a position's. It wraps on nonsense.
static uint64_t expected_position(const ep_slot *slot, const ep_slot *baseline, int axis, int tick_hz)
{
    int64_t travel = ((int64_t)baseline->rates[axis] + slot->rates[axis]) * 2 * slot->span / tick_hz;
    return (uint64_t)baseline->position[axis] + (uint64_t)travel;
}

/// What a record with no baseline counts from.
static const ep_slot ORIGIN = {0};

static void write_steps(ep_bytes *out, ep_slot *slot, const ep_slot *baseline, int tick_hz)
{
    EP_RESERVE(out, out->count + EP_LONGEST_SLOT + EP_GOLOMB_SLACK);
    ep_golomb_writer bits = {out->items + out->count};
    int64_t share = share_of_trend(baseline, slot->span);
    for (int i = 0; i < EP_RATES; i++) {
        ep_put_golomb(&bits, slot->rates[i] - expected_rate(baseline, i, share));
        slot->trend[i] = slot->rates[i] - baseline->rates[i];
    }
    for (int axis = 0; axis < 3; axis++) {
        ep_put_golomb(&bits,
                      (int64_t)((uint64_t)slot->position[axis] - expected_position(slot, baseline, axis, tick_hz)));
    }
    out->count = (size_t)(ep_golomb_end(&bits) - out->items);
}

void ep_slot_write(ep_bytes *out, ep_slot *slot, unsigned number, const ep_slot *baseline, unsigned baseline_number,
                   int tick_hz)
{
    EP_PUSH(out, (uint8_t)(number | (baseline != NULL ? HAS_BASELINE | baseline_number << 3 : 0) |
                           (slot->is_exact ? IS_EXACT : 0)));
    slot->span = baseline != NULL ? (uint16_t)(slot->tick - baseline->tick) : 0;
    if (baseline == NULL) {
        ep_put_varint(out, slot->frame);
        ep_put_varint(out, slot->motion);
    }
    if (slot->is_exact) {
        ep_put_pose(out, &slot->exact);
    } else {
        write_steps(out, slot, baseline != NULL ? baseline : &ORIGIN, tick_hz);
    }
}

static void read_steps(ep_reader *in, ep_slot *slot, const ep_slot *baseline, int tick_hz)
{
    ep_golomb_reader bits = {in};
    int64_t share = share_of_trend(baseline, slot->span);
    for (int i = 0; i < EP_RATES; i++) {
        slot->rates[i] = (int32_t)(expected_rate(baseline, i, share) + ep_get_golomb(&bits));
        slot->trend[i] = (int32_t)((int64_t)slot->rates[i] - baseline->rates[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        slot->position[axis] =
            (int64_t)(expected_position(slot, baseline, axis, tick_hz) + (uint64_t)ep_get_golomb(&bits));
    }
}

const ep_slot *ep_slot_read(ep_reader *in, ep_slot slots[EP_SLOTS], int64_t tick, int tick_hz)
{
    uint64_t head = ep_get_uint(in, 1);
    const ep_slot *baseline = head & HAS_BASELINE ? &slots[(head >> 3) % EP_SLOTS] : &ORIGIN;
    ep_slot slot = {tick, baseline->frame, 0, baseline->motion, (head & IS_EXACT) != 0};
    if (baseline == &ORIGIN) {
        slot.frame = (uint32_t)ep_get_below(in, UINT32_MAX);
        slot.motion = (uint8_t)ep_get_below(in, UINT8_MAX);
    } else {
        slot.span = (uint16_t)(tick - baseline->tick);
    }
    if (slot.is_exact) {
        slot.exact = ep_get_pose(in);
    } else {
        read_steps(in, &slot, baseline, tick_hz);
    }
    slots[head % EP_SLOTS] = slot;
    return &slots[head % EP_SLOTS];
}
