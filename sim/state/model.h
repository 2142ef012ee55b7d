// A class, with its geometry worked out once. Every class that an entity points to is the first member of one.
#pragma once

#include "sim/base/list.h"
#include "sim/contact/shape.h"
#include "sim/state/class.h"

typedef struct ep_collider {
    ep_placed_shape placed;
    uint64_t door; ///< The bit of the door that it is, or 0.
    bool when_open;
} ep_collider;

typedef struct ep_model {
    ep_class_def def;
    ep_placed_shape outline; ///< A prop's or a character's shape, or the box around a hull and its gear.
    ep_vec3 inverse_inertia; ///< One over each moment of inertia of a kilogram of that shape.
    const ep_placed_shape *volume;
    size_t volume_count;
    const ep_collider *colliders; ///< Just the outline, for a hull that has none of its own.
    size_t collider_count;
    double extent;     ///< None of the above is farther than this from the centre.
    ep_list instances; ///< Its entities, which the state lists.
} ep_model;

/// The model of a completed class, in `arena`, or NULL if its parts make no sense.
const ep_model *ep_model_make(const ep_class_def *def, ep_arena *arena, ep_error *error);

static inline const ep_model *ep_model_of(const ep_class_def *class)
{
    return (const ep_model *)class;
}

/// Whether a point is in the volume, or within `margin` of it.
bool ep_model_holds(const ep_model *model, ep_vec3 point, double margin);

ep_quat ep_rotation_of(ep_vec3 pitch_yaw_roll_deg);
