#include "sim/contact/mover.h"
#include "sim/contact/collide.h"

/// The cosine of 50 degrees, the steepest ground that can be stood on.
static const double STEEPEST = 0.6427876096865394;

/// Metres per second squared, with which legs start and stop.
static const double GRIP = 20;

/// Metres per second at which legs rise onto a step, or come down from one, beyond what the slope needs.
static const double CLIMB_SPEED = 2;

static const double ESCAPE_SPEED = 2;

static bool walks(const ep_solid *solid)
{
    return solid->is_awake && solid->legs.length > 0;
}

static void start_probe(ep_solid *solid, const ep_land *land, double seconds)
{
    ep_legs *legs = &solid->legs;
    ep_vec3 origin = solid->figure.position;
    legs->probe =
        (ep_ray){origin, ep_scale(solid->up, -1), legs->length + legs->step + ep_length(solid->velocity) * seconds};
    legs->footing_velocity = EP_ZERO;
    ep_vec3 normal = EP_ZERO;
    double height = land->context != NULL ? land->height(land->context, origin, &normal) : INFINITY;
    if (height < legs->probe.length) {
        legs->probe.length = height;
        legs->probe.normal = normal;
    }
}

static ep_figure crawling(const ep_solid *solid)
{
    const ep_figure *whole = &solid->figure;
    return (ep_figure){{.radius = whole->shape.radius},
                       ep_add_scaled(whole->position, solid->up, -whole->shape.half.y),
                       whole->orientation};
}

static bool is_under(const ep_solid *solid, const ep_figure *other)
{
    static const double OVERHEAD = 0.95;
    ep_manifold touch = ep_collide(&solid->figure, other, 0);
    if (touch.separation >= -solid->figure.shape.radius) {
        return solid->legs.is_grounded && touch.separation < 0 && ep_dot(touch.normal, solid->up) > OVERHEAD;
    }
    ep_figure low = crawling(solid);
    return ep_dot(touch.normal, solid->up) > OVERHEAD || ep_collide(&low, other, 0).separation > 0;
}

/// Legs can bear no load, so they get out from under one, and keep to the way that they have begun.
static void feel_overhead(ep_solid *solid, const ep_solid *other)
{
    if (walks(solid) && !ep_are_clearly_apart(&solid->figure, &other->figure, EP_ZERO, 0) &&
        is_under(solid, &other->figure)) {
        ep_vec3 going = ep_flatten(ep_sub(solid->velocity, other->velocity), solid->up);
        ep_vec3 away = ep_length(going) > 0.1
                           ? going
                           : ep_flatten(ep_sub(solid->figure.position, other->figure.position), solid->up);
        solid->legs.escape = ep_length(away) > 1e-3 ? ep_unit(away) : ep_rotate(solid->figure.orientation, EP_RIGHT);
        solid->legs.must_crawl |= !ep_is_dynamic(other);
    }
}

static void probe_solid(ep_solid *solid, const ep_solid *other)
{
    feel_overhead(solid, other);
    ep_ray *probe = &solid->legs.probe;
    if (walks(solid) && other->legs.length == 0 && ep_cast_ray(probe, &other->figure)) {
        solid->legs.footing_velocity =
            ep_solid_velocity_at(other, ep_add_scaled(probe->origin, probe->direction, probe->length));
    }
}

/// Feet that were on the ground follow it down a step. Others have to fall to it.
static bool finds_footing(const ep_solid *solid, ep_vec3 drift, double seconds)
{
    const ep_legs *legs = &solid->legs;
    double gap = legs->probe.length - legs->length;
    double sinking = -ep_dot(drift, legs->probe.normal);
    return ep_dot(legs->probe.normal, solid->up) >= STEEPEST &&
           (legs->is_grounded ? gap <= legs->step : sinking >= 0 && gap <= sinking * seconds + 1e-3);
}

static void stride(ep_solid *solid, double seconds)
{
    ep_legs *legs = &solid->legs;
    ep_vec3 drift = ep_sub(solid->velocity, legs->footing_velocity);
    bool was_grounded = legs->is_grounded;
    legs->is_grounded = finds_footing(solid, drift, seconds);
    if (!legs->is_grounded) {
        return;
    }
    legs->impact = was_grounded ? 0 : -ep_dot(drift, legs->probe.normal);
    ep_vec3 level = ep_flatten(drift, solid->up);
    ep_vec3 wanted = ep_is_zero(legs->stride) ? ep_scale(legs->escape, ESCAPE_SPEED) : legs->stride;
    level = ep_add(level, ep_limited(ep_sub(wanted, level), GRIP * seconds));
    double along_slope = -ep_dot(level, legs->probe.normal) / ep_dot(solid->up, legs->probe.normal);
    double rise =
        along_slope + ep_clamp((legs->length - legs->probe.length) / seconds, -CLIMB_SPEED - legs->impact, CLIMB_SPEED);
    if (legs->jump_speed > 0) {
        rise = ep_max(along_slope, 0) + legs->jump_speed;
        legs->is_grounded = false;
    } else {
        solid->acceleration = EP_ZERO;
    }
    solid->velocity = ep_add(legs->footing_velocity, ep_add_scaled(level, solid->up, rise));
}

void ep_move_legs(ep_scene *scene, const ep_pairs *pairs, double seconds)
{
    bool has_walkers = false;
    EP_EACH (solid, &scene->solids) {
        if (walks(solid)) {
            start_probe(solid, &scene->land, seconds);
            has_walkers = true;
        }
    }
    if (!has_walkers) {
        return;
    }
    EP_EACH (pair, pairs) {
        probe_solid(&scene->solids.items[pair->first], &scene->solids.items[pair->second]);
        probe_solid(&scene->solids.items[pair->second], &scene->solids.items[pair->first]);
    }
    EP_EACH (solid, &scene->solids) {
        if (walks(solid)) {
            stride(solid, seconds);
        }
        if (solid->legs.must_crawl) {
            solid->figure = crawling(solid);
        }
    }
}
