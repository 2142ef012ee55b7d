#include "proto/client/shots.h"

#include "proto/client/members.h"
#include "proto/wire/record.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"

enum {
    FEW_TRACKS = 64,
    /// A shot can have one in each of two frames at once, since the picture runs behind.
    MOST_TRACKS = 2 * EP_MAX_SHOTS
};

/// Seconds for which a beam is shown.
static const double BEAM_SECONDS = 0.1;

static size_t index_after(const ep_shot_tracks *tracks, ep_id id)
{
    size_t low = 0;
    for (size_t high = tracks->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (tracks->items[middle].id <= id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void drop_finished(ep_shot_tracks *tracks, double shown)
{
    size_t kept = 0;
    EP_EACH (track, tracks) {
        if (track->until > shown) {
            tracks->items[kept++] = *track;
        }
    }
    tracks->count = kept;
    tracks->crowded = 2 * kept + FEW_TRACKS;
}

static ep_shot_track track_of(const cJSON *event, double shown)
{
    ep_shot_track track = {.id = ep_id_in(event, "shot"),
                           .shooter = ep_id_in(event, "entity"),
                           .time = ep_number_in(event, "time"),
                           .until = ep_number_in(event, "until"),
                           .position = ep_vector_in(event, "position"),
                           .velocity = ep_vector_in(event, "velocity"),
                           .gravity = ep_vector_in(event, "gravity"),
                           .spin = ep_vector_in(event, "spin"),
                           .is_beam = ep_json_get(event, "point") != NULL,
                           .end = ep_vector_in(event, "point")};
    const char *weapon = ep_json_get_text(event, "weapon");
    const char *frame = ep_json_get_text(event, "frame");
    ep_format(track.weapon, sizeof track.weapon, "%s", weapon != NULL ? weapon : "");
    ep_format(track.frame, sizeof track.frame, "%s", frame != NULL ? frame : "");
    if (track.is_beam) {
        // One whose event comes late must still be seen.
        track.until = ep_max(track.time, shown) + BEAM_SECONDS;
    }
    return track;
}

void ep_shot_tracks_take(ep_shot_tracks *tracks, const cJSON *event, double shown)
{
    const char *kind = ep_json_get_text(event, "event");
    if (kind == NULL || ep_id_in(event, "shot") == 0) {
        return;
    }
    if (tracks->count >= tracks->crowded) {
        drop_finished(tracks, shown);
    }
    ep_shot_track track = track_of(event, shown);
    size_t index = index_after(tracks, track.id);
    ep_shot_track *last = index > 0 && tracks->items[index - 1].id == track.id ? &tracks->items[index - 1] : NULL;
    if (last != NULL && !last->is_beam) {
        last->until = ep_min(last->until, track.time);
    }
    if (strcmp(kind, "hit") != 0 && tracks->count < MOST_TRACKS) {
        EP_PUSH(tracks, track);
        memmove(tracks->items + index + 1, tracks->items + index, (tracks->count - 1 - index) * sizeof track);
        tracks->items[index] = track;
    }
}

/// In a spun ring it flies straight, while the ring turns under it.
static ep_pose pose_aboard(const ep_shot_track *track, double seconds)
{
    ep_quat turn = ep_spin(EP_IDENTITY, track->spin, -seconds);
    ep_vec3 velocity = ep_add(track->velocity, ep_cross(track->spin, track->position));
    ep_vec3 position = ep_rotate(turn, ep_add_scaled(track->position, velocity, seconds));
    velocity = ep_sub(ep_rotate(turn, velocity), ep_cross(track->spin, position));
    return (ep_pose){.position = ep_add_scaled(position, track->gravity, seconds * seconds / 2),
                     .velocity = ep_add_scaled(velocity, track->gravity, seconds)};
}

bool ep_shot_track_at(const ep_shot_track *track, double gm, double time, ep_shot_sighting *sighting)
{
    if (time < track->time || time >= track->until) {
        return false;
    }
    double seconds = time - track->time;
    ep_record coast = {.motion = EP_MOTION_COASTING,
                       .pose = {.position = track->position, .velocity = track->velocity, .orientation = EP_IDENTITY}};
    ep_pose pose = gm > 0 && !track->is_beam ? ep_record_pose(&coast, gm, seconds) : pose_aboard(track, seconds);
    pose.orientation = EP_IDENTITY;
    *sighting =
        (ep_shot_sighting){.id = track->id,
                           .shooter = track->shooter,
                           .weapon = track->weapon,
                           .where = {.motion = EP_MOTION_COASTING, .pose = pose},
                           .is_beam = track->is_beam,
                           .end = track->is_beam ? ep_add_scaled(track->end, track->velocity, seconds) : pose.position};
    memcpy(sighting->where.frame, track->frame, sizeof track->frame);
    return true;
}
