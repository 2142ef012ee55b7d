// The triggers of one entity that a client's last input left pulled.
#pragma once

#include "epicycle/types.h"

typedef struct ep_held_trigger {
    ep_id entity;
    uint32_t held;
    uint32_t owed;    ///< Pulled while their weapons were not quite ready, and not yet fired.
    uint32_t refused; ///< The client has been told why. They do nothing more until they are let go.
    ep_vec3 aim;      ///< Zero for the way that each weapon points.
    /// World times, of the last input that pulled any: what the screen showed, and when it came.
    double seen_at, pulled_at;
} ep_held_trigger;
