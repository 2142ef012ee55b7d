// The latest state of entities, rounded for the wire once however many clients are sent it.
#pragma once

#include "proto/wire/slot.h"
#include "sim/world/glance.h"

typedef struct ep_bulletin {
    ep_id id;
    uint32_t revision;
    uint64_t frame; ///< A hash of its id.
    ep_glance glance;
    ep_slot slot; ///< Without a frame, whose index each client has its own of.
} ep_bulletin;

/// A cache, in which an entity has one place that others may take over. Empty when zeroed.
typedef struct ep_board {
    ep_bulletin *bulletins;
} ep_board;

/// That of an entity whose revision is known. NULL if it is gone. It lasts until the next call.
const ep_bulletin *ep_board_read(ep_board *board, ep_world *world, ep_id id, uint32_t revision);

/// Empties it, as it must be for another world.
void ep_board_clear(ep_board *board);
