// What a binary snapshot tells a client: each entity's frame and local state, and the frames that place them.
#pragma once

#include "epicycle/types.h"

typedef struct ep_snapshot_frame {
    char id[EP_FRAME_ID_SIZE];
    ep_frame_kind kind;
    size_t parent; ///< An index into the frames, lower than this one's own. The root, at 0, gives 0.
    ep_pose pose;  ///< In the parent.
} ep_snapshot_frame;

typedef struct ep_snapshot_entity {
    ep_id id;
    size_t frame; ///< An index into the frames.
    ep_motion motion;
    ep_pose pose;
} ep_snapshot_entity;

typedef struct ep_snapshot {
    uint64_t watch; ///< The `id` that `watch` returned.
    int64_t tick;
    size_t omitted; ///< Entities in view beyond the watch's limit.
    ep_snapshot_frame *frames;
    size_t frame_count;
    ep_snapshot_entity *entities; ///< Nearest first.
    size_t entity_count;
} ep_snapshot;
