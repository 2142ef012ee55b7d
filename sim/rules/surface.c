#include "sim/rules/surface.h"

#include "sim/base/assert.h"
#include "sim/rules/scene_builder.h"

/// Metres from its origin within which a surface frame takes in newcomers, and beyond which its members move on.
static const double SURFACE_RADIUS = 2000;
static const double LEAVING_RADIUS = 2200;

/// Metres of gap within which two things could touch, if they are slow.
static const double NEAR = 4;

static bool is_senior(const ep_entity *a, const ep_entity *b)
{
    return b == NULL || (ep_is_hull(a) != ep_is_hull(b) ? ep_is_hull(a) : a->id < b->id);
}

static const ep_entity *senior_in(const ep_frame *frame)
{
    const ep_entity *senior = NULL;
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        if (is_senior(ep_entity_of(member), senior)) {
            senior = ep_entity_of(member);
        }
    }
    return senior;
}

ep_frame *ep_surface_beneath(const ep_state *state, ep_body *body, ep_vec3 position)
{
    ep_frame *shared = NULL;
    ep_frames near = {0};
    ep_find_surfaces(&state->universe->surface_index, &body->fixed, position, SURFACE_RADIUS, &near);
    EP_EACH (surface, &near) {
        if (ep_occupants_of(*surface)->member_count > 0 &&
            (shared == NULL || is_senior(senior_in(*surface), senior_in(shared)))) {
            shared = *surface;
        }
    }
    free(near.items);
    return shared != NULL ? shared : ep_universe_surface(state->universe, body, ep_site_beneath(position));
}

static double sweep_of(const ep_state *state, const ep_entity *entity)
{
    return ep_entity_extent(entity) + NEAR / 2 + 2 * ep_length(entity->course.point.velocity) / ep_state_hz(state);
}

static bool could_touch(const ep_state *state, const ep_entity *entity, ep_vec3 position, double sweep)
{
    return ep_distance(entity->course.point.position, position) < sweep + sweep_of(state, entity);
}

/// The most senior entity in another surface frame that this one could touch, or NULL.
static ep_entity *foreign_neighbour(ep_state *state, const ep_entity *entity)
{
    ep_frame *own = entity->course.frame;
    ep_vec3 fixed = ep_reframe_position(entity->course.point.position, own, own->parent, ep_at_tick(0));
    double sweep = sweep_of(state, entity);
    ep_entity *neighbour = NULL;
    ep_frames *near = &ep_workspace_of(state)->surfaces;
    ep_find_surfaces(&state->universe->surface_index, own->parent, fixed, 2 * LEAVING_RADIUS + sweep, near);
    for (size_t i = 0; i < near->count; i++) {
        ep_frame *surface = near->items[i];
        if (surface == own) {
            continue;
        }
        ep_vec3 position = ep_reframe_position(fixed, own->parent, surface, ep_at_tick(0));
        EP_LIST_EACH (member, &ep_occupants_of(surface)->members) {
            ep_entity *other = ep_entity_of(member);
            if (could_touch(state, other, position, sweep) && is_senior(other, neighbour)) {
                neighbour = other;
            }
        }
    }
    return neighbour;
}

/// All in the entity's frame that is joined to it by a chain of near things, by id. Returns the most senior.
static const ep_entity *gather(const ep_state *state, ep_entity *entity, ep_entities *group)
{
    ep_entities rest = {0};
    EP_LIST_EACH (member, &ep_occupants_of(entity->course.frame)->members) {
        if (ep_entity_of(member) != entity) {
            EP_PUSH(&rest, ep_entity_of(member));
        }
    }
    EP_PUSH(group, entity);
    const ep_entity *senior = entity;
    for (size_t next = 0; next < group->count; next++) {
        const ep_entity *known = group->items[next];
        double sweep = sweep_of(state, known);
        if (is_senior(known, senior)) {
            senior = known;
        }
        for (size_t i = rest.count; i-- > 0;) {
            if (could_touch(state, rest.items[i], known->course.point.position, sweep)) {
                EP_PUSH(group, rest.items[i]);
                rest.items[i] = rest.items[--rest.count];
            }
        }
    }
    free(rest.items);
    ep_sort_by_id(group);
    return senior;
}

static bool has_strayed(const ep_entity *entity)
{
    return !ep_is_hull(entity) && ep_length(entity->course.point.position) > LEAVING_RADIUS;
}

ep_frame *ep_regroup(ep_state *state, ep_entity *entity, ep_entities *group)
{
    assert(entity->course.frame->kind == EP_FRAME_SURFACE && group->count == 0);
    ep_frame *own = entity->course.frame;
    bool is_alone = own->parent->children.first->next == NULL;
    ep_entity *neighbour = is_alone ? NULL : foreign_neighbour(state, entity);
    if (neighbour != NULL) {
        bool gives_way = is_senior(senior_in(neighbour->course.frame), senior_in(own));
        gather(state, gives_way ? entity : neighbour, group);
        return gives_way ? neighbour->course.frame : own;
    }
    const ep_entity *senior = has_strayed(entity) ? gather(state, entity, group) : entity;
    if (!has_strayed(senior)) {
        return NULL;
    }
    return ep_surface_beneath(state, ep_body_of(own),
                              ep_reframe_position(senior->course.point.position, own, own->parent, ep_at_tick(0)));
}
