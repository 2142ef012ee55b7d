#include "sim/state/shots.h"

#include "sim/base/hash.h"
#include "sim/base/keyed_sort.h"
#include "sim/base/text.h"
#include "sim/universe/directory.h"

static const char ROW_NAME[] = "shots";

void ep_shots_free(ep_shots *shots)
{
    EP_EACH (shot, shots) {
        free(shot->weapon);
        free(shot->account);
    }
    free(shots->items);
    free(shots->spheres.items);
    free(shots->scratch.items);
}

size_t ep_shot_sphere_index(ep_shots *shots, ep_frame *frame)
{
    size_t index = shots->spheres.count;
    for (size_t i = 0; i < shots->spheres.count; i++) {
        if (strcmp(shots->spheres.items[i].id, frame->id) == 0) {
            shots->spheres.items[i].frame = frame;
            return i;
        }
        index = shots->spheres.items[i].users == 0 ? i : index;
    }
    if (index == shots->spheres.count) {
        EP_PUSH(&shots->spheres, (ep_shot_sphere){0});
    }
    memcpy(shots->spheres.items[index].id, frame->id, sizeof frame->id);
    shots->spheres.items[index].frame = frame;
    return index;
}

static void put_instant(ep_bytes *out, ep_instant at)
{
    ep_put_varint(out, (uint64_t)at.tick);
    ep_put_double(out, at.fraction);
}

static void put_shot(ep_bytes *out, const ep_shots *shots, const ep_shot *shot)
{
    const ep_shot_course *course = &shot->course;
    ep_put_varint(out, shot->id);
    ep_put_varint(out, shot->shooter);
    put_instant(out, shot->expiry);
    ep_put_double(out, shot->mass);
    ep_put_text(out, shot->weapon);
    ep_put_text(out, shot->account);
    put_instant(out, course->epoch);
    ep_put_vec3(out, course->point.position);
    ep_put_vec3(out, course->point.velocity);
    ep_put_varint(out, course->host);
    if (course->host != 0) {
        ep_put_vec3(out, course->gravity);
        ep_put_double(out, course->spin);
    } else {
        ep_put_text(out, shots->spheres.items[course->sphere].id);
    }
}

static void enter(ep_shots *shots, ep_shot *shot)
{
    shots->scratch.count = 0;
    put_shot(&shots->scratch, shots, shot);
    shot->hash = ep_hash_bytes(shots->scratch.items, shots->scratch.count);
    shot->leg.last_tick = shot->leg.cruises_until = 0;
    shots->sum += shot->hash;
    shots->is_unsaved = true;
    if (shot->course.host == 0) {
        shots->spheres.items[shot->course.sphere].users++;
    }
}

static void leave(ep_shots *shots, const ep_shot *shot)
{
    shots->sum -= shot->hash;
    shots->is_unsaved = true;
    if (shot->course.host == 0) {
        shots->spheres.items[shot->course.sphere].users--;
    }
}

ep_id ep_take_shot_id(ep_shots *shots, ep_undo_log *log)
{
    if (log != NULL) {
        ep_undo_log_add_row(log, &(ep_row){.id = EP_SHOTS_ROW});
    }
    shots->is_unsaved = true;
    return ++shots->made;
}

void ep_add_shot(ep_shots *shots, const ep_shot *shot)
{
    EP_PUSH(shots, *shot);
    ep_shot *own = &shots->items[shots->count - 1];
    own->weapon = ep_text_copy(shot->weapon);
    own->account = ep_text_copy(shot->account);
    enter(shots, own);
}

void ep_set_shot_course(ep_shots *shots, ep_shot *shot, const ep_shot_course *course)
{
    leave(shots, shot);
    shot->course = *course;
    enter(shots, shot);
}

void ep_remove_shot(ep_shots *shots, size_t index)
{
    ep_shot *shot = &shots->items[index];
    leave(shots, shot);
    free(shot->weapon);
    free(shot->account);
    *shot = shots->items[--shots->count];
}

void ep_undo_shots(ep_shots *shots, const ep_undo_log *log, size_t first)
{
    for (size_t i = first; i < log->rows.count; i++) {
        shots->made -= log->rows.items[i].id == EP_SHOTS_ROW;
    }
    // No tick has passed since they were added, so they are still the last.
    while (shots->count > 0 && shots->items[shots->count - 1].id > shots->made) {
        ep_remove_shot(shots, shots->count - 1);
    }
}

