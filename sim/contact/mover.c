#include "sim/contact/mover.h"
#include "sim/contact/collide.h"

/// The cosine of 50 degrees, the steepest ground that can be stood on.
static const double STEEPEST = 0.6427876096865394;

/// Metres per second squared, with which legs start and stop.
static const double GRIP = 20;

/// Metres per second at which legs rise onto a step, or come down from one, beyond what the slope needs.
static const double CLIMB_SPEED = 2;

static const double ESCAPE_SPEED = 2;

static bool walks(const ep_rigid_body *rigid)
{
    return rigid->is_awake && rigid->legs.length > 0;
}

static void start_probe(ep_rigid_body *rigid, const ep_heightfield *heightfield, double seconds)
{
    ep_legs *legs = &rigid->legs;
    ep_vec3 origin = rigid->placed.position;
    legs->probe = (ep_ray){.origin = origin,
                           .direction = ep_scale(rigid->up, -1),
                           .length = legs->length + legs->step + ep_length(rigid->velocity) * seconds};
    legs->footing_velocity = EP_ZERO;
    ep_vec3 normal = EP_ZERO;
    double height =
        heightfield->context != NULL ? heightfield->height(heightfield->context, origin, &normal) : INFINITY;
    if (height < legs->probe.length) {
        legs->probe.length = height;
        legs->probe.normal = normal;
    }
}

static ep_placed_shape crawling(const ep_rigid_body *rigid)
{
    const ep_placed_shape *whole = &rigid->placed;
    return (ep_placed_shape){.shape = {.radius = whole->shape.radius},
                             .position = ep_add_scaled(whole->position, rigid->up, -whole->shape.half.y),
                             .orientation = whole->orientation};
}

static bool is_under(const ep_rigid_body *rigid, const ep_placed_shape *other)
{
    static const double OVERHEAD = 0.95;
    ep_manifold touch = ep_collide(&rigid->placed, other, 0);
    if (touch.separation >= -rigid->placed.shape.radius) {
        return rigid->legs.is_grounded && touch.separation < 0 && ep_dot(touch.normal, rigid->up) > OVERHEAD;
    }
    ep_placed_shape low = crawling(rigid);
    return ep_dot(touch.normal, rigid->up) > OVERHEAD || ep_collide(&low, other, 0).separation > 0;
}

/// Legs can bear no load, so they get out from under one, and keep to the way that they have begun.
static void feel_overhead(ep_rigid_body *rigid, const ep_rigid_body *other)
{
    if (walks(rigid) && !ep_are_clearly_apart(&rigid->placed, &other->placed, EP_ZERO, 0) &&
        is_under(rigid, &other->placed)) {
        ep_vec3 going = ep_flatten(ep_sub(rigid->velocity, other->velocity), rigid->up);
        ep_vec3 away = ep_length(going) > 0.1
                           ? going
                           : ep_flatten(ep_sub(rigid->placed.position, other->placed.position), rigid->up);
        rigid->legs.escape = ep_length(away) > 1e-3 ? ep_unit(away) : ep_rotate(rigid->placed.orientation, EP_RIGHT);
        rigid->legs.must_crawl |= !ep_is_dynamic(other);
    }
}

static void probe_rigid_body(ep_rigid_body *rigid, const ep_rigid_body *other)
{
    feel_overhead(rigid, other);
    ep_ray *probe = &rigid->legs.probe;
    if (walks(rigid) && other->legs.length == 0 && ep_cast_ray(probe, &other->placed)) {
        rigid->legs.footing_velocity =
            ep_velocity_at(other, ep_add_scaled(probe->origin, probe->direction, probe->length));
    }
}

/// Feet that were on the ground follow it down a step. Others have to fall to it.
static bool finds_footing(const ep_rigid_body *rigid, ep_vec3 drift, double seconds)
{
    const ep_legs *legs = &rigid->legs;
    double gap = legs->probe.length - legs->length;
    double sinking = -ep_dot(drift, legs->probe.normal);
    return ep_dot(legs->probe.normal, rigid->up) >= STEEPEST &&
           (legs->is_grounded ? gap <= legs->step : sinking >= 0 && gap <= sinking * seconds + 1e-3);
}

static void stride(ep_rigid_body *rigid, double seconds)
{
    ep_legs *legs = &rigid->legs;
    ep_vec3 drift = ep_sub(rigid->velocity, legs->footing_velocity);
    bool was_grounded = legs->is_grounded;
    legs->is_grounded = finds_footing(rigid, drift, seconds);
    if (!legs->is_grounded) {
        return;
    }
    legs->impact = was_grounded ? 0 : -ep_dot(drift, legs->probe.normal);
    ep_vec3 level = ep_flatten(drift, rigid->up);
    ep_vec3 wanted = ep_is_zero(legs->stride) ? ep_scale(legs->escape, ESCAPE_SPEED) : legs->stride;
    level = ep_add(level, ep_limited(ep_sub(wanted, level), GRIP * seconds));
    double along_slope = -ep_dot(level, legs->probe.normal) / ep_dot(rigid->up, legs->probe.normal);
    double rise =
        along_slope + ep_clamp((legs->length - legs->probe.length) / seconds, -CLIMB_SPEED - legs->impact, CLIMB_SPEED);
    if (legs->jump_speed > 0) {
        rise = ep_max(along_slope, 0) + legs->jump_speed;
        legs->is_grounded = false;
    } else {
        rigid->acceleration = EP_ZERO;
    }
    rigid->velocity = ep_add(legs->footing_velocity, ep_add_scaled(level, rigid->up, rise));
}

void ep_move_legs(ep_scene *scene, const ep_pairs *pairs, double seconds)
{
    bool has_walkers = false;
    EP_EACH (rigid, &scene->bodies) {
        if (walks(rigid)) {
            start_probe(rigid, &scene->heightfield, seconds);
            has_walkers = true;
        }
    }
    if (!has_walkers) {
        return;
    }
    EP_EACH (pair, pairs) {
        probe_rigid_body(&scene->bodies.items[pair->first], &scene->bodies.items[pair->second]);
        probe_rigid_body(&scene->bodies.items[pair->second], &scene->bodies.items[pair->first]);
    }
    EP_EACH (rigid, &scene->bodies) {
        if (walks(rigid)) {
            stride(rigid, seconds);
        }
        if (rigid->legs.must_crawl) {
            rigid->placed = crawling(rigid);
        }
    }
}
