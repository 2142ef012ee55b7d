// The recent poses of all that is near an armed player, for lag compensation.
//
// It belongs to a server, and is no part of a world's state. Each record is a set of hitboxes, so a pose is kept in the
// axes of whatever carries it, with the doors and parts of that moment.
#pragma once

#include "sim/lookup/lookup.h"
#include "sim/rules/rays.h"

typedef EP_ARRAY(ep_hitboxes *) ep_pose_records;

/// Empty when zeroed.
typedef struct ep_pose_history {
    ep_pose_records records; ///< Oldest first. A tick has one for each sphere.
    ep_pose_records open;    ///< Those that are being given their regions.
    ep_pose_records spare;
    int64_t tick;      ///< Of the last recording.
    int64_t next_tick; ///< Before which there is no other.
    bool is_checked, has_beams;
    uint64_t generation; ///< The world's, when it was checked for beams. A patch frees what records point to.
} ep_pose_history;

void ep_pose_history_free(ep_pose_history *history);

/// Seconds that the world lets a shot be judged in the past.
double ep_rewind_bound(const ep_world *world);

/// Whether a record is due at the present tick. If so, name the accounts, and then end it.
bool ep_begin_recording(ep_pose_history *history, ep_world *world);
void ep_record_around(ep_pose_history *history, ep_world *world, const char *account);
/// False if there was more than EP_MAX_RECORDED_POSES to keep. Then none is kept for the next second.
bool ep_end_recording(ep_pose_history *history, ep_world *world);

/// Some hitboxes, and how long before their tick a moment is.
typedef struct ep_past {
    ep_hitboxes *set;
    double ago;
    ep_instant at;
} ep_past;

/// The record of a frame's sphere at a world time, which is held to the bound. False if there is none.
bool ep_find_past(const ep_pose_history *history, const ep_world *world, ep_frame *frame, double time, ep_past *past);

/// Fills in a ray's `host` and `frame` for that moment. False if the frame was not recorded.
bool ep_place_past_ray(const ep_past *past, ep_frame *frame, ep_framed_ray *ray);

/// Whether all of a ray that has been placed is within what was recorded.
bool ep_is_recorded(const ep_past *past, const ep_framed_ray *ray);