uint64_t ep_shots_hash(const ep_shots *shots, uint64_t hash)
{
    return shots->made > 0 ? ep_hash_mix(ep_hash_mix(hash, shots->made), shots->sum) : hash;
}

bool ep_shots_row(ep_shots *shots, ep_row *row)
{
    if (shots->made == 0) {
        return false;
    }
    ep_keyed_list order = {0};
    for (size_t i = 0; i < shots->count; i++) {
        EP_PUSH(&order, (ep_keyed_id){.key = (double)shots->items[i].id, .id = i});
    }
    ep_keyed_sort(&order);
    shots->scratch.count = 0;
    ep_put_varint(&shots->scratch, shots->made);
    EP_EACH (next, &order) {
        put_shot(&shots->scratch, shots, &shots->items[next->id]);
    }
    ep_keyed_list_free(&order);
    *row = (ep_row){.id = EP_SHOTS_ROW, .frame = ROW_NAME, .state = shots->scratch.items, .size = shots->scratch.count};
    return true;
}

static ep_instant get_instant(ep_reader *in)
{
    ep_instant at = {.tick = (int64_t)ep_get_below(in, EP_NEVER)};
    at.fraction = ep_get_double(in);
    in->failed |= !(at.fraction >= 0 && at.fraction < 1);
    return at;
}

static ep_shot_course get_course(ep_reader *in, ep_shots *shots, ep_universe *universe)
{
    ep_shot_course course = {.epoch = get_instant(in)};
    course.point.position = ep_get_vec3(in);
    course.point.velocity = ep_get_vec3(in);
    course.host = ep_get_below(in, EP_LAST_ENTITY_ROW);
    if (course.host != 0) {
        course.gravity = ep_get_vec3(in);
        course.spin = ep_get_double(in);
        return course;
    }
    char *id = ep_get_text(in);
    ep_frame *frame = id != NULL ? ep_frame_by_id(universe, id) : NULL;
    free(id);
    if (frame != NULL && (frame->kind == EP_FRAME_SECTOR || ep_centre_of(frame) != NULL)) {
        course.sphere = ep_shot_sphere_index(shots, frame);
    } else {
        in->failed = true;
    }
    return course;
}

static bool is_name(const char *text)
{
    return text != NULL && strlen(text) <= EP_MAX_NAME_BYTES;
}

/// As with entities, every bound is far outside what a world reaches.
static bool is_sound(const ep_shot *shot, int64_t now, int hz)
{
    static const double HUGE_NUMBER = 1e40;
    const ep_shot_course *course = &shot->course;
    double largest = ep_max(ep_max(ep_largest(course->point.position), ep_largest(course->point.velocity)),
                            ep_max(ep_largest(course->gravity), ep_max(fabs(course->spin), shot->mass)));
    return largest <= HUGE_NUMBER && shot->mass >= 0 && is_name(shot->weapon) &&
           (shot->account == NULL || is_name(shot->account)) && !ep_instant_before(ep_at_tick(now), course->epoch) &&
           !ep_instant_before(shot->expiry, ep_at_tick(now)) &&
           shot->expiry.tick - course->epoch.tick <= (int64_t)(EP_MAX_SHOT_SECONDS + 1) * hz;
}

bool ep_restore_shots(ep_shots *shots, const ep_row *row, ep_universe *universe, int64_t now)
{
    ep_reader in = {
        .next = row->state, .left = row->size, .failed = row->frame == NULL || strcmp(row->frame, ROW_NAME) != 0};
    shots->made = ep_get_below(&in, EP_LAST_ENTITY_ROW);
    for (ep_id last = 0; in.left > 0 && !in.failed;) {
        ep_shot shot = {.id = ep_get_below(&in, shots->made + 1)};
        shot.shooter = ep_get_below(&in, EP_LAST_ENTITY_ROW);
        shot.expiry = get_instant(&in);
        shot.mass = ep_get_double(&in);
        shot.weapon = ep_get_text(&in);
        shot.account = ep_get_text(&in);
        shot.course = get_course(&in, shots, universe);
        in.failed |= shot.id <= last || shots->count == EP_MAX_SHOTS || !is_sound(&shot, now, universe->clock.tick_hz);
        if (!in.failed) {
            ep_add_shot(shots, &shot);
        }
        free(shot.weapon);
        free(shot.account);
        last = shot.id;
    }
    shots->is_unsaved = false;
    return !in.failed && shots->made > 0;
}
