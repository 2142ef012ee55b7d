// A class: what a kind of ship weighs, how hard it can push and turn, and what it survives.
#pragma once

#include "epicycle/definition.h"
#include "sim/base/schema.h"

extern const ep_schema ep_class_schema;

/// Fills in the defaults, in `arena` where they need room, and refuses a class that contradicts itself.
bool ep_class_complete(ep_class_def *def, ep_arena *arena, ep_error *error);

/// No part of the hull or its gear is farther than this from its centre.
double ep_class_reach(const ep_class_def *def);

/// The most angular acceleration about each of the hull's axes, taking it to be a uniform box of this mass.
ep_vec3 ep_class_agility(const ep_class_def *def, double mass);

static inline bool ep_class_can_turn(const ep_class_def *def)
{
    return def->torque.x > 0 && def->torque.y > 0 && def->torque.z > 0;
}

static inline bool ep_class_needs_propellant(const ep_class_def *def)
{
    return def->exhaust_velocity > 0;
}
