// The room in which one tick's shots are swept.
#pragma once

#include "sim/state/hitboxes.h"
#include "sim/state/occupancy_grid.h"

/// Empty when zeroed.
typedef struct ep_shot_room {
    ep_hitboxes hitboxes;
    ep_occupancy_grid grid;
    EP_ARRAY(struct ep_shot_piece) pieces;
    EP_ARRAY(ep_timed_line) lines_aboard;
    EP_ARRAY(struct ep_shot_group) groups;
    EP_ARRAY(struct ep_shot_outcome) outcomes;
    EP_ARRAY(size_t) spent;
} ep_shot_room;

static inline void ep_shot_room_free(ep_shot_room *room)
{
    ep_hitboxes_free(&room->hitboxes);
    ep_occupancy_grid_free(&room->grid);
    free(room->pieces.items);
    free(room->lines_aboard.items);
    free(room->groups.items);
    free(room->outcomes.items);
    free(room->spent.items);
}
