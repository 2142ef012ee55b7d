#include "sim/rules/encounter.h"

#include "sim/contact/broad.h"
#include "sim/rules/activity.h"
#include "sim/rules/contact.h"
#include "sim/rules/impact.h"
#include "sim/rules/volume.h"

/// Metres from a surface frame's origin beyond which it has no members to speak of.
static const double SURFACE_SPAN = 4400;

typedef struct meeting {
    ep_entity *older, *younger;
} meeting;

typedef EP_ARRAY(meeting) meetings;

/// A ball that moves in a straight line through the tick.
typedef struct track {
    ep_vec3 start, end;
    double radius;
} track;

static track track_of(const ep_state *state, const ep_entity *entity)
{
    bool is_flying = entity->motion == EP_MOTION_FLYING;
    return (track){is_flying ? entity->departure : ep_point_at(state, entity, ep_at_tick(state->tick - 1)).position,
                   ep_point_at(state, entity, ep_now(state)).position, ep_entity_extent(entity)};
}

static bool tracks_meet(const track *a, const track *b)
{
    ep_vec3 start = ep_sub(b->start, a->start);
    ep_vec3 shift = ep_sub(ep_sub(b->end, a->end), start);
    double part = ep_dot(shift, shift) > 0 ? ep_clamp(-ep_dot(start, shift) / ep_dot(shift, shift), 0, 1) : 0;
    return ep_length(ep_add_scaled(start, shift, part)) <= a->radius + b->radius;
}

static void consider(const ep_state *state, ep_entity *entity, const track *path, ep_entity *other, meetings *found)
{
    if (entity != other && (ep_is_hull(entity) || ep_is_hull(other))) {
        track theirs = track_of(state, other);
        if (tracks_meet(path, &theirs)) {
            EP_PUSH(found, entity->id < other->id ? (meeting){entity, other} : (meeting){other, entity});
        }
    }
}

static void look_at_coasts(const ep_state *state, ep_entity *entity, const track *path, meetings *found)
{
    ep_entities near = {0};
    double radius = path->radius + ep_distance(path->start, path->end);
    double height = ep_length(path->end);
    ep_point chord = {path->end, ep_scale(ep_sub(path->end, path->start), ep_state_hz(state))};
    // The metre is for rounding.
    ep_find_coasting(state, (ep_search){entity->course.frame, chord, path->radius + 1}, &near);
    EP_EACH (other, &near) {
        double reach =
            radius + ep_entity_extent(*other) + ep_greatest_travel(*other, path->end, 1.0 / ep_state_hz(state));
        if (!ep_are_bands_apart(&(*other)->course.conic, height, height, reach)) {
            consider(state, entity, path, *other, found);
        }
    }
    free(near.items);
}

static void look_at_ground(const ep_state *state, ep_entity *entity, const track *path, meetings *found)
{
    ep_body *body = ep_centre_of(entity->course.frame);
    double radius = path->radius + ep_distance(path->start, path->end) + SURFACE_SPAN;
    if (body == NULL || body->fixed.population == 0 ||
        ep_length(path->end) > body->def->radius + body->terrain.highest + radius) {
        return;
    }
    ep_instant before = ep_at_tick(state->tick - 1);
    ep_vec3 start = ep_reframe_position(path->start, &body->inertial, &body->fixed, before);
    ep_vec3 end = ep_reframe_position(path->end, &body->inertial, &body->fixed, ep_now(state));
    ep_frames near = ep_surfaces_near(&state->universe->atlas, &body->fixed, end, radius);
    for (size_t i = 0; i < near.count; i++) {
        ep_frame *surface = near.items[i];
        // The metre more wakes what the hull is about to reach.
        track local = {ep_reframe_position(start, &body->fixed, surface, ep_at_tick(0)),
                       ep_reframe_position(end, &body->fixed, surface, ep_at_tick(0)), path->radius + 1};
        EP_LIST_EACH (member, &surface->members) {
            if (ep_entity_of(member)->motion != EP_MOTION_FLYING) {
                consider(state, entity, &local, ep_entity_of(member), found);
            }
        }
    }
    free(near.items);
}

