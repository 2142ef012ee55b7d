#include "sim/rules/zones.h"

#include "sim/rules/overflight.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/volume.h"

#include <string.h>

static bool has_zones(const ep_entity *entity)
{
    return entity != NULL && entity->class->zone_count > 0;
}

/// The entity itself, or the lowest of the structures that it stands outside on.
static const ep_entity *base_of(const ep_entity *entity)
{
    while (ep_stands_outside(entity)) {
        entity = ep_host_of(entity->course.frame);
    }
    return entity;
}

static bool is_in_the_open(const ep_entity *entity)
{
    return base_of(entity)->course.frame->kind != EP_FRAME_INTERIOR;
}

static bool can_visit(const ep_entity *visitor, const ep_entity *owner)
{
    const ep_frame *frame = visitor->course.frame;
    return ep_host_of(frame) == owner || (frame == owner->course.frame && owner->motion == EP_MOTION_LANDED) ||
           (is_in_the_open(visitor) && is_in_the_open(owner));
}

static ep_vec3 position_from(const ep_state *state, const ep_entity *visitor, const ep_entity *owner)
{
    if (ep_host_of(visitor->course.frame) == owner) {
        return visitor->course.point.position;
    }
    ep_pose pose = ep_pose_now(state, owner);
    return ep_unrotate(pose.orientation,
                       ep_sub(ep_pose_in(state, visitor, owner->course.frame).position, pose.position));
}

static bool holds(const ep_placed_shape *zone, ep_vec3 point)
{
    return ep_is_round(zone->shape) ? ep_distance(point, zone->position) <= zone->shape.radius
                                    : ep_box_contains(zone, point, 0);
}

static ep_visit *find_visit(const ep_entity *visitor, ep_id owner, size_t zone)
{
    EP_EACH (visit, &visitor->cold->visits) {
        if (visit->owner == owner && visit->zone == zone) {
            return visit;
        }
    }
    return NULL;
}

/// The first zone from `zone` on that the visitor has crossed into or out of, or the number of zones.
static size_t next_crossed(const ep_state *state, const ep_entity *visitor, const ep_entity *owner, size_t zone)
{
    bool is_eligible = visitor != owner && can_visit(visitor, owner);
    ep_vec3 point = is_eligible ? position_from(state, visitor, owner) : EP_ZERO;
    while (zone < owner->class->zone_count && (is_eligible && holds(&ep_model_of(owner->class)->zones[zone], point)) ==
                                                  (find_visit(visitor, owner->id, zone) != NULL)) {
        zone++;
    }
    return zone;
}

/// A zone that a patch has taken away is left with no event.
static void leave(ep_state *state, ep_entity *visitor, ep_visit *visit)
{
    const ep_entity *owner = ep_entities_get(&state->entities, visit->owner);
    ep_before_change(state, visitor);
    if (owner != NULL && visit->zone < owner->class->zone_count) {
        ep_raise_about(state, EP_EVENT_ZONE_LEFT, visitor, owner, owner->class->zones[visit->zone].name);
    }
    ep_entity_cold *cold = ep_edit_cold(visitor);
    memmove(visit, visit + 1, (size_t)(cold->visits.items + --cold->visits.count - visit) * sizeof *visit);
    ep_mark_dirty(state, visitor);
}

static void update(ep_state *state, ep_entity *visitor, const ep_entity *owner)
{
    for (size_t zone = 0; (zone = next_crossed(state, visitor, owner, zone)) < owner->class->zone_count; zone++) {
        ep_visit *visit = find_visit(visitor, owner->id, zone);
        if (visit != NULL) {
            leave(state, visitor, visit);
        } else {
            EP_PUSH(&ep_edit_cold(visitor)->visits, (ep_visit){.owner = owner->id, .zone = zone});
            ep_raise_about(state, EP_EVENT_ZONE_ENTERED, visitor, owner, owner->class->zones[zone].name);
            ep_mark_dirty(state, visitor);
        }
    }
}

static void list_pair(ep_state *state, const ep_entity *visitor, const ep_entity *owner)
{
    if (has_zones(owner)) {
        EP_PUSH(&state->zone_meetings, (ep_keyed_id){.key = (double)visitor->id, .id = owner->id});
    }
}

void ep_meet_zones(ep_state *state, ep_entity *visitor, const ep_entity *owner)
{
    if (has_zones(owner) && ep_is_in_space(owner)) {
        list_pair(state, visitor, owner);
        ep_schedule_now(state, visitor);
        EP_LIST_EACH (link, ep_hulls_on(visitor)) {
            ep_meet_zones(state, ep_hull_of(link), owner);
        }
    }
}

/// Adds each hull of a list, or on a structure in it, that has zones which reach to `distance`.
static void gather_owners(ep_entities *owners, const ep_list *hulls, double distance)
{
    EP_LIST_EACH (link, hulls) {
        ep_entity *hull = ep_hull_of(link);
        if (has_zones(hull) && ep_model_of(hull->class)->zone_extent >= distance) {
            EP_PUSH(owners, hull);
        }
        gather_owners(owners, ep_hulls_on(hull), distance);
    }
}

/// The surface frames whose origins are within `radius` of an entity in the open, and where on their body it is.
static const ep_frames *surfaces_near(ep_state *state, const ep_entity *entity, double radius, ep_vec3 *position)
{
    ep_frames *near = &ep_workspace_of(state)->surfaces;
    ep_body *body = ep_body_of(base_of(entity)->course.frame);
    near->count = 0;
    if (body != NULL && body->fixed.population > 0 &&
        (!ep_is_in_space(entity) || ep_length(ep_point_at(state, entity, ep_now(state)).position) <=
                                        body->def->radius + body->terrain.highest + radius)) {
        *position = ep_pose_in(state, entity, &body->fixed).position;
        ep_find_surfaces(&state->universe->surface_index, &body->fixed, *position, radius, near);
    }
    return near;
}

