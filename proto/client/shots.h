// A replica's shots. Each is carried forward from the one record that its event gives.
#pragma once

#include "epicycle/replica.h"
#include "proto/json/value.h"
#include "sim/base/memory.h"

/// A shot's flight in one frame, or a beam.
typedef struct ep_shot_track {
    ep_id id, shooter;
    char weapon[EP_MAX_NAME_BYTES + 1];
    char frame[EP_FRAME_ID_SIZE];
    double time, until; ///< World times. The vectors are those of the first.
    ep_vec3 position, velocity, gravity, spin;
    bool is_beam;
    ep_vec3 end;
} ep_shot_track;

/// Empty when zeroed. Its owner frees `items`.
typedef struct ep_shot_tracks {
    ep_shot_track *items; ///< By id, and then by time.
    size_t count, capacity;
    size_t crowded; ///< The count at which those that are over are next dropped.
} ep_shot_tracks;

/// Takes any event, and passes over those that are not about shots. `shown` is the world time on the screen.
void ep_shot_tracks_take(ep_shot_tracks *tracks, const cJSON *event, double shown);

/// Where it is at a world time, in a frame with this `gm`. False if it has not begun, or is over.
bool ep_shot_track_at(const ep_shot_track *track, double gm, double time, ep_shot_sighting *sighting);
