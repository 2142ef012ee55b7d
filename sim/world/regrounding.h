// Keeping what stands on the ground or a deck standing there, while a patch changes the ground or its gear.
#pragma once

#include "sim/state/state.h"

typedef struct ep_footing {
    ep_entity *entity;
    ep_pose pose;     ///< In its body's fixed frame, if it is on a surface.
    ep_vec3 standing; ///< Where it would stand there.
    double gear;
} ep_footing;

typedef EP_ARRAY(ep_footing) ep_footings;

/// Before the patch: notes how an entity stands, if it does.
void ep_note_footing(ep_footings *footings, const ep_state *state, ep_entity *entity);

/// Afterwards: moves each by as much as what it stands on has, and frees the list.
void ep_regain_footings(ep_footings *footings, ep_state *state);
