#include "sim/rules/encounter.h"

#include "sim/contact/broad.h"
#include "sim/rules/activity.h"
#include "sim/rules/bump.h"
#include "sim/rules/impact.h"
#include "sim/rules/overflight.h"
#include "sim/rules/passage.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/volume.h"
#include "sim/rules/zones.h"

/// A ball that moves in a straight line through the tick.
typedef struct ep_track {
    ep_vec3 start, end;
    double radius;
    double range; ///< With its zones.
    ep_entity *entity;
    double farthest; ///< Along the line on which flights are sorted.
    int neighbours;
} track;

static track track_of(const ep_state *state, ep_entity *entity)
{
    bool is_flying = entity->motion == EP_MOTION_FLYING;
    double radius = ep_entity_extent(entity);
    return (track){.start = is_flying ? entity->cold->departure
                                      : ep_point_at(state, entity, ep_at_tick(state->tick - 1)).position,
                   .end = ep_point_at(state, entity, ep_now(state)).position,
                   .radius = radius,
                   .range = ep_max(radius, ep_model_of(entity->class)->zone_extent),
                   .entity = entity};
}

static bool come_within(const track *a, const track *b, double reach)
{
    ep_vec3 start = ep_sub(b->start, a->start);
    ep_vec3 shift = ep_sub(ep_sub(b->end, a->end), start);
    // Most are much too far apart to be worth a division.
    if (ep_dot(start, start) > 3 * (ep_dot(shift, shift) + reach * reach)) {
        return false;
    }
    double part = ep_dot(shift, shift) > 0 ? ep_clamp(-ep_dot(start, shift) / ep_dot(shift, shift), 0, 1) : 0;
    return ep_length(ep_add_scaled(start, shift, part)) <= reach;
}

/// Whether they could touch. On the way it notes whether either could be in the other's zones.
static bool tracks_meet(ep_state *state, const track *a, const track *b)
{
    if ((a->entity->class->zone_count > 0 || b->entity->class->zone_count > 0) &&
        come_within(a, b, a->range + b->range)) {
        ep_meet_zones(state, a->entity, b->entity);
        ep_meet_zones(state, b->entity, a->entity);
    }
    return come_within(a, b, a->radius + b->radius);
}

static void add_meeting(ep_state *state, ep_entity *a, ep_entity *b)
{
    EP_PUSH(&state->meetings,
            a->id < b->id ? (ep_meeting){.older = a, .younger = b} : (ep_meeting){.older = b, .younger = a});
}

static void consider(ep_state *state, const track *path, ep_entity *other)
{
    if (ep_can_meet(path->entity, other)) {
        track theirs = track_of(state, other);
        if (tracks_meet(state, path, &theirs)) {
            add_meeting(state, path->entity, other);
        }
    }
}

static void look_at_coasts(ep_state *state, const track *path)
{
    double radius = path->range + ep_distance(path->start, path->end);
    double height = ep_length(path->end);
    ep_point chord = {.position = path->end, .velocity = ep_scale(ep_sub(path->end, path->start), ep_state_hz(state))};
    state->near.count = 0;
    // The metre is for rounding.
    ep_search search = {.frame = path->entity->course.frame,
                        .point = chord,
                        .radius = path->range + 1,
                        .is_repeated = path->entity->motion == EP_MOTION_FLYING};
    ep_find_coasting(state, search, &state->near);
    EP_EACH (other, &state->near) {
        double reach =
            radius + ep_entity_range(*other) + ep_greatest_travel(*other, path->end, 1.0 / ep_state_hz(state));
        if (!ep_are_bands_apart(&(*other)->course.conic, height, height, reach)) {
            consider(state, path, *other);
        }
    }
}

/// A coast is above all but the landmarks, though its zones may reach down to the rest.
static void look_at_member(ep_state *state, const track *path, ep_entity *member)
{
    if (path->entity->motion == EP_MOTION_FLYING || ep_is_landmark(member)) {
        consider(state, path, member);
    } else if (path->entity->class->zone_count > 0) {
        track theirs = track_of(state, member);
        if (come_within(path, &theirs, path->range + theirs.radius)) {
            ep_meet_zones(state, member, path->entity);
        }
    }
}