static void pair_flights(const ep_state *state, ep_proxies *flights, meetings *found)
{
    ep_pairs pairs = {0};
    ep_find_pairs(flights, &pairs);
    EP_EACH (pair, &pairs) {
        ep_entity *first = state->awake.items[pair->first];
        ep_entity *second = state->awake.items[pair->second];
        if (first->course.frame == second->course.frame) {
            track path = track_of(state, first);
            consider(state, first, &path, second, found);
        }
    }
    free(pairs.items);
}

static meetings find_meetings(const ep_state *state)
{
    meetings found = {0};
    ep_proxies flights = {0};
    for (size_t i = 0; i < state->awake.count; i++) {
        ep_entity *entity = state->awake.items[i];
        if (!ep_is_active(state, entity) || ep_has_contact(entity->course.frame) ||
            entity->course.frame->population == 1) {
            continue;
        }
        track path = track_of(state, entity);
        look_at_coasts(state, entity, &path, &found);
        if (entity->motion == EP_MOTION_FLYING) {
            ep_figure ball = {{.radius = path.radius}, path.start, EP_IDENTITY};
            EP_PUSH(&flights,
                    (ep_proxy){ep_figure_bounds(&ball, ep_sub(path.end, path.start), 0), i, !ep_is_hull(entity)});
            look_at_ground(state, entity, &path, &found);
        }
    }
    pair_flights(state, &flights, &found);
    free(flights.items);
    return found;
}

static void add_visitor(ep_state *state, ep_frame *frame, ep_entity *hull)
{
    EP_EACH (visitor, &state->visitors) {
        if (visitor->frame == frame && visitor->hull == hull) {
            return;
        }
    }
    EP_PUSH(&state->visitors, (ep_visitor){frame, hull});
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
        EP_PUSH(&state->visitors, (ep_visitor){hangar, smaller});
        ep_wake_near(state, hangar, position, ep_entity_extent(smaller));
    }
}

static void meet_thing(ep_state *state, ep_entity *thing, ep_entity *hull)
{
    if (ep_is_in_space(thing)) {
        ep_bump(state, thing, hull);
    } else if (ep_is_loose(thing)) {
        add_visitor(state, thing->course.frame, hull);
        ep_wake(state, thing);
    } else {
        return;
    }
    if (ep_volume_of(state, hull, thing->course.frame, ep_point_at(state, thing, ep_now(state)).position) != NULL) {
        thing->near_hull = hull->id;
    }
}

/// An earlier meeting in the same tick may have ended either one's flight.
static bool is_exposed(const ep_entity *entity)
{
    return !entity->is_destroyed && entity->course.frame->kind != EP_FRAME_INTERIOR;
}

static void meet(ep_state *state, meeting pair)
{
    if (!is_exposed(pair.older) || !is_exposed(pair.younger)) {
        return;
    }
    ep_look_soon(state, pair.older);
    ep_look_soon(state, pair.younger);
    if (!ep_is_hull(pair.older) || !ep_is_hull(pair.younger)) {
        meet_thing(state, ep_is_hull(pair.older) ? pair.younger : pair.older,
                   ep_is_hull(pair.older) ? pair.older : pair.younger);
    } else if (ep_model_of(pair.older->class)->extent < ep_model_of(pair.younger->class)->extent) {
        meet_hull(state, pair.older, pair.younger);
    } else {
        meet_hull(state, pair.younger, pair.older);
    }
}

static int compare_meetings(const void *left, const void *right)
{
    const meeting *a = left;
    const meeting *b = right;
    return a->older != b->older ? EP_ORDER(a->older->id, b->older->id) : EP_ORDER(a->younger->id, b->younger->id);
}

static bool admit(meeting pair)
{
    return ep_admit_neighbours(&pair.older->neighbours, ep_entity_extent(pair.older), &pair.younger->neighbours,
                               ep_entity_extent(pair.younger));
}

void ep_find_encounters(ep_state *state)
{
    meetings found = find_meetings(state);
    EP_SORT(&found, compare_meetings);
    EP_EACH (pair, &found) {
        pair->older->neighbours = pair->younger->neighbours = 0;
    }
    for (size_t i = 0; i < found.count; i++) {
        if ((i == 0 || compare_meetings(&found.items[i - 1], &found.items[i]) != 0) && admit(found.items[i])) {
            meet(state, found.items[i]);
        }
    }
    free(found.items);
}
