// A route: all that the search for a transfer needs to know of a system, copied so that the world may move on.
//
// A transfer climbs out of some spheres of influence, cruises around the innermost body that both of its ends are
// under, and comes down through some more. An arrival is a departure with time reversed, so one type serves for both.
// Times are in seconds from a tick boundary of the caller's choice.
#pragma once

#include "sim/base/assert.h"
#include "sim/orbit/conic.h"

#include <epicycle/limits.h>

/// One sphere on the way, and the orbit in it of the ship, or of the body whose sphere is the level below.
typedef struct ep_route_level {
    ep_conic orbit; ///< With its epoch at time 0. Its `gm` is not always that of the sphere.
    double gm;
    double floor; ///< The radius above which the ship must stay.
    double edge;  ///< The radius at which it passes into the sphere or out of it.
    ep_quat tilt; ///< The sphere's axes in those of the level above.
} ep_route_level;

typedef struct ep_route_end {
    int depth; ///< How many spheres lie between this end and the cruise, whose own level is at this index.
    ep_route_level levels[EP_MAX_BODY_DEPTH + 1];
} ep_route_end;

enum {
    EP_DEPARTURE,
    EP_ARRIVAL
};

typedef struct ep_route {
    ep_route_end ends[2]; ///< The innermost orbit of the arrival is any circle of the right radius.
    int tick_hz;
    double earliest, latest; ///< For the first burn.
    double flight_time;      ///< From the first burn to the last, or 0 to choose it.
    bool has_inclination;
    double inclination_deg; ///< Of the circle.
} ep_route;

static inline const ep_route_level *ep_cruise_level(const ep_route *route, int end)
{
    assert(route->ends[end].depth >= 0);
    return &route->ends[end].levels[route->ends[end].depth];
}

/// How an end gets between its orbit and the edge of its outermost sphere.
typedef enum ep_escape {
    EP_ESCAPE_DIRECT, ///< With one burn.
    EP_ESCAPE_DIVE,   ///< It falls to a low periapsis and burns again there, for the Oberth effect.
    EP_ESCAPE_LOOP,   ///< It first rises to a high apoapsis, where turning the plane and the fall cost little.
    EP_ESCAPE_COUNT,
} ep_escape;

/// The periapsis of a dive or a loop.
static inline double ep_low_radius(const ep_route_level *level)
{
    return ep_min(ep_max(1.02 * level->floor, 1e-4 * level->orbit.periapsis), level->orbit.periapsis);
}

/// The apoapsis of a loop.
static inline double ep_high_radius(const ep_route_level *level)
{
    return level->edge / 2;
}

/// The speed at the apsis `radius` of the ellipse whose other apsis is `other`.
static inline double ep_apsis_speed(double gm, double radius, double other)
{
    return sqrt(2 * gm * other / (radius * (radius + other)));
}

/// The speed at `radius` of a path that crosses the level's edge at `edge_speed`.
static inline double ep_speed_inside(const ep_route_level *level, double radius, double edge_speed)
{
    return sqrt(edge_speed * edge_speed + 2 * level->gm * ep_max(1 / radius - 1 / level->edge, 0));
}
