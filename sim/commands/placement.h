// Where a spawn or a teleport puts its entity.
#pragma once

#include "sim/lookup/lookup.h"

typedef struct ep_spot {
    ep_frame *frame;
    ep_pose pose;
    bool is_landed; ///< A hull, on a deck or else on the ground of the body whose fixed frame this is.
} ep_spot;

/// Fills in a zeroed `place`, in the frame where the entity belongs. It refuses a place inside a body.
bool ep_find_place(ep_world *world, const ep_placement *where, const ep_class_def *class, ep_spot *place,
                   ep_error *error);

/// The unit vector to a pad, or to a latitude and a longitude, in the body's fixed frame.
bool ep_surface_direction(const ep_surface_def *surface, const ep_body *body, ep_vec3 *direction, ep_error *error);
