#include "proto/client/parts.h"

#include "epicycle/limits.h"
#include "proto/client/members.h"
#include "sim/math/quaternion.h"
#include "sim/state/colliders.h"

#include <string.h>

/// Moves that are kept for each part, since the picture runs behind the news.
enum {
    KEPT_MOVES = 3
};

/// The places of the numbers in a record. A pose takes the last seven.
enum {
    PART,
    STOP,
    SINCE,
    TICKS,
    FROM,
    LONGEST_RECORD = FROM + 7
};

typedef struct known_part {
    const ep_pose *stops;
    size_t stop_count;
} known_part;

struct ep_class_parts {
    known_part *items;
    size_t count;
    ep_map by_name;
};

/// From the tick `since`, a part goes steadily between two poses in so many `ticks`. With none, it stays at the first.
typedef struct move {
    double since, ticks;
    ep_pose from;
    const ep_pose *to;
} move;

struct ep_part_track {
    move moves[KEPT_MOVES]; ///< The newest first.
    size_t count;
};

/// Reads up to `most` numbers from the start of a list, and returns how many there were.
static size_t read_numbers(const cJSON *list, double *numbers, size_t most)
{
    size_t count = 0;
    const cJSON *item = list != NULL ? list->child : NULL;
    for (; item != NULL && ep_json_is_number(item) && count < most; item = item->next) {
        numbers[count++] = item->valuedouble;
    }
    return count;
}

/// What is no rotation counts as none.
static ep_quat rotation_from(ep_quat turn)
{
    double square = turn.w * turn.w + turn.x * turn.x + turn.y * turn.y + turn.z * turn.z;
    return square > 1e-300 && square < 1e300 ? ep_normalise(turn) : EP_IDENTITY;
}

static ep_pose read_stop(const cJSON *stop)
{
    ep_quat turn = ep_json_get(stop, "orientation") != NULL ? ep_quaternion_in(stop, "orientation")
                                                            : ep_rotation_of(ep_vector_in(stop, "rotation_deg"));
    return (ep_pose){.position = ep_vector_in(stop, "position"), .orientation = rotation_from(turn)};
}

/// It has at least one stop, whatever the server said.
static known_part read_part(const cJSON *part, ep_arena *arena)
{
    const cJSON *list = ep_json_get(part, "stops");
    size_t count = (size_t)ep_clamp(cJSON_GetArraySize(list), 1, EP_MAX_STOPS);
    ep_pose *stops = ep_arena_allocate(arena, count * sizeof *stops);
    for (size_t i = 0; i < count; i++) {
        stops[i] = read_stop(cJSON_GetArrayItem(list, (int)i));
    }
    return (known_part){.stops = stops, .stop_count = count};
}

void ep_part_catalogue_add(ep_part_catalogue *catalogue, const cJSON *class)
{
    const char *name = ep_json_get_text(class, "name");
    const cJSON *list = ep_json_get(ep_json_get(class, "interior"), "parts");
    if (name == NULL || list == NULL || list->child == NULL || ep_map_get(&catalogue->by_class, name) != NULL) {
        return;
    }
    ep_arena *arena = &catalogue->arena;
    struct ep_class_parts *parts = ep_arena_allocate(arena, sizeof *parts);
    parts->items = ep_arena_allocate(arena, (size_t)cJSON_GetArraySize(list) * sizeof *parts->items);
    for (const cJSON *part = list->child; part != NULL; part = part->next, parts->count++) {
        const char *part_name = ep_json_get_text(part, "name");
        parts->items[parts->count] = read_part(part, arena);
        if (part_name != NULL && ep_map_get(&parts->by_name, part_name) == NULL) {
            ep_map_add(&parts->by_name, ep_arena_text(arena, part_name), &parts->items[parts->count]);
        }
    }
    ep_map_add(&catalogue->by_class, ep_arena_text(arena, name), parts);
    EP_PUSH(&catalogue->classes, parts);
}

