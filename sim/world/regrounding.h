// Keeping what stands on the ground or a deck standing there, while a patch changes the ground or its gear.
#pragma once

#include "sim/state/state.h"

typedef struct ep_stance {
    ep_entity *entity;
    ep_pose pose;     ///< In its body's fixed frame, if it is on a surface.
    ep_vec3 standing; ///< Where it would stand there.
    double gear;
} ep_stance;

typedef EP_ARRAY(ep_stance) ep_stances;

/// Before the patch: notes how an entity stands, if it does.
void ep_note_stance(ep_stances *stances, const ep_state *state, ep_entity *entity);

/// Afterwards: moves each by as much as what it stands on has, and frees the list.
void ep_regain_stances(ep_stances *stances, ep_state *state);
