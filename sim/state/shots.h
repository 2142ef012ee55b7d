// The shots in flight, with their hash, their undoing and their one row of a checkpoint.
//
// A shot is no entity. What is saved of it changes only when it crosses into another frame.
#pragma once

#include "sim/state/row_ids.h"
#include "sim/state/undo_log.h"
#include "sim/universe/universe.h"

typedef struct ep_shot_course {
    ep_id host;    ///< The hull that it is in, or 0.
    size_t sphere; ///< Without a host: its frame, as an index among the shots' spheres.
    ep_instant epoch;
    ep_point point;
    ep_vec3 gravity; ///< Of the host's interior.
    double spin;     ///< Of that, about +Y.
} ep_shot_course;

/// A quarter of a second of a shot's conic, as a parabola. It follows from the course alone, so it decides nothing.
typedef struct ep_shot_leg {
    /// Before this tick it only flies on, far from any ground and any other sphere.
    int64_t cruises_until;
    uint64_t patches; ///< The world's count, since one may change the ground.
    size_t sphere;    ///< As its course has it.
    ep_instant start;
    ep_vec3 position, velocity, half_gravity;
    int64_t last_tick; ///< That it covers, or 0 if there is none yet.
    double seconds;    ///< From its start to that.
    double swept;      ///< The fraction of it that has been swept against the ground.
    double landing;    ///< Seconds after its start, or infinity if that part has none.
} ep_shot_leg;

typedef struct ep_shot {
    ep_id id, shooter;
    ep_instant expiry;
    ep_shot_course course;
    double mass;
    char *weapon, *account; ///< Owned. The account may be NULL.

    // Derived.
    uint64_t hash;
    ep_shot_leg leg;
} ep_shot;

/// By id, since a frame lasts only while an entity is in it.
typedef struct ep_shot_sphere {
    char id[EP_FRAME_ID_SIZE];
    size_t users;
    ep_frame *frame; ///< Good only within a tick.
} ep_shot_sphere;

/// Empty when zeroed.
typedef struct ep_shots {
    ep_shot *items; ///< Their order must decide nothing.
    size_t count, capacity;
    uint64_t made; ///< Beams count too.
    uint64_t sum;  ///< Of their hashes.
    bool is_unsaved;
    EP_ARRAY(ep_shot_sphere) spheres;
    ep_bytes scratch;
} ep_shots;

void ep_shots_free(ep_shots *shots);

/// The index of a sphere, which is good until the next is asked for unless a shot uses it.
size_t ep_shot_sphere_index(ep_shots *shots, ep_frame *frame);

/// `log` is the undo log, or NULL outside a transaction.
ep_id ep_take_shot_id(ep_shots *shots, ep_undo_log *log);

/// It copies the text. The id must be the last that was taken.
void ep_add_shot(ep_shots *shots, const ep_shot *shot);

// Only a tick does these.
void ep_set_shot_course(ep_shots *shots, ep_shot *shot, const ep_shot_course *course);
/// The last shot takes its place.
void ep_remove_shot(ep_shots *shots, size_t index);

/// Takes back those that were fired from the row `first` on.
void ep_undo_shots(ep_shots *shots, const ep_undo_log *log, size_t first);

/// Folds them into the hash of the rest of a world. That stays as it is if nothing has ever been fired.
uint64_t ep_shots_hash(const ep_shots *shots, uint64_t hash);

/// Lends their row until they next change. False if nothing has ever been fired.
bool ep_shots_row(ep_shots *shots, ep_row *row);

/// Fills in shots that are empty, from a row of a checkpoint at the tick `now`. False if it is damaged.
bool ep_restore_shots(ep_shots *shots, const ep_row *row, ep_universe *universe, int64_t now);

/// What a tick of their flight counts as. One shot costs about a quarter of what an entity does.
static inline size_t ep_looks_for_shots(const ep_shots *shots)
{
    return (shots->count + 3) / 4;
}