static void look_at_ground(ep_state *state, const track *path)
{
    ep_body *body = ep_centre_of(path->entity->course.frame);
    if (body == NULL || body->fixed.population == 0) {
        return;
    }
    double radius = path->range + ep_distance(path->start, path->end) + EP_SURFACE_SPAN;
    if (ep_length(path->end) > body->def->radius + body->terrain.highest + radius) {
        return;
    }
    ep_instant before = ep_at_tick(state->tick - 1);
    ep_vec3 start = ep_reframe_position(path->start, &body->inertial, &body->fixed, before);
    ep_vec3 end = ep_reframe_position(path->end, &body->inertial, &body->fixed, ep_now(state));
    ep_frames *near = &ep_workspace_of(state)->surfaces;
    ep_find_surfaces(&state->universe->surface_index, &body->fixed, end, radius, near);
    for (size_t i = 0; i < near->count; i++) {
        ep_frame *surface = near->items[i];
        // The metre more wakes what the hull is about to reach.
        track local = {.start = ep_reframe_position(start, &body->fixed, surface, ep_at_tick(0)),
                       .end = ep_reframe_position(end, &body->fixed, surface, ep_at_tick(0)),
                       .radius = path->radius + 1,
                       .range = path->range + 1,
                       .entity = path->entity};
        EP_LIST_EACH (member, &ep_occupants_of(surface)->members) {
            if (ep_entity_of(member)->motion != EP_MOTION_FLYING) {
                look_at_member(state, &local, ep_entity_of(member));
            }
        }
    }
}

/// Only their motion against each other counts. A fleet in orbit would otherwise overlap by all of its speed.
static void rank_flights(ep_state *state)
{
    // A unit vector that no formation is likely to lie across.
    static const ep_vec3 LINE = {0.48, 0.6, 0.64};
    double shifts = 0;
    EP_EACH (path, &state->tracks) {
        shifts += ep_dot(ep_sub(path->end, path->start), LINE);
    }
    double shared = shifts / (double)state->tracks.count;
    EP_EACH (path, &state->tracks) {
        double start = ep_dot(path->start, LINE) + shared;
        double end = ep_dot(path->end, LINE);
        double reach = path->range + 1e-12 * (ep_largest(path->end) + fabs(shared));
        path->farthest = ep_max(start, end) + reach;
        EP_PUSH(&state->ranking, (ep_keyed_id){.key = ep_min(start, end) - reach, .id = state->ranking.count});
    }
    ep_keyed_sort(&state->ranking);
}

static void pair_flights(ep_state *state)
{
    rank_flights(state);
    const ep_keyed_id *end = state->ranking.items + state->ranking.count;
    EP_EACH (first, &state->ranking) {
        track *a = &state->tracks.items[first->id];
        for (const ep_keyed_id *next = first + 1; next < end && next->key <= a->farthest; next++) {
            track *b = &state->tracks.items[next->id];
            if (come_within(a, b, a->range + b->range) && a->entity->course.frame == b->entity->course.frame &&
                tracks_meet(state, a, b) && ep_can_meet(a->entity, b->entity) &&
                ep_admit_neighbours(&a->neighbours, a->radius, &b->neighbours, b->radius)) {
                add_meeting(state, a->entity, b->entity);
            }
        }
    }
}

static void find_meetings(ep_state *state)
{
    state->meetings.count = state->tracks.count = state->ranking.count = 0;
    EP_EACH (entity, &state->awake) {
        ep_prefetch_flags_after(&state->awake, entity);
        const ep_frame *frame = (*entity)->course.frame;
        if ((*entity)->motion == EP_MOTION_COASTING && ep_may_overfly(state, *entity)) {
            track overflight = track_of(state, *entity);
            look_at_ground(state, &overflight);
        }
        if (!ep_is_active(state, *entity) || ep_has_contact(frame) || frame->population == 1) {
            continue;
        }
        track path = track_of(state, *entity);
        if (ep_occupants_of(frame)->coast_count > 0) {
            look_at_coasts(state, &path);
        }
        if ((*entity)->motion == EP_MOTION_FLYING) {
            EP_PUSH(&state->tracks, path);
            look_at_ground(state, &path);
        }
    }
    if (state->tracks.count > 1) {
        pair_flights(state);
    }
}

static ep_visitor visitor_of(const ep_state *state, ep_frame *frame, ep_entity *hull)
{
    ep_passage passage = ep_passage_of(state, hull, frame);
    return (ep_visitor){.frame = frame, .hull = hull, .pose = ep_steady_pose(&passage, ep_state_hz(state))};
}

static void add_visitor(ep_state *state, ep_frame *frame, ep_entity *hull)
{
    EP_EACH (visitor, &state->visitors) {
        if (visitor->frame == frame && visitor->hull == hull) {
            return;
        }
    }
    EP_PUSH(&state->visitors, visitor_of(state, frame, hull));
}

