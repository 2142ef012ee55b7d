#include "sim/rules/activity.h"

#include "sim/base/assert.h"
#include "sim/rules/coast_floor.h"
#include "sim/rules/hull_gap.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/safe_time.h"
#include "sim/state/autopilot.h"
#include "sim/state/parts.h"

enum {
    LINGER_SECONDS = 600,
    LOOKS_AHEAD = 24
};

/// Metres. To pass this near is to meet, as far as lingering goes, since a small push would make it so.
static const double NEAR_MISS = 100;

bool ep_is_flown_near_target(const ep_entity *entity)
{
    const ep_autopilot *pilot = entity->cold->autopilot;
    return pilot != NULL &&
           (pilot->stage == EP_STAGE_LEAVING || pilot->stage == EP_STAGE_PARTING || pilot->stage >= EP_STAGE_CLOSING);
}

bool ep_is_active(const ep_state *state, const ep_entity *entity)
{
    return ep_is_in_space(entity) && !state->is_forecast &&
           (entity->motion == EP_MOTION_FLYING || entity->cold->target_entity != 0 || ep_is_character(entity) ||
            entity->class->zone_count > 0 || ep_has_moving_part(entity) || state->tick < entity->cold->active_until ||
            ep_is_flown_near_target(entity));
}

static int64_t end_of_lingering(const ep_state *state)
{
    return state->tick + (int64_t)LINGER_SECONDS * ep_state_hz(state);
}

void ep_linger(ep_state *state, ep_entity *entity)
{
    ep_before_change(state, entity);
    ep_edit_cold(entity)->active_until = end_of_lingering(state);
    ep_mark_dirty(state, entity);
}

bool ep_are_bands_apart(const ep_conic *conic, double lowest, double highest, double reach)
{
    return conic->gm > 0 && (conic->periapsis > (highest + reach) * (1 + 1e-9) ||
                             (ep_conic_apoapsis(conic) + reach) * (1 + 1e-9) < lowest);
}

/// The most by which gravity can differ between two coasts while they are within `span` of each other. For neighbours
/// that is the tide, which is far less than gravity itself.
static double greatest_pull_between(const ep_entity *a, const ep_entity *b, double span)
{
    double gm = a->course.conic.gm;
    double lowest = ep_min(ep_max(a->course.conic.periapsis, ep_coast_floor(a)),
                           ep_max(b->course.conic.periapsis, ep_coast_floor(b)));
    double inner = lowest - span;
    return gm == 0 ? 0 : inner > 3 * span ? 2 * gm * span / (inner * inner * inner) : 2 * gm / (lowest * lowest);
}

/// Seconds from `at` in which two coasting entities stay more than `margin` out of each other's reach.
static double time_apart(const ep_state *state, const ep_entity *a, const ep_entity *b, ep_instant at, double margin)
{
    double reach = ep_entity_range(a) + ep_entity_range(b) + margin;
    if (ep_course_is_conic(&b->course) &&
        ep_are_bands_apart(&a->course.conic, b->course.conic.periapsis, ep_conic_apoapsis(&b->course.conic), reach)) {
        return INFINITY;
    }
    ep_point first = ep_point_at(state, a, at);
    ep_point second = ep_point_at(state, b, at);
    double distance = ep_distance(first.position, second.position);
    double gap = distance - reach - 1e-12 * ep_largest(first.position);
    return gap > 0 ? ep_time_to_cover(gap, ep_distance(first.velocity, second.velocity),
                                      greatest_pull_between(a, b, 2 * distance))
                   : 0;
}

bool ep_has_burn_soon(const ep_state *state, const ep_entity *entity)
{
    ep_instant when;
    ep_next_maneuver(state, entity, &when);
    return when.tick < end_of_lingering(state);
}

static bool may_meet_soon(const ep_state *state, const ep_entity *a, const ep_entity *b)
{
    ep_instant at = ep_now(state);
    double distance = ep_distance(ep_point_at(state, a, at).position, ep_point_at(state, b, at).position);
    // Twins that are spawned in the same place are no company for each other.
    if (distance > EP_VICINITY || (a->class == b->class && distance < ep_entity_extent(a) / 2)) {
        return false;
    }
    if (ep_has_burn_soon(state, a) || ep_has_burn_soon(state, b)) {
        return true;
    }
    for (int i = 0; i < LOOKS_AHEAD && at.tick < end_of_lingering(state); i++) {
        double wait = time_apart(state, a, b, at, NEAR_MISS);
        if (wait == 0) {
            return true;
        }
        at = ep_instant_after(at, wait, ep_state_hz(state));
    }
    return at.tick < end_of_lingering(state);
}

typedef struct newcomer {
    const ep_state *state;
    const ep_entity *entity;
} newcomer;

static bool is_company(void *context, ep_entity *other)
{
    const newcomer *own = context;
    return ep_can_meet(own->entity, other) && may_meet_soon(own->state, own->entity, other);
}

