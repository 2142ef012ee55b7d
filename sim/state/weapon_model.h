// A class's weapons, checked, with their defaults filled in and their seats and parts looked up.
#pragma once

#include "epicycle/class.h"
#include "sim/base/memory.h"

/// In place of the index of a seat or a part.
#define EP_NO_MOUNT SIZE_MAX

typedef struct ep_weapon_model {
    ep_quat rest; ///< In the hull's axes. It points along its own -Z.
    double range, interval, mass;
    double arc_cosine, arc_sine;
    size_t seat, part;
} ep_weapon_model;

/// One for each of the class's weapons, in `arena`. NULL if one makes no sense.
const ep_weapon_model *ep_weapon_models_make(const ep_class_def *def, ep_arena *arena, ep_error *error);

/// Whether a weapon's aim turns the part with this name.
bool ep_is_turret_part(const ep_class_def *def, const char *part);

/// A turret keeps its aim from one shot to the next.
static inline bool ep_is_turret(const ep_weapon_model *weapon)
{
    return weapon->seat != EP_NO_MOUNT || weapon->part != EP_NO_MOUNT;
}

static inline bool ep_is_beam(const ep_weapon_def *def)
{
    return def->speed == 0;
}
