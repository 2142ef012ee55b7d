// A pose in the whole steps of the wire.
#pragma once

#include "epicycle/types.h"

/// Of a velocity, an orientation and an angular velocity.
#define EP_RATES 10

/// Steps to a unit.
#define EP_POSITION_STEPS 1024.0
#define EP_SPEED_STEPS 256.0
#define EP_QUATERNION_STEPS 4096.0
#define EP_SPIN_STEPS 512.0

typedef struct ep_quantized_pose {
    int64_t tick;
    int32_t rates[EP_RATES];
    int64_t position[3];
} ep_quantized_pose;

/// False for a pose that is too far out or too fast for steps, and so has to go exactly.
bool ep_can_quantize(const ep_pose *pose);
ep_quantized_pose ep_quantize(int64_t tick, const ep_pose *pose);

static inline ep_vec3 ep_dequantize_position(const ep_quantized_pose *steps)
{
    return (ep_vec3){(double)steps->position[0] / EP_POSITION_STEPS, (double)steps->position[1] / EP_POSITION_STEPS,
                     (double)steps->position[2] / EP_POSITION_STEPS};
}

static inline ep_vec3 ep_dequantize_velocity(const ep_quantized_pose *steps)
{
    return (ep_vec3){steps->rates[0] / EP_SPEED_STEPS, steps->rates[1] / EP_SPEED_STEPS,
                     steps->rates[2] / EP_SPEED_STEPS};
}

ep_pose ep_dequantize(const ep_quantized_pose *steps);

/// Whether `steps` can be written as a delta against a baseline that has the same frame and motion.
static inline bool ep_can_follow(const ep_quantized_pose *steps, const ep_quantized_pose *baseline)
{
    return steps->tick >= baseline->tick && steps->tick - baseline->tick <= UINT16_MAX;
}