void ep_linger_in_company(ep_state *state, ep_entity *entity)
{
    if (entity->motion != EP_MOTION_COASTING || state->is_forecast ||
        ep_occupants_of(entity->course.frame)->member_count == 1) {
        return;
    }
    ep_search vicinity = {
        .frame = entity->course.frame, .point = ep_point_at(state, entity, ep_now(state)), .radius = EP_VICINITY};
    if (ep_coast_index_any(&state->entities, state->universe, state->tick, vicinity, is_company,
                           &(newcomer){.state = state, .entity = entity})) {
        ep_linger(state, entity);
    }
}

static bool may_sleep_beside(const ep_entity *character, const ep_entity *hull)
{
    // It then takes none of the hull's room for neighbours, so the hull's meetings are the same without it.
    return ep_is_character(character) && ep_is_hull(hull) && 2 * ep_entity_extent(character) < ep_entity_extent(hull);
}

/// The same as `time_apart`, by the true gap between a hull and a character that is within its reach.
static double time_clear(ep_state *state, const ep_entity *character, const ep_entity *hull)
{
    double gap = may_sleep_beside(character, hull) ? ep_gap_to_hull(state, character, hull) : 0;
    if (gap == 0) {
        return 0;
    }
    ep_pose own = ep_pose_now(state, character);
    ep_pose other = ep_pose_now(state, hull);
    double span = ep_distance(own.position, other.position) + gap;
    double speed = ep_distance(own.velocity, other.velocity) +
                   ep_length(own.angular_velocity) * ep_entity_extent(character) +
                   ep_length(other.angular_velocity) * (span + ep_entity_extent(character));
    return ep_time_to_cover(gap, speed, greatest_pull_between(character, hull, span));
}

static void list_close_sleeper(ep_state *state, ep_entity *entity)
{
    if (!entity->cold->is_close_sleeper) {
        ep_edit_cold(entity)->is_close_sleeper = true;
        EP_PUSH(&state->close_sleepers, entity->id);
    }
}

void ep_wake_close_sleepers(ep_state *state)
{
    EP_EACH (id, &state->close_sleepers) {
        ep_entity *entity = ep_entities_get(&state->entities, *id);
        if (entity != NULL && entity->cold->is_close_sleeper) {
            ep_edit_cold(entity)->is_close_sleeper = false;
            ep_schedule_now(state, entity);
        }
    }
    state->close_sleepers.count = 0;
}

static double time_to_meet(ep_state *state, ep_entity *entity, const ep_entity *other, double margin)
{
    double wait = time_apart(state, entity, other, ep_now(state), margin);
    if (wait == 0) {
        wait = ep_is_hull(entity) ? time_clear(state, other, entity) : time_clear(state, entity, other);
        if (wait > 0) {
            list_close_sleeper(state, entity);
        }
    }
    return wait;
}

int64_t ep_end_of_solitude(ep_state *state, ep_entity *entity)
{
    assert(entity->motion == EP_MOTION_COASTING);
    // A metre covers the difference between a tick's arc and its chord.
    static const double MARGIN = 1;
    ep_point point = ep_point_at(state, entity, ep_now(state));
    double radius = ep_greatest_bend(entity, point.position, 1) + ep_entity_range(entity) + MARGIN;
    ep_entities *near = &state->near;
    near->count = 0;
    int64_t end = ep_find_coasting(
        state, (ep_search){.frame = entity->course.frame, .point = point, .radius = radius, .seconds = 1}, near);
    for (size_t i = 0; i < near->count && end > state->tick; i++) {
        if (ep_can_meet(entity, near->items[i])) {
            double wait = time_to_meet(state, entity, near->items[i], MARGIN);
            int64_t tick = ep_instant_after(ep_now(state), wait, ep_state_hz(state)).tick;
            if (tick < end) {
                end = tick;
            }
        }
    }
    return end;
}

bool ep_is_crowded(const ep_state *state, ep_frame *frame, ep_vec3 position)
{
    if (ep_has_contact(frame) || ep_occupants_of(frame)->member_count < EP_MAX_CROWD) {
        return ep_occupants_of(frame)->member_count >= EP_MAX_CROWD;
    }
    ep_search vicinity = {.frame = frame, .point = {.position = position}, .radius = EP_VICINITY};
    if (ep_coast_index_estimate(state->universe, state->tick, vicinity) < EP_MAX_CROWD) {
        return false;
    }
    ep_entities near = {0};
    size_t count = 0;
    ep_find_coasting(state, vicinity, &near);
    for (size_t i = 0; near.count >= EP_MAX_CROWD && i < near.count; i++) {
        count += ep_distance(ep_point_at(state, near.items[i], ep_now(state)).position, position) <= EP_VICINITY;
    }
    free(near.items);
    return count >= EP_MAX_CROWD;
}