/// The hulls on a deck or on the ground whose zones an entity could be in, in no fixed order.
static const ep_entities *owners_near(ep_state *state, const ep_entity *visitor)
{
    ep_entities *owners = &state->near;
    ep_frame *frame = visitor->course.frame;
    owners->count = 0;
    if (ep_has_contact(frame)) {
        gather_owners(owners, &ep_occupants_of(frame)->hulls, 0);
    }
    bool is_only_surface = frame->kind == EP_FRAME_SURFACE && frame->parent->children.first->next == NULL;
    if (is_only_surface || !is_in_the_open(visitor) ||
        (visitor->motion == EP_MOTION_COASTING && !ep_may_overfly(state, visitor))) {
        return owners;
    }
    ep_vec3 position = EP_ZERO;
    const ep_frames *near = surfaces_near(state, visitor, EP_SURFACE_SPAN + state->widest_zone, &position);
    EP_EACH (surface, near) {
        if (*surface != frame) {
            double distance = ep_distance(position, ep_frame_pose(*surface, ep_at_tick(0)).position);
            gather_owners(owners, &ep_occupants_of(*surface)->hulls, distance - EP_SURFACE_SPAN);
        }
    }
    return owners;
}

void ep_update_zones(ep_state *state)
{
    EP_EACH (visitor, &state->awake) {
        list_pair(state, *visitor, ep_host_of((*visitor)->course.frame));
        const ep_entities *owners = owners_near(state, *visitor);
        EP_EACH (owner, owners) {
            list_pair(state, *visitor, *owner);
        }
        EP_EACH (visit, &(*visitor)->cold->visits) {
            list_pair(state, *visitor, ep_entities_get(&state->entities, visit->owner));
        }
    }
    ep_keyed_sort(&state->zone_meetings);
    EP_EACH (pair, &state->zone_meetings) {
        // Either may have been destroyed since they met.
        ep_entity *visitor = ep_entities_get(&state->entities, (ep_id)pair->key);
        const ep_entity *owner = ep_entities_get(&state->entities, pair->id);
        if (visitor != NULL && owner != NULL) {
            update(state, visitor, owner);
        }
    }
    state->zone_meetings.count = 0;
}

static bool has_crossed(const ep_state *state, const ep_entity *visitor, const ep_entity *owner)
{
    return has_zones(owner) && next_crossed(state, visitor, owner, 0) < owner->class->zone_count;
}

bool ep_may_cross_zone(ep_state *state, const ep_entity *entity)
{
    const ep_entity *host = ep_host_of(entity->course.frame);
    bool may_cross = has_crossed(state, entity, host);
    const ep_entities *owners = owners_near(state, entity);
    EP_EACH (owner, owners) {
        may_cross = may_cross || has_crossed(state, entity, *owner);
    }
    EP_EACH (visit, &entity->cold->visits) {
        const ep_entity *owner = ep_entities_get(&state->entities, visit->owner);
        may_cross =
            may_cross || (has_zones(owner) && owner != host &&
                          (ep_is_in_space(entity) || ep_is_in_space(owner) || has_crossed(state, entity, owner)));
    }
    return may_cross;
}

static void schedule_members(ep_state *state, const ep_frame *frame)
{
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        ep_entity *entity = ep_entity_of(member);
        ep_schedule_now(state, entity);
        if (ep_hulls_on(entity)->first != NULL) {
            schedule_members(state, &entity->interior->frame);
        }
    }
}

static void disturb_visitors(ep_state *state, const ep_entity *owner)
{
    EP_LIST_EACH (link, ep_hulls_on(owner)) {
        disturb_visitors(state, ep_hull_of(link));
    }
    if (!has_zones(owner)) {
        return;
    }
    if (ep_has_contact(owner->course.frame)) {
        schedule_members(state, owner->course.frame);
    }
    if (owner->interior != NULL) {
        schedule_members(state, &owner->interior->frame);
    }
    if (base_of(owner)->course.frame->kind == EP_FRAME_SURFACE) {
        double radius = ep_model_of(owner->class)->zone_extent + EP_SURFACE_SPAN;
        const ep_frames *near = surfaces_near(state, owner, radius, &(ep_vec3){0});
        EP_EACH (surface, near) {
            schedule_members(state, *surface);
        }
    }
}

void ep_disturb_zones(ep_state *state, ep_entity *entity)
{
    ep_disturb_overflights(state, entity);
    if (state->widest_zone > 0 && !state->is_forecast) {
        disturb_visitors(state, entity);
    }
}

/// From the last, so that none is passed over.
static void leave_all(ep_state *state, ep_entity *visitor, const ep_entity *owner)
{
    for (size_t i = visitor->cold->visits.count; i-- > 0;) {
        ep_visit *visit = &visitor->cold->visits.items[i];
        if (owner == NULL || visit->owner == owner->id) {
            leave(state, visitor, visit);
        }
    }
}

void ep_end_visits(ep_state *state, ep_entity *entity)
{
    leave_all(state, entity, NULL);
    for (size_t i = 0; has_zones(entity) && i < state->entities.entries.count; i++) {
        if (state->entities.entries.items[i].entity != NULL) {
            leave_all(state, state->entities.entries.items[i].entity, entity);
        }
    }
}