static void meet_hull(ep_state *state, ep_entity *smaller, ep_entity *larger)
{
    ep_collide_hulls(state, smaller, larger);
    if (larger->class->interior == NULL || !ep_is_in_space(smaller)) {
        return;
    }
    ep_frame *hangar = &larger->interior->frame;
    ep_vec3 position = ep_pose_in(state, smaller, hangar).position;
    if (ep_model_holds(ep_model_of(larger->class), position, 0)) {
        // Two hulls meet once in a tick, so this is no repeat.
        EP_PUSH(&state->visitors, visitor_of(state, hangar, smaller));
        ep_wake_near(state, hangar, position, ep_entity_extent(smaller));
    }
}

static void meet_thing(ep_state *state, ep_entity *thing, ep_entity *hull)
{
    if ((ep_is_in_space(thing) || ep_is_in_space(hull)) && ep_collide_thing(state, thing, hull)) {
        return;
    }
    if (ep_is_in_space(thing)) {
        ep_bump(state, thing, hull);
    } else if (ep_is_loose(thing)) {
        add_visitor(state, thing->course.frame, hull);
        ep_wake(state, thing);
    } else {
        return;
    }
    if (ep_volume_of(state, hull, thing->course.frame, ep_point_at(state, thing, ep_now(state)).position) != NULL) {
        ep_edit_cold(thing)->near_hull = hull->id;
    }
}

/// An earlier meeting in the same tick may have ended either one's flight.
static bool is_exposed(const ep_entity *entity)
{
    return !entity->is_destroyed && entity->course.frame->kind != EP_FRAME_INTERIOR;
}

/// A structure's own colliders always count, however small it is.
static bool is_smaller(const ep_entity *hull, const ep_entity *other)
{
    return ep_is_structure(hull) != ep_is_structure(other)
               ? ep_is_structure(other)
               : ep_model_of(hull->class)->extent < ep_model_of(other->class)->extent;
}

static void meet(ep_state *state, ep_meeting pair)
{
    if (!is_exposed(pair.older) || !is_exposed(pair.younger)) {
        return;
    }
    ep_schedule_now(state, pair.older);
    ep_schedule_now(state, pair.younger);
    if (!ep_is_hull(pair.older) || !ep_is_hull(pair.younger)) {
        meet_thing(state, ep_is_hull(pair.older) ? pair.younger : pair.older,
                   ep_is_hull(pair.older) ? pair.older : pair.younger);
    } else if (is_smaller(pair.older, pair.younger)) {
        meet_hull(state, pair.older, pair.younger);
    } else {
        meet_hull(state, pair.younger, pair.older);
    }
}

static int compare_meetings(const void *left, const void *right)
{
    const ep_meeting *a = left;
    const ep_meeting *b = right;
    return a->older != b->older ? EP_ORDER(a->older->id, b->older->id) : EP_ORDER(a->younger->id, b->younger->id);
}

static bool admit(ep_meeting pair)
{
    return ep_admit_neighbours(&ep_edit_cold(pair.older)->neighbours, ep_entity_extent(pair.older),
                               &ep_edit_cold(pair.younger)->neighbours, ep_entity_extent(pair.younger));
}

/// A character may sleep within a hull's reach, and that hull must still count among its neighbours when another comes.
static void find_meetings_of_sleepers(ep_state *state)
{
    for (size_t i = 0, count = state->meetings.count; i < count; i++) {
        ep_meeting pair = state->meetings.items[i];
        ep_entity *thing = ep_is_hull(pair.older) ? pair.younger : pair.older;
        if (thing->cold->is_close_sleeper && !thing->is_awake && thing->motion == EP_MOTION_COASTING) {
            track path = track_of(state, thing);
            look_at_coasts(state, &path);
        }
    }
}

void ep_find_encounters(ep_state *state)
{
    find_meetings(state);
    if (state->close_sleepers.count > 0) {
        find_meetings_of_sleepers(state);
    }
    EP_SORT(&state->meetings, compare_meetings);
}

void ep_act_on_encounters(ep_state *state)
{
    EP_EACH (pair, &state->meetings) {
        ep_edit_cold(pair->older)->neighbours = ep_edit_cold(pair->younger)->neighbours = 0;
    }
    EP_EACH (pair, &state->meetings) {
        if ((pair == state->meetings.items || compare_meetings(pair - 1, pair) != 0) && admit(*pair)) {
            meet(state, *pair);
        }
    }
}
