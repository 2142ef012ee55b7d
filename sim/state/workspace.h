// The room in which contact worlds are stepped, one after another. Nothing in it decides an outcome, so each thread
// that steps them could have its own.
#pragma once

#include "sim/contact/scene.h"
#include "sim/state/entity.h"
#include "sim/state/shot_room.h"
#include "sim/universe/heightmap.h"
#include "sim/universe/surface_index.h"

/// Empty when zeroed.
typedef struct ep_workspace {
    ep_stepper stepper;
    ep_scene scene;
    ep_pieces pieces;
    ep_entities things, hulls, unsorted;
    ep_keyed_list ranking;
    ep_frames surfaces;
    ep_heightmap heightmap;
    ep_shot_room shot_room;
} ep_workspace;

/// Frees the workspace too, which may be NULL.
void ep_workspace_free(ep_workspace *workspace);