void ep_part_catalogue_clear(ep_part_catalogue *catalogue)
{
    EP_EACH (parts, &catalogue->classes) {
        ep_map_free(&(*parts)->by_name);
    }
    free(catalogue->classes.items);
    ep_map_free(&catalogue->by_class);
    ep_arena_free(&catalogue->arena);
    *catalogue = (ep_part_catalogue){0};
}

ep_part_tracks ep_part_tracks_for(const ep_part_catalogue *catalogue, const char *class)
{
    return (ep_part_tracks){.class = class != NULL ? ep_map_get(&catalogue->by_class, class) : NULL};
}

static bool is_index(double number, size_t count)
{
    return number >= 0 && number < (double)count;
}

static bool read_move(const known_part *part, const double *record, size_t count, double tick, move *next)
{
    if (!is_index(record[STOP], part->stop_count) ||
        !is_index(count == FROM + 1 ? record[FROM] : 0, part->stop_count)) {
        return false;
    }
    const ep_pose *to = &part->stops[(size_t)record[STOP]];
    const double *pose = &record[FROM];
    *next = (move){.since = count > SINCE ? record[SINCE] : tick, .ticks = record[TICKS], .from = *to, .to = to};
    if (count == LONGEST_RECORD) {
        next->from = (ep_pose){.position = {pose[0], pose[1], pose[2]},
                               .orientation = rotation_from((ep_quat){pose[3], pose[4], pose[5], pose[6]})};
    } else if (count == FROM + 1) {
        next->from = part->stops[(size_t)record[FROM]];
    }
    return true;
}

void ep_part_tracks_take(ep_part_tracks *tracks, const cJSON *params)
{
    const cJSON *records = ep_json_get(params, "parts");
    if (tracks->class == NULL || records == NULL) {
        return;
    }
    if (tracks->items == NULL) {
        tracks->items = ep_allocate(tracks->class->count * sizeof *tracks->items);
    }
    for (const cJSON *item = records->child; item != NULL; item = item->next) {
        double record[LONGEST_RECORD] = {0};
        size_t count = read_numbers(item, record, LONGEST_RECORD);
        move next;
        if (count > STOP && is_index(record[PART], tracks->class->count) &&
            read_move(&tracks->class->items[(size_t)record[PART]], record, count, ep_json_get_number(params, "tick"),
                      &next)) {
            struct ep_part_track *track = &tracks->items[(size_t)record[PART]];
            memmove(track->moves + 1, track->moves, (KEPT_MOVES - 1) * sizeof next);
            track->moves[0] = next;
            track->count += track->count < KEPT_MOVES;
        }
    }
}

static ep_pose pose_along(const move *along, double tick, int tick_hz)
{
    ep_pose pose = along->from;
    if (along->ticks < 1 || tick <= along->since) {
        return pose;
    }
    double done = (tick - along->since) / along->ticks;
    if (!(done < 1)) {
        return *along->to;
    }
    ep_vec3 turn = ep_rotation_vector(ep_compose(along->to->orientation, ep_inverse(pose.orientation)));
    return (ep_pose){.position = ep_combine(pose.position, 1 - done, along->to->position, done),
                     .velocity = ep_scale(ep_sub(along->to->position, pose.position), tick_hz / along->ticks),
                     .orientation = ep_spin(pose.orientation, turn, done),
                     .angular_velocity = ep_scale(turn, tick_hz / along->ticks)};
}

bool ep_part_tracks_pose(const ep_part_tracks *tracks, const char *name, double tick, int tick_hz, ep_pose *pose)
{
    const known_part *part = tracks->class != NULL ? ep_map_get(&tracks->class->by_name, name) : NULL;
    if (part == NULL) {
        return false;
    }
    const struct ep_part_track *track = tracks->items != NULL ? &tracks->items[part - tracks->class->items] : NULL;
    if (track == NULL || track->count == 0) {
        *pose = part->stops[0];
        return true;
    }
    size_t index = 0;
    while (index + 1 < track->count && tick < track->moves[index].since) {
        index++;
    }
    *pose = pose_along(&track->moves[index], tick, tick_hz);
    return true;
}
