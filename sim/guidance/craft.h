// A ship as guidance sees it: a point mass with engines, near one body.
//
// Guidance knows no entity. Times in this folder are seconds from now, and vectors are in the body's inertial frame
// unless they are said to be in its fixed one.
#pragma once

#include "epicycle/limits.h"
#include "sim/math/quaternion.h"
#include "sim/universe/body.h"

typedef struct ep_craft {
    const ep_body *body; ///< NULL between the stars.
    ep_quat ground;      ///< The orientation of the body's fixed frame, now.
    double time;         ///< The world's, now.
    double tick;         ///< Seconds for which a setting of the controls holds.
    ep_vec3 thrust;      ///< Newtons along each of its axes.
    double mass, dry_mass;
    double exhaust_velocity; ///< 0 if propellant is no limit.
    double drag_area;
    double reach;       ///< No part of it is farther than this from its centre.
    double floor;       ///< The radius below which it cannot coast.
    double turn_time;   ///< Seconds for a quarter turn, from rest to rest.
    double burn_notice; ///< Seconds that a finite burn needs before it lights.
    double haste;       ///< 1, or less for a ship that must save propellant by waiting.
    uint64_t *steps;    ///< The work done so far, which copies of the craft share.
} ep_craft;

/// A burn to be queued, centred `wait` seconds from now.
typedef struct ep_next_burn {
    double wait;
    ep_vec3 delta_v;
} ep_next_burn;

/// Counts so many evaluations of a force, a conic or the like.
static inline void ep_craft_count(const ep_craft *craft, uint64_t steps)
{
    *craft->steps += steps;
}

/// Once this is true, every rehearsal and search ends at once, with no result.
static inline bool ep_is_out_of_steps(const ep_craft *craft)
{
    return *craft->steps > EP_MAX_GUIDANCE_STEPS;
}

/// What is left, by the rocket equation. Infinite if propellant is no limit.
double ep_craft_delta_v(const ep_craft *craft);

/// Lightens the craft by the propellant for a change of speed. A rehearsal may overdraw, so it stops at the dry mass.
void ep_craft_spend(ep_craft *craft, double delta_v);

/// Drag over the square of the speed through the air, at a distance from the centre.
double ep_craft_drag(const ep_craft *craft, double radius);

/// The acceleration of gravity and drag.
ep_vec3 ep_craft_pull(const ep_craft *craft, ep_point point);

/// The same in the body's fixed frame, with the centrifugal and Coriolis terms.
ep_vec3 ep_craft_pull_over_ground(const ep_craft *craft, ep_point point);

/// A point of the inertial frame, `seconds` from now, in the fixed frame.
ep_point ep_craft_over_ground(const ep_craft *craft, ep_point point, double seconds);

/// Where a point of the fixed frame is, `seconds` from now.
ep_vec3 ep_craft_ground_at(const ep_craft *craft, ep_vec3 fixed, double seconds);

/// The ground's distance from the centre, beneath a point of the fixed frame.
double ep_craft_ground_radius(const ep_craft *craft, ep_vec3 fixed);

/// What a rehearsal keeps between itself and the ground, for all that lies between its samples. `distance` is from
/// where it leaves the ground or comes down, about which more is known.
double ep_craft_ground_margin(const ep_craft *craft, double distance);

/// The longest step that a rehearsal can take at a point of the fixed frame, and stay accurate in orbit and in air.
double ep_craft_longest_step(const ep_craft *craft, ep_point over_ground);

/// The acceleration that an engine is used at near the ground. On a small moon it is far less than the engine has,
/// so that a launch or a landing leaves time to turn.
double ep_craft_working_acceleration(const ep_craft *craft, double thrust);

static inline bool ep_craft_feels_air(const ep_craft *craft)
{
    return craft->body->def->atmosphere != NULL && craft->drag_area > 0;
}

/// Whether it can push every way without turning.
static inline bool ep_craft_can_translate(const ep_craft *craft)
{
    return craft->thrust.x > 0 && craft->thrust.y > 0 && craft->thrust.z > 0;
}

/// Seconds of the main engine for a change of speed, at most.
static inline double ep_craft_burn_time(const ep_craft *craft, double delta_v)
{
    return delta_v * craft->mass / craft->thrust.z;
}

/// The most that one finite burn can give at a radius, and still be like an impulse.
double ep_craft_longest_burn(const ep_craft *craft, double radius);

/// What it is worth, in metres per second, not to wait so long. It makes a near window win over a slightly better one.
double ep_craft_impatience(const ep_craft *craft, double radius, double seconds);

/// Whether a coast from `point`, which it passes `wait` seconds from now, enters a moon's sphere within `seconds`.
bool ep_craft_meets_moon(const ep_craft *craft, ep_point point, double wait, double seconds);

static inline double ep_gravity_at_radius(const ep_body *body, double radius)
{
    return body->def->gm / (radius * radius);
}

static inline double ep_circular_speed(const ep_body *body, double radius)
{
    return sqrt(body->def->gm / radius);
}

static inline double ep_circular_period(const ep_body *body, double radius)
{
    return EP_TAU * radius / ep_circular_speed(body, radius);
}

static inline double ep_angle_between(ep_vec3 a, ep_vec3 b)
{
    return ep_atan2(ep_length(ep_cross(a, b)), ep_dot(a, b));
}

/// The speed from which `braking` stops within `distance`. Over the last `lag` seconds it is in proportion instead,
/// which a controller can follow without overshoot.
static inline double ep_stopping_speed(double distance, double braking, double lag)
{
    return sqrt(2 * braking * distance + braking * lag * braking * lag) - braking * lag;
}
