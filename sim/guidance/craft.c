#include "sim/guidance/craft.h"

double ep_craft_delta_v(const ep_craft *craft)
{
    return craft->exhaust_velocity > 0
               ? craft->exhaust_velocity * ep_log1p((craft->mass - craft->dry_mass) / craft->dry_mass)
               : INFINITY;
}

void ep_craft_spend(ep_craft *craft, double delta_v)
{
    if (craft->exhaust_velocity > 0) {
        craft->mass = ep_max(craft->dry_mass, craft->mass * ep_exp(-delta_v / craft->exhaust_velocity));
    }
}

double ep_craft_drag(const ep_craft *craft, double radius)
{
    return ep_body_air(craft->body, radius) * craft->drag_area / (2 * craft->mass);
}

ep_vec3 ep_craft_pull(const ep_craft *craft, ep_point point)
{
    if (craft->body == NULL) {
        return EP_ZERO;
    }
    ep_vec3 airflow = ep_sub(point.velocity, ep_body_wind(craft->body, point.position));
    return ep_add_scaled(ep_body_gravity(craft->body, point.position), airflow,
                         -ep_craft_drag(craft, ep_length(point.position)) * ep_length(airflow));
}

ep_vec3 ep_craft_pull_over_ground(const ep_craft *craft, ep_point point)
{
    ep_vec3 spin = ep_scale(EP_UP, ep_body_spin(craft->body));
    ep_vec3 turning = ep_cross(spin, ep_add_scaled(ep_cross(spin, point.position), point.velocity, 2));
    return ep_add_scaled(ep_sub(ep_body_gravity(craft->body, point.position), turning), point.velocity,
                         -ep_craft_drag(craft, ep_length(point.position)) * ep_length(point.velocity));
}

static ep_quat ground_after(const ep_craft *craft, double seconds)
{
    return ep_spin(craft->ground, ep_scale(EP_UP, ep_body_spin(craft->body)), seconds);
}

ep_point ep_craft_over_ground(const ep_craft *craft, ep_point point, double seconds)
{
    ep_quat ground = ground_after(craft, seconds);
    return (ep_point){.position = ep_unrotate(ground, point.position),
                      .velocity =
                          ep_unrotate(ground, ep_sub(point.velocity, ep_body_wind(craft->body, point.position)))};
}

ep_vec3 ep_craft_ground_at(const ep_craft *craft, ep_vec3 fixed, double seconds)
{
    return ep_rotate(ground_after(craft, seconds), fixed);
}

double ep_craft_ground_radius(const ep_craft *craft, ep_vec3 fixed)
{
    // A sample of the terrain is as much work as several steps.
    ep_craft_count(craft, 4);
    bool is_sound = ep_dot(fixed, fixed) < INFINITY;
    return craft->body->def->radius + (is_sound ? ep_terrain_height(&craft->body->terrain, ep_unit(fixed)) : 0);
}

double ep_craft_ground_margin(const ep_craft *craft, double distance)
{
    static const double SHARE_OF_DISTANCE = 0.03;
    static const double SHARE_OF_RELIEF = 0.04;
    return craft->reach + ep_min(SHARE_OF_DISTANCE * distance, SHARE_OF_RELIEF * craft->body->def->relief);
}

double ep_craft_longest_step(const ep_craft *craft, ep_point over_ground)
{
    // What may pass in one step: radians of orbit, scale heights, and time constants of drag.
    static const double ARC = 0.03;
    static const double CLIMB = 0.3;
    static const double SLOWING = 0.5;
    const ep_body *body = craft->body;
    double radius = ep_length(over_ground.position);
    double speed = ep_length(over_ground.velocity);
    double step = ARC * radius / ep_max(speed, ep_circular_speed(body, radius));
    if (!ep_craft_feels_air(craft)) {
        return step;
    }
    double gravity = ep_gravity_at_radius(body, radius);
    double climb = fabs(ep_dot(over_ground.velocity, over_ground.position)) / radius;
    double room =
        ep_max(radius - body->def->radius - body->air_ceiling, 0) + CLIMB * body->def->atmosphere->scale_height;
    double drag = ep_craft_drag(craft, radius);
    double rate = ep_max(drag * speed, sqrt(drag * gravity));
    step = ep_min(step, room / sqrt(climb * climb + gravity * room));
    return rate * step > SLOWING ? SLOWING / rate : step;
}

double ep_craft_working_acceleration(const ep_craft *craft, double thrust)
{
    // Beyond this many times the weight, more thrust saves under 1% of the cost.
    static const double MOST_WEIGHTS = 14;
    return ep_min(thrust / craft->mass, MOST_WEIGHTS * ep_gravity_at_radius(craft->body, craft->body->def->radius));
}

double ep_craft_longest_burn(const ep_craft *craft, double radius)
{
    // A burn in a fixed direction over this much of an orbit loses about 1%.
    static const double SHARE_OF_ORBIT = 1.0 / 12;
    return SHARE_OF_ORBIT * ep_circular_period(craft->body, radius) * craft->thrust.z / craft->mass;
}

double ep_craft_impatience(const ep_craft *craft, double radius, double seconds)
{
    static const double SHARE_OF_SPEED = 0.003;
    static const double HOUR = 3600;
    static const double ORBITS = 8;
    double tedium = ep_log1p(seconds / HOUR) + seconds / (ORBITS * ep_circular_period(craft->body, radius));
    return craft->haste * SHARE_OF_SPEED * ep_circular_speed(craft->body, radius) * tedium;
}

/// Conservative advancement. A path that takes too many steps to clear is taken to meet the moon.
static bool meets(const ep_craft *craft, const ep_conic *path, const ep_body *moon, double wait, double seconds)
{
    enum {
        MOST_STEPS = 2000
    };
    double nearest = moon->orbit.periapsis - moon->sphere;
    if (ep_conic_apoapsis(path) < nearest || path->periapsis > ep_conic_apoapsis(&moon->orbit) + moon->sphere) {
        return false;
    }
    double closing = ep_conic_speed_at(path, ep_max(path->periapsis, nearest / 2)) +
                     ep_conic_speed_at(&moon->orbit, moon->orbit.periapsis);
    double elapsed = 0;
    for (int i = 0; i < MOST_STEPS && !ep_is_out_of_steps(craft); i++) {
        elapsed += ep_conic_wait_until_beyond(path, elapsed, ep_max(nearest, 0));
        if (!(elapsed < seconds)) {
            return false;
        }
        ep_craft_count(craft, 2);
        double distance = ep_distance(ep_conic_at(path, elapsed).position,
                                      ep_conic_at(&moon->orbit, craft->time + wait + elapsed).position);
        if (distance < moon->sphere) {
            return true;
        }
        elapsed += ep_min(distance - EP_ENTER_AT * moon->sphere, moon->orbit.periapsis / 2) / closing;
    }
    return true;
}

bool ep_craft_meets_moon(const ep_craft *craft, ep_point point, double wait, double seconds)
{
    ep_conic path = ep_conic_through(craft->body->def->gm, point);
    for (size_t i = 0; i < craft->body->def->body_count; i++) {
        if (meets(craft, &path, &craft->body->children[i], wait, seconds)) {
            return true;
        }
    }
    return false;
}
