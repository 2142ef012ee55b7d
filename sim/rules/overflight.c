#include "sim/rules/overflight.h"

#include "sim/rules/membership.h"
#include "sim/rules/safe_time.h"
#include "sim/rules/volume.h"

/// Metres, for rounding and for the difference between a tick's arc and its chord.
static const double MARGIN = 2;

/// With its zones, and those of all that stands on it.
static double range_of(const ep_entity *hull)
{
    double range = ep_entity_range(hull);
    EP_LIST_EACH (link, ep_hulls_on(hull)) {
        const ep_entity *guest = ep_hull_of(link);
        range = ep_max(range, ep_length(guest->course.point.position) + range_of(guest));
    }
    return range;
}

/// How far it reaches from the centre of its body.
static double top_of(const ep_entity *hull)
{
    ep_frame *surface = hull->course.frame;
    return ep_length(ep_reframe_position(hull->course.point.position, surface, surface->parent, ep_at_tick(0))) +
           range_of(hull);
}

bool ep_is_landmark(const ep_entity *entity)
{
    return (ep_is_structure(entity) || entity->class->zone_count > 0) &&
           entity->course.frame->kind == EP_FRAME_SURFACE &&
           top_of(entity) > ep_body_top(ep_body_of(entity->course.frame)) + EP_NEAR_GROUND;
}

/// An upper bound on a coast's speed over the ground, while it is within `radius` of the centre.
static double greatest_speed(const ep_entity *entity, const ep_body *body, double radius)
{
    const ep_conic *conic = &entity->course.conic;
    return ep_conic_speed_at(conic, ep_max(conic->periapsis, body->def->radius)) + fabs(ep_body_spin(body)) * radius;
}

/// The distance from the body's centre beyond which nothing on its ground is looked for.
static double ceiling_for(const ep_state *state, const ep_entity *entity, const ep_body *body)
{
    double ceiling = body->def->radius + body->terrain.highest + EP_SURFACE_SPAN + state->widest_zone +
                     ep_entity_range(entity) + MARGIN;
    return ceiling + 2 * greatest_speed(entity, body, ceiling) / ep_state_hz(state);
}

bool ep_may_overfly(const ep_state *state, const ep_entity *entity)
{
    const ep_body *body = ep_centre_of(entity->course.frame);
    return body != NULL && body->fixed.population > 0 && !state->is_forecast &&
           entity->course.conic.periapsis <= ceiling_for(state, entity, body);
}

/// From a point of the body's fixed frame to the nearest thing in a surface frame that the entity could meet.
static double gap_to(ep_frame *surface, const ep_entity *entity, ep_vec3 fixed)
{
    ep_vec3 position = ep_reframe_position(fixed, surface->parent, surface, ep_at_tick(0));
    double gap = entity->class->zone_count > 0 ? ep_length(position) - EP_SURFACE_SPAN : INFINITY;
    EP_LIST_EACH (link, &ep_occupants_of(surface)->hulls) {
        const ep_entity *hull = ep_hull_of(link);
        if (ep_is_landmark(hull)) {
            gap = ep_min(gap, ep_distance(position, hull->course.point.position) - range_of(hull));
        }
    }
    return gap;
}

double ep_time_to_overflight(const ep_state *state, const ep_entity *entity)
{
    if (!ep_may_overfly(state, entity)) {
        return INFINITY;
    }
    ep_body *body = ep_centre_of(entity->course.frame);
    double ceiling = ceiling_for(state, entity, body);
    double descent = ep_time_to_radius(state, &entity->course, ep_now(state), ceiling);
    if (descent * ep_state_hz(state) >= 2) {
        return descent;
    }
    ep_vec3 position = ep_pose_in(state, entity, &body->fixed).position;
    double gap = INFINITY;
    EP_LIST_EACH (link, &body->fixed.children) {
        ep_frame *surface = EP_CONTAINER(link, ep_frame, sibling);
        if (ep_occupants_of(surface)->member_count > 0) {
            gap = ep_min(gap, gap_to(surface, entity, position));
        }
    }
    // In inertial axes, where the ground moves no faster than it would at the ceiling.
    double seconds = (gap - ep_entity_range(entity) - MARGIN) / greatest_speed(entity, body, ceiling);
    return ep_max(seconds - 2.0 / ep_state_hz(state), 0);
}

void ep_disturb_overflights(ep_state *state, ep_entity *entity)
{
    const ep_entity *base = ep_outermost(entity);
    if (base->course.frame->kind != EP_FRAME_SURFACE || state->is_forecast) {
        return;
    }
    const ep_occupants *overhead = ep_occupants_of(&ep_body_of(base->course.frame)->inertial);
    if (ep_is_hull(entity) && ep_is_landmark(base)) {
        EP_LIST_EACH (member, &overhead->coasts) {
            if (ep_may_overfly(state, ep_entity_of(member))) {
                ep_schedule_now(state, ep_entity_of(member));
            }
        }
    } else if (state->widest_zone > 0) {
        EP_LIST_EACH (link, &overhead->active) {
            ep_entity *other = EP_CONTAINER(link, ep_entity_cold, among_active)->entity;
            if (other->class->zone_count > 0 && ep_may_overfly(state, other)) {
                ep_schedule_now(state, other);
            }
        }
    }
}
