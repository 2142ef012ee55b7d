// What a point of view takes in. The frame decides first, and distance only sets the order.
#pragma once

#include "epicycle/world.h"

/// A point of view. From an entity it takes in whatever the same body holds, and from a frame all that lies below
/// it. Both take in the frames above.
typedef struct ep_view {
    ep_id entity;
    char frame[EP_FRAME_ID_SIZE]; ///< A frame id, for when `entity` is 0 or gone.
    const char *account;          ///< Cabins that are closed to it are out of view. NULL sees into all.
    bool is_map;                  ///< From an entity, take in its whole system.
} ep_view;

/// Whether a view takes in what happens in the frame with this id.
bool ep_world_sees(ep_world *world, const ep_view *view, const char *frame);

typedef struct ep_seen {
    double distance; ///< -1 for the viewer.
    ep_id id;
    ep_id host; ///< The entity that it is aboard, or 0.
} ep_seen;

/// Fills `seen` with the nearest `limit` entities in view, nearest first. Returns how many are in view in all. It is
/// quicker if they all lie within `guess` metres, which may be infinite.
size_t ep_world_nearest_in_view(ep_world *world, const ep_view *view, double guess, ep_seen *seen, size_t limit);
