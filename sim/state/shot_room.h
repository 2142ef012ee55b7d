// The room in which one tick's shots are swept, and rays are cast.
#pragma once

#include "sim/state/hitboxes.h"

/// At least all that is in a ball, for the rays that are cast there until something moves.
typedef struct ep_ray_range {
    ep_hitboxes hitboxes;
    ep_vec3 centre;
    double radius;
    uint64_t arrangement; ///< The state's, when it was gathered, or 0.
    int64_t used;         ///< The tick of its last ray.
} ep_ray_range;

enum {
    EP_RAY_RANGES = 8
};

/// Empty when zeroed.
typedef struct ep_shot_room {
    ep_hitboxes hitboxes;
    EP_ARRAY(struct ep_shot_piece) pieces;
    EP_ARRAY(struct ep_shot_cruiser) cruisers;
    EP_ARRAY(ep_timed_line) lines_aboard;
    EP_ARRAY(struct ep_shot_group) groups;
    EP_ARRAY(struct ep_shot_outcome) outcomes;
    EP_ARRAY(size_t) spent;

    ep_ray_range ranges[EP_RAY_RANGES];
} ep_shot_room;

static inline void ep_shot_room_free(ep_shot_room *room)
{
    ep_hitboxes_free(&room->hitboxes);
    free(room->pieces.items);
    free(room->cruisers.items);
    free(room->lines_aboard.items);
    free(room->groups.items);
    free(room->outcomes.items);
    free(room->spent.items);
    for (size_t i = 0; i < EP_RAY_RANGES; i++) {
        ep_hitboxes_free(&room->ranges[i].hitboxes);
    }
}
