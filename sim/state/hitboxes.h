// All that could be hit in some regions of one sphere, as a tree of frames: what is aboard a hull is in the hull's
// axes, and what stands on the ground in those of its surface frame.
//
// Each is taken to have moved steadily for the last `span` seconds. A hitbox is filled in when it is first needed.
// Once all are, they point to no entity or frame, and can be kept as a record of the past until the next patch.
#pragma once

#include "sim/state/ball_tree.h"
#include "sim/state/entity.h"
#include "sim/universe/surface_index.h"

#define EP_NO_HITBOX SIZE_MAX

typedef struct ep_hitbox {
    const ep_entity *entity; ///< NULL for a surface frame, and in a set that is complete.
    uint64_t reading;        ///< The set's, when the rest was filled in, or 0.
    size_t parent;           ///< Or EP_NO_HITBOX, in the sphere itself.
    size_t contents;         ///< The root of the tree of what it holds, or EP_NO_HITBOX.
    ep_id id;                ///< 0 for a surface frame.
    const ep_model *model;
    ep_motion motion;
    ep_pose pose; ///< In its parent.
    uint64_t open_doors;
    size_t first_part, part_count;
} ep_hitbox;

typedef struct ep_nearby_ground {
    char body[EP_FRAME_ID_SIZE]; ///< The id of its inertial frame.
    bool is_own;                 ///< It is the sphere's own body.
    ep_pose pose;                ///< Of its fixed frame.
} ep_nearby_ground;

/// Empty when zeroed.
typedef struct ep_hitboxes {
    const struct ep_state *state;
    ep_frame *sphere; ///< Good only until the world changes.
    char sphere_id[EP_FRAME_ID_SIZE];
    int64_t tick;
    uint64_t reading; ///< It rises to have every hitbox filled in again.

    EP_ARRAY(ep_hitbox) boxes;
    EP_ARRAY(ep_part_state) parts;
    EP_ARRAY(ep_nearby_ground) grounds;
    ep_ball_forest forest; ///< A ball around each hitbox.
    size_t root;
    ep_balls regions; ///< Whoever gathers gives these.

    // Room that is used within one call.
    ep_overlaps overlaps;
    ep_balls low_regions;
    ep_ball_forest region_tree;
    ep_entities entities;
    ep_entities members; ///< Of each frame in turn. Those past its count, up to `stale_members`, may be gone.
    size_t stale_members;
    ep_frames surfaces, found_surfaces;
} ep_hitboxes;

void ep_hitboxes_free(ep_hitboxes *set);

/// Empties the set, and keeps its memory.
void ep_hitboxes_restart(ep_hitboxes *set, const struct ep_state *state, ep_frame *sphere, double span);

/// For a set whose entities are all still where they were, though they may have turned, or worked their doors or parts.
void ep_hitboxes_refresh(ep_hitboxes *set);

/// Those of a frame that do not coast, in no fixed order. They are lent until the next are asked for.
ep_entities ep_list_members(ep_hitboxes *set, const ep_frame *frame);

/// For a pass through those: starts to fetch what the balls of the ones after `item` will need.
static inline void ep_prefetch_for_balls(const ep_entities *members, ep_entity *const *item)
{
    enum {
        AHEAD = 8
    };
    if (members->items + members->count - item > AHEAD) {
        ep_prefetch(item[AHEAD]);
        ep_prefetch(&item[AHEAD]->course.point.velocity.z);
        ep_prefetch(&item[AHEAD]->motion);
        if (item[AHEAD]->interior != NULL) {
            ep_prefetch(&item[AHEAD]->interior->frame.population);
        }
    }
}

/// The ball that holds an entity, with all that is aboard, in its own frame.
ep_ball ep_ball_around(const ep_entity *entity, ep_point point, double span);

/// Adds a hitbox, whose ball joins the tree that is being made.
void ep_add_hitbox(ep_hitboxes *set, const ep_entity *entity, size_t parent, ep_ball ball);

/// Adds the hitbox of a surface frame, and the tree of its members. Its own ball is left for the caller to add.
ep_ball ep_add_surface(ep_hitboxes *set, ep_frame *surface);

/// It lasts until the next is asked for.
const ep_hitbox *ep_hitbox_at(ep_hitboxes *set, size_t index);

/// Fills them all in, unless there turn out to be more than `most`.
void ep_complete_hitboxes(ep_hitboxes *set, size_t most);

/// In a set that is complete: the index of an entity's, or EP_NO_HITBOX.
size_t ep_find_hitbox(const ep_hitboxes *set, ep_id id);

/// In the sphere's frame. It must have been filled in.
ep_pose ep_hitbox_pose(const ep_hitboxes *set, size_t index, double ago);

/// An entity's present pose, with the steady velocity that would have brought it there in `span` seconds.
ep_pose ep_steady_pose_of(const struct ep_state *state, const ep_entity *entity, double span);

/// The pose that any frame had in its sphere, just as hitboxes with this span would give it.
ep_pose ep_frame_pose_before(const struct ep_state *state, ep_frame *frame, double span, double ago);

EP_INLINE ep_pose ep_pose_before(ep_pose pose, double ago)
{
    pose.position = ep_add_scaled(pose.position, pose.velocity, -ago);
    pose.orientation = ep_spin(pose.orientation, pose.angular_velocity, -ago);
    return pose;
}

/// The frame itself if things coast in it, or else the nearest such frame above it.
static inline ep_frame *ep_sphere_of(ep_frame *frame)
{
    while (ep_has_contact(frame) || frame->kind == EP_FRAME_BODY_FIXED) {
        frame = frame->parent;
    }
    return frame;
}

/// Metres by which a ball can be wider than its entity's extent.
#define EP_MOST_OVERHANG 9.0
