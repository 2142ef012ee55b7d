#include "sim/rules/zones.h"

#include <string.h>

static bool has_zones(const ep_entity *entity)
{
    return entity != NULL && entity->class->zone_count > 0;
}

static bool can_visit(const ep_entity *visitor, const ep_entity *owner)
{
    const ep_frame *frame = visitor->course.frame;
    if (frame->kind == EP_FRAME_INTERIOR) {
        return ep_host_of(frame) == owner || (frame == owner->course.frame && owner->motion == EP_MOTION_LANDED);
    }
    return owner->course.frame->kind != EP_FRAME_INTERIOR;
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
    if (has_zones(owner)) {
        list_pair(state, visitor, owner);
        ep_schedule_now(state, visitor);
    }
}

static const ep_list *hulls_beside(const ep_entity *entity)
{
    return &(ep_has_contact(entity->course.frame) ? ep_occupants_of(entity->course.frame) : &ep_no_occupants)->hulls;
}

void ep_update_zones(ep_state *state)
{
    EP_EACH (visitor, &state->awake) {
        list_pair(state, *visitor, ep_host_of((*visitor)->course.frame));
        EP_LIST_EACH (link, hulls_beside(*visitor)) {
            list_pair(state, *visitor, ep_hull_of(link));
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

bool ep_may_cross_zone(const ep_state *state, const ep_entity *entity)
{
    const ep_entity *host = ep_host_of(entity->course.frame);
    bool may_cross = has_crossed(state, entity, host);
    EP_LIST_EACH (link, hulls_beside(entity)) {
        may_cross = may_cross || has_crossed(state, entity, ep_hull_of(link));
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
        ep_schedule_now(state, ep_entity_of(member));
    }
}

void ep_disturb_zones(ep_state *state, const ep_entity *owner)
{
    if (!has_zones(owner) || state->is_forecast) {
        return;
    }
    if (ep_has_contact(owner->course.frame)) {
        schedule_members(state, owner->course.frame);
    }
    if (owner->interior != NULL) {
        schedule_members(state, &owner->interior->frame);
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
