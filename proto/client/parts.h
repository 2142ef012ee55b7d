// A replica's moving parts: the stops that each class gives them, and the moves that the server has told of.
#pragma once

#include "proto/json/value.h"
#include "sim/base/map.h"

/// The parts of each class that has any. Empty when zeroed.
typedef struct ep_part_catalogue {
    EP_ARRAY(struct ep_class_parts *) classes;
    ep_map by_class;
    ep_arena arena;
} ep_part_catalogue;

/// Takes the params of `replica.class`.
void ep_part_catalogue_add(ep_part_catalogue *catalogue, const cJSON *class);
/// Leaves it empty. The tracks that were made from it must go too.
void ep_part_catalogue_clear(ep_part_catalogue *catalogue);

/// The parts of one hull. Its owner frees `items`.
typedef struct ep_part_tracks {
    const struct ep_class_parts *class; ///< NULL if it has none.
    struct ep_part_track *items;        ///< One for each part, or NULL until one has moved.
} ep_part_tracks;

/// Each part is at its first stop. `class` may be NULL.
ep_part_tracks ep_part_tracks_for(const ep_part_catalogue *catalogue, const char *class);

/// Takes the params of `replica.parts`, and passes over any record that makes no sense.
void ep_part_tracks_take(ep_part_tracks *tracks, const cJSON *params);

/// False if there is no such part. `tick` may have a fraction.
bool ep_part_tracks_pose(const ep_part_tracks *tracks, const char *name, double tick, int tick_hz, ep_pose *pose);
