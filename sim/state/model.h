// A class, with its geometry worked out once. Every class that an entity points to is the first member of one.
#pragma once

#include "sim/base/list.h"
#include "sim/contact/geometry.h"
#include "sim/state/class.h"
#include "sim/state/colliders.h"
#include "sim/state/weapon_model.h"

typedef struct ep_part_model {
    ep_geometry geometry;
    const ep_pose *stops;
} ep_part_model;

typedef struct ep_model {
    ep_class_def def;
    ep_placed_shape outline; ///< A prop's or a character's shape, or the box around a hull and its gear.
    ep_vec3 inverse_inertia; ///< One over each moment of inertia of a kilogram of that shape.
    const ep_placed_shape *volume;
    size_t volume_count;
    ep_geometry geometry; ///< Its colliders and doors, or else just its outline.
    const ep_part_model *parts;
    ep_tree part_tree; ///< Of all that each part can sweep through.
    const ep_placed_shape *zones;
    const ep_weapon_model *weapons;
    double zone_extent; ///< No zone reaches farther than this from the centre.
    double extent;      ///< Nothing solid, and none of the volume, is farther than this from the centre.
    ep_list instances;  ///< Its entities, which the state lists.
} ep_model;

/// The model of a completed class, in `arena`, or NULL if its parts make no sense.
const ep_model *ep_model_make(const ep_class_def *def, ep_arena *arena, ep_error *error);

static inline const ep_model *ep_model_of(const ep_class_def *class)
{
    return (const ep_model *)class;
}

/// Whether a point is in the volume, or within `margin` of it.
bool ep_model_holds(const ep_model *model, ep_vec3 point, double margin);
