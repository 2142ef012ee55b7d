#include "proto/wire/delta_codec.h"

#include "proto/wire/golomb.h"
#include "sim/base/assert.h"

static_assert(EP_SLOT_ROOM == EP_LONGEST_SLOT + EP_GOLOMB_SLACK, "the writer's slack");

/// What a record with no baseline counts from.
static const ep_slot ORIGIN = {0};

/// The share of a trend over `before` ticks, in 256ths, that is expected to go on for `span` more.
static int64_t share_of_trend(uint32_t before, uint32_t span)
{
    return before > 0 && span <= 2 * before ? 256 * span / before : 0;
}

static int64_t expected_rate(int32_t rate, int64_t trend, int64_t share)
{
    return rate + ((trend * share + 128) >> 8);
}

/// By the mean of the two velocities, whose steps are four times as long as a position's. It wraps on nonsense.
static uint64_t expected_position(const ep_quantized_pose *steps, const ep_quantized_pose *baseline, int axis,
                                  uint16_t span, int tick_hz)
{
    int64_t travel = ((int64_t)baseline->rates[axis] + steps->rates[axis]) * 2 * span / tick_hz;
    return (uint64_t)baseline->position[axis] + (uint64_t)travel;
}

static uint8_t *write_quantized(ep_golomb_writer bits, const ep_outgoing *record, int tick_hz)
{
    const ep_quantized_pose *steps = record->steps;
    const ep_quantized_pose *baseline = record->baseline != NULL ? record->baseline : &ORIGIN.steps;
    const ep_quantized_pose *earlier = record->baseline != NULL && record->earlier != NULL ? record->earlier : baseline;
    uint16_t span = record->baseline != NULL ? (uint16_t)(steps->tick - baseline->tick) : 0;
    int64_t share = share_of_trend((uint16_t)(baseline->tick - earlier->tick), span);
#pragma GCC unroll 10
    for (int i = 0; i < EP_RATES; i++) {
        int64_t trend = (int64_t)baseline->rates[i] - earlier->rates[i];
        ep_put_golomb(&bits, steps->rates[i] - expected_rate(baseline->rates[i], trend, share));
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ep_put_golomb(&bits, (int64_t)((uint64_t)steps->position[axis] -
                                       expected_position(steps, baseline, axis, span, tick_hz)));
    }
    return ep_golomb_end(&bits);
}

void ep_slot_write(ep_bytes *out, const ep_outgoing *record, int tick_hz)
{
    EP_RESERVE(out, out->count + EP_SLOT_ROOM);
    out->items[out->count++] = record->baseline != NULL
                                   ? ep_delta_head(record->number, record->baseline_number)
                                   : (uint8_t)(record->number | (record->exact != NULL ? EP_IS_EXACT : 0));
    if (record->baseline == NULL) {
        ep_put_varint(out, record->frame);
        ep_put_varint(out, record->motion);
    }
    if (record->exact != NULL) {
        ep_put_pose(out, record->exact);
    } else {
        out->count = (size_t)(write_quantized((ep_golomb_writer){.next = out->items + out->count}, record, tick_hz) -
                              out->items);
    }
}

static void read_quantized(ep_reader *in, ep_slot *slot, const ep_slot *baseline, int tick_hz)
{
    ep_golomb_reader bits = {.in = in};
    ep_quantized_pose *steps = &slot->steps;
    int64_t share = share_of_trend(baseline->span, slot->span);
    for (int i = 0; i < EP_RATES; i++) {
        steps->rates[i] =
            (int32_t)(expected_rate(baseline->steps.rates[i], baseline->trend[i], share) + ep_get_golomb(&bits));
        slot->trend[i] = (int32_t)((int64_t)steps->rates[i] - baseline->steps.rates[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        steps->position[axis] = (int64_t)(expected_position(steps, &baseline->steps, axis, slot->span, tick_hz) +
                                          (uint64_t)ep_get_golomb(&bits));
    }
}

const ep_slot *ep_slot_read(ep_reader *in, ep_slot slots[EP_SLOTS], int64_t tick, int tick_hz)
{
    uint64_t head = ep_get_uint(in, 1);
    const ep_slot *baseline = head & EP_HAS_BASELINE ? &slots[(head >> 3) % EP_SLOTS] : &ORIGIN;
    ep_slot slot = {.frame = baseline->frame,
                    .span = 0,
                    .motion = baseline->motion,
                    .is_exact = (head & EP_IS_EXACT) != 0,
                    .exact.tick = tick};
    if (baseline == &ORIGIN) {
        slot.frame = (uint32_t)ep_get_below(in, UINT32_MAX);
        slot.motion = (uint8_t)ep_get_below(in, UINT8_MAX);
    } else {
        slot.span = (uint16_t)(tick - baseline->steps.tick);
    }
    if (slot.is_exact) {
        slot.exact.pose = ep_get_pose(in);
    } else {
        read_quantized(in, &slot, baseline, tick_hz);
    }
    slots[head % EP_SLOTS] = slot;
    return &slots[head % EP_SLOTS];
}

ep_record ep_slot_record(const ep_slot *slot)
{
    return (ep_record){.tick = slot->exact.tick,
                       .frame = slot->frame,
                       .motion = (ep_motion)slot->motion,
                       .pose = slot->is_exact ? slot->exact.pose : ep_dequantize(&slot->steps)};
}
