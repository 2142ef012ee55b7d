// The tree of reference frames, and the change of a pose from one frame to another.
//
// A frame knows nothing of why it moves: whoever makes it hands in an evaluator. The root's children are the
// exception. They stand still at a place, with the root's axes.
#pragma once

#include "sim/base/instant.h"
#include "sim/base/list.h"
#include "sim/math/quaternion.h"
#include "sim/space/place.h"

#define EP_REST_POSE ((ep_pose){.orientation = EP_IDENTITY})

/// A frame's pose in its parent at an instant. It must depend on nothing else that changes.
typedef ep_pose ep_frame_evaluator(void *source, ep_instant at);

typedef struct ep_frame {
    char id[EP_FRAME_ID_SIZE];
    ep_frame_kind kind;
    ep_place place;               ///< For a child of the root.
    ep_frame_evaluator *evaluate; ///< For any deeper frame.
    void *source;                 ///< What the frame stands for.

    struct ep_frame *parent;
    int depth;
    ep_list children;
    ep_link sibling;
    ep_list peopled; ///< The children that have a population.
    ep_link among_peopled;
    size_t population;             ///< Members of this frame and of all below it.
    void *user_data;               ///< For whoever adds the members.
    bool is_transient, is_suspect; ///< For its owner: it goes when idle, and it may be idle now.

    bool is_posed;
    ep_instant posed_at;
    ep_pose pose;
} ep_frame;

// Each of these takes all that is below the frame with it.
void ep_frame_attach(ep_frame *frame, ep_frame *parent);
void ep_frame_detach(ep_frame *frame);

// The frame only counts its members.
void ep_frame_add_member(ep_frame *frame);
void ep_frame_remove_member(ep_frame *frame);

/// Whether `inner` is `outer` or lies below it.
bool ep_frame_is_within(const ep_frame *inner, const ep_frame *outer);

/// The frame's pose in its parent. The last one asked for is cached.
ep_pose ep_frame_pose(ep_frame *frame, ep_instant at);

// `local` is in a frame that itself has the pose `frame` in its parent.
ep_pose ep_pose_to_parent(ep_pose frame, ep_pose local);
ep_pose ep_pose_from_parent(ep_pose frame, ep_pose outer);

/// The same state, described in another frame, by way of the lowest ancestor that the two share.
ep_pose ep_reframe(ep_pose pose, ep_frame *from, ep_frame *to, ep_instant at);

/// Where in the galaxy a point of `frame` is.
ep_place ep_frame_place_of(ep_frame *frame, ep_vec3 position, ep_instant at);

/// The same for a position alone.
static inline ep_vec3 ep_reframe_position(ep_vec3 position, ep_frame *from, ep_frame *to, ep_instant at)
{
    return ep_reframe((ep_pose){.position = position, .orientation = EP_IDENTITY}, from, to, at).position;
}
