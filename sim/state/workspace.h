// The room that the rules work in, which is kept so that a steady tick allocates nothing. Nothing in it decides an
// outcome.
#pragma once

#include "sim/base/thread_pool.h"
#include "sim/contact/scene.h"
#include "sim/state/entity.h"
#include "sim/state/shot_room.h"
#include "sim/universe/heightmap.h"
#include "sim/universe/surface_index.h"

/// What a step has made of a prop or a character, until that is committed.
typedef struct ep_step_result {
    ep_entity *thing;
    ep_motion motion;
    ep_pose pose;
    ep_blow blow;
} ep_step_result;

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
    EP_ARRAY(ep_height_query) height_queries; ///< Each one's asker is the index of its rigid body.
    EP_ARRAY(ep_step_result) results;
    uint64_t bodies_solved; ///< For those results.

    // Only the state's own workspace has these.
    ep_thread_pool pool;
    ep_frames contact_worlds;               ///< Those of the present tick.
    ep_frames seen;                         ///< A hash set of them.
    EP_ARRAY(size_t) batch_ends;            ///< Where each run of them ends that one thread solves.
    EP_ARRAY(struct ep_workspace *) others; ///< For each task of a shared loop but the first.
} ep_workspace;

/// Frees the workspace too, which may be NULL.
void ep_workspace_free(ep_workspace *workspace);

/// The workspace for one task of a shared loop, which for the first is `own` itself. It is made when it is first asked
/// for, so that must be before the loop.
ep_workspace *ep_workspace_for_task(ep_workspace *own, size_t index);

/// Empties its heightmap, and those of its tasks.
void ep_workspace_forget_terrain(ep_workspace *workspace);
