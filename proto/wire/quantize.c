#include "proto/wire/quantize.h"

#include "sim/math/vector.h"

/// Beyond so many metres a double is coarser than a step. Beyond so many metres a second, steps outgrow 32 bits.
static const double FARTHEST = 4e12;
static const double FASTEST = 1e6;

bool ep_can_quantize(const ep_pose *pose)
{
    return ep_largest(pose->position) <= FARTHEST && ep_largest(pose->velocity) <= FASTEST &&
           ep_largest(pose->angular_velocity) <= FASTEST / 2;
}

static int64_t rounded(double steps)
{
    return (int64_t)(steps + copysign(0.5, steps));
}

ep_quantized_pose ep_quantize(int64_t tick, const ep_pose *pose)
{
    const ep_vec3 p = ep_scale(pose->position, EP_POSITION_STEPS);
    const ep_vec3 v = ep_scale(pose->velocity, EP_SPEED_STEPS);
    const ep_vec3 q =
        ep_scale((ep_vec3){pose->orientation.x, pose->orientation.y, pose->orientation.z}, EP_QUATERNION_STEPS);
    const ep_vec3 w = ep_scale(pose->angular_velocity, EP_SPIN_STEPS);
    const double rates[EP_RATES] = {v.x, v.y, v.z, pose->orientation.w * EP_QUATERNION_STEPS, q.x, q.y, q.z,
                                    w.x, w.y, w.z};
    ep_quantized_pose steps = {.tick = tick, .position = {rounded(p.x), rounded(p.y), rounded(p.z)}};
    for (int i = 0; i < EP_RATES; i++) {
        steps.rates[i] = (int32_t)rounded(rates[i]);
    }
    return steps;
}

ep_pose ep_dequantize(const ep_quantized_pose *steps)
{
    const int32_t *n = steps->rates;
    return (ep_pose){.position = ep_dequantize_position(steps),
                     .velocity = ep_dequantize_velocity(steps),
                     .orientation = {n[3] / EP_QUATERNION_STEPS, n[4] / EP_QUATERNION_STEPS, n[5] / EP_QUATERNION_STEPS,
                                     n[6] / EP_QUATERNION_STEPS},
                     .angular_velocity = {n[7] / EP_SPIN_STEPS, n[8] / EP_SPIN_STEPS, n[9] / EP_SPIN_STEPS}};
}
