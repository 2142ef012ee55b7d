#include "sim/transfer/trajectory.h"

#include "sim/math/quaternion.h"
#include "sim/orbit/elements.h"
#include "sim/orbit/lambert.h"

_Static_assert(EP_VARY_SECOND_CORRECTION < (int)EP_MOST_UNKNOWNS, "each variable needs a place");

/// A path must be able to rise this far past a sphere's edge, so that rounding cannot decide whether it crosses.
static const double CLEARLY_OUT = 1.01;

/// A loop that would rise more than this above its proper apoapsis is turned back there.
static const double HIGHEST_LOOP = 1.6;

/// One end on its way out. At the arrival, its time and its velocities are the true ones negated.
typedef struct climb {
    const ep_route *route;
    const double *values;
    int end, level;
    double time;
    ep_point point;
    ep_impulse impulses[3];
    int count;
    double trespass, misshape;
    bool falls_short; ///< Of the edge of some sphere.
} climb;

static const ep_route_level *level_of(const climb *ship)
{
    return &ship->route->ends[ship->end].levels[ship->level];
}

static const double *own_values(const climb *ship)
{
    return &ship->values[ship->end == EP_DEPARTURE ? 0 : EP_END_VARIABLES];
}

ep_conic ep_level_orbit(const ep_route *route, const double *values, int end, int level)
{
    const ep_conic *orbit = &route->ends[end].levels[level].orbit;
    if (end == EP_DEPARTURE || level > 0) {
        return *orbit;
    }
    return ep_conic_from_elements(orbit->gm, &(ep_orbit){.periapsis = orbit->periapsis,
                                                         .inclination_deg = values[EP_VARY_INCLINATION_DEG],
                                                         .ascending_node_deg = values[EP_VARY_NODE_DEG]});
}

/// Where the present level's orbit is now.
static ep_point host_of(const climb *ship, const ep_trajectory_form *form)
{
    const double *values = own_values(ship);
    double sense = ep_sense_of(ship->end);
    double seconds = sense * ship->time;
    if (!form->is_locked[ship->end][ship->level]) {
        seconds = values[EP_VARY_PHASE + ship->level] + (seconds - values[EP_VARY_TIME]);
    }
    ep_conic orbit = ep_level_orbit(ship->route, ship->values, ship->end, ship->level);
    ep_point host = ep_conic_at(&orbit, seconds);
    return (ep_point){.position = host.position, .velocity = ep_scale(host.velocity, sense)};
}

void ep_orbital_axes(ep_point point, ep_vec3 axes[3])
{
    axes[0] = ep_unit(ep_is_zero(point.velocity) ? point.position : point.velocity);
    axes[1] = ep_unit(ep_cross(point.position, axes[0]));
    axes[1] = ep_is_zero(axes[1]) ? ep_perpendicular(axes[0]) : axes[1];
    axes[2] = ep_cross(axes[0], axes[1]);
}

static void burn_to(climb *ship, ep_vec3 velocity)
{
    ep_vec3 after = ship->end == EP_DEPARTURE ? velocity : ep_scale(ship->point.velocity, -1);
    ship->impulses[ship->count++] = (ep_impulse){.time = ep_sense_of(ship->end) * ship->time,
                                                 .end = ship->end,
                                                 .level = ship->level,
                                                 .after = {.position = ship->point.position, .velocity = after},
                                                 .delta_v = ep_sub(velocity, ship->point.velocity)};
    ship->point.velocity = velocity;
}

static void burn_by(climb *ship, const double *parts)
{
    ep_vec3 axes[3];
    ep_orbital_axes(ship->point, axes);
    burn_to(ship, ep_add(ship->point.velocity,
                         ep_add_scaled(ep_combine(axes[0], parts[0], axes[1], parts[1]), axes[2], parts[2])));
}

static double overshoot(const ep_route_level *level, double radius)
{
    return ep_max(1 - level->edge / (CLEARLY_OUT * radius), 0);
}

/// How far an arc goes under the level's floor, or out of its sphere by its apoapsis.
static double trespass_of(const ep_route_level *level, const ep_conic *conic, double seconds)
{
    double end = conic->phase + seconds;
    bool passes_periapsis = conic->phase < 0 ? end > 0 : end > conic->period;
    double under = passes_periapsis && conic->periapsis < level->floor ? 1 - conic->periapsis / level->floor : 0;
    return under + (end > conic->period / 2 ? overshoot(level, ep_conic_apoapsis(conic)) : 0);
}

static void coast(climb *ship, const ep_conic *conic, double seconds)
{
    ship->trespass += trespass_of(level_of(ship), conic, seconds);
    ship->point = ep_conic_at(conic, seconds);
    ship->time += seconds;
}

static bool leave_sphere(climb *ship, const ep_trajectory_form *form, bool is_on_ticks)
{
    const ep_route_level *level = level_of(ship);
    ep_conic conic = ep_conic_through(level->gm, ship->point);
    // One that falls short goes on from as far as it gets, and pays for that, so that the search can find its way back.
    double reach = ep_conic_apoapsis(&conic) / CLEARLY_OUT;
    double crossing = conic.phase;
    ep_conic_phase_at_radius(&conic, is_on_ticks ? level->edge : ep_min(reach, level->edge), &crossing);
    ship->trespass += ep_max(1 - reach / level->edge, 0);
    ship->falls_short = ship->falls_short || reach < level->edge;
    double seconds = crossing - conic.phase;
    if (!(seconds > 0)) {
        return false;
    }
    if (is_on_ticks) {
        // The first tick after the crossing, which in reversed time is the last before it.
        int hz = ship->route->tick_hz;
        seconds = (floor((ship->time + seconds) * hz) + (ship->end == EP_DEPARTURE)) / hz - ship->time;
    }
    coast(ship, &conic, seconds);
    ship->level++;
    ep_point host = host_of(ship, form);
    ship->point = (ep_point){.position = ep_add(host.position, ep_rotate(level->tilt, ship->point.position)),
                             .velocity = ep_add(host.velocity, ep_rotate(level->tilt, ship->point.velocity))};
    return true;
}

/// Rises to the apoapsis, and burns there for a low periapsis in another plane.
static bool turn_at_apoapsis(climb *ship)
{
    const ep_route_level *level = level_of(ship);
    ep_conic conic = ep_conic_through(level->gm, ship->point);
    double high = ep_high_radius(level);
    double top = conic.period / 2;
    ep_conic_phase_at_radius(&conic, HIGHEST_LOOP * high, &top);
    if (!(top > conic.phase && isfinite(top) && conic.momentum > 0)) {
        return false;
    }
    ship->misshape = conic.beta * (high + level->orbit.periapsis) / (2 * level->gm) - 1;
    coast(ship, &conic, top - conic.phase);
    ep_vec3 up = ep_unit(ship->point.position);
    ep_vec3 ahead = ep_rotate(ep_turn(up, own_values(ship)[EP_VARY_ROLL]), ep_cross(ep_conic_normal(&conic), up));
    double radius = ep_length(ship->point.position);
    burn_to(ship, ep_scale(ahead, ep_apsis_speed(level->gm, radius, ep_low_radius(level))));
    return radius > ep_low_radius(level);
}

static bool kick_at_periapsis(climb *ship, ep_escape escape)
{
    /// A lower dive always gains, so it is held to its height more firmly than a loop is.
    static const double FIRMNESS = 10;
    const ep_route_level *level = level_of(ship);
    ep_conic conic = ep_conic_through(level->gm, ship->point);
    double seconds = conic.phase < 0 ? -conic.phase : conic.period - conic.phase;
    if (!(isfinite(seconds) && conic.periapsis > 0)) {
        return false;
    }
    if (escape == EP_ESCAPE_DIVE) {
        ship->misshape = FIRMNESS * (sqrt(conic.periapsis / ep_low_radius(level)) - 1);
    }
    coast(ship, &conic, seconds);
    burn_by(ship, &own_values(ship)[EP_VARY_KICK]);
    return true;
}

static bool climb_out(climb *ship, const ep_trajectory_form *form, bool is_on_ticks)
{
    int depth = ship->route->ends[ship->end].depth;
    ep_escape escape = form->escapes[ship->end];
    ship->time = ep_sense_of(ship->end) * own_values(ship)[EP_VARY_TIME];
    ship->point = host_of(ship, form);
    burn_by(ship, &own_values(ship)[EP_VARY_BURN]);
    while (ship->level < depth) {
        if (ship->level == depth - 1 && escape != EP_ESCAPE_DIRECT &&
            !((escape == EP_ESCAPE_DIVE || turn_at_apoapsis(ship)) && kick_at_periapsis(ship, escape))) {
            return false;
        }
        if (!leave_sphere(ship, form, is_on_ticks)) {
            return false;
        }
    }
    return true;
}

bool ep_fly_end(const ep_route *route, const ep_trajectory_form *form, const double *values, int end, double *time)
{
    climb ship = {.route = route, .values = values, .end = end};
    bool is_out = climb_out(&ship, form, false);
    *time = ep_sense_of(end) * ship.time;
    return is_out && !ship.falls_short;
}

bool ep_join_points(double gm, ep_vec3 from, ep_vec3 to, double seconds, ep_vec3 *departure, ep_vec3 *arrival)
{
    ep_vec3 pole = ep_unit(ep_cross(from, to));
    ep_transfer arc = {0};
    bool is_joined =
        ep_solve_lambert(gm, from, to, seconds, ep_is_zero(pole) ? ep_perpendicular(ep_unit(from)) : pole, &arc);
    *departure = arc.departure;
    *arrival = arc.arrival;
    return is_joined;
}

/// Carries both ends on to their corrections, and appends those.
static bool cruise(climb ends[2], ep_trajectory *trajectory)
{
    const double *values = ends[EP_DEPARTURE].values;
    const ep_route_level *level = level_of(&ends[EP_DEPARTURE]);
    double seconds = -ends[EP_ARRIVAL].time - ends[EP_DEPARTURE].time;
    double before = values[EP_VARY_FIRST_CORRECTION] * seconds;
    double between = values[EP_VARY_SECOND_CORRECTION] * (seconds - before);
    if (!(seconds > 0)) {
        return false;
    }
    for (int end = 0; end < 2; end++) {
        ep_conic conic = ep_conic_through(level->gm, ends[end].point);
        coast(&ends[end], &conic, end == EP_DEPARTURE ? before : seconds - before - between);
    }
    ep_point first = ends[EP_DEPARTURE].point;
    ep_point second = {ends[EP_ARRIVAL].point.position, ep_scale(ends[EP_ARRIVAL].point.velocity, -1)};
    ep_point joining = first;
    ep_vec3 joined;
    if (!ep_join_points(level->gm, first.position, second.position, between, &joining.velocity, &joined)) {
        return false;
    }
    ep_conic arc = ep_conic_through(level->gm, joining);
    trajectory->trespass = trespass_of(level, &arc, between) + overshoot(level, ep_length(first.position)) +
                           overshoot(level, ep_length(second.position));
    trajectory->correction = trajectory->count;
    trajectory->impulses[trajectory->count++] = (ep_impulse){.time = ends[EP_DEPARTURE].time,
                                                             .level = ends[EP_DEPARTURE].level,
                                                             .after = joining,
                                                             .delta_v = ep_sub(joining.velocity, first.velocity)};
    trajectory->impulses[trajectory->count++] = (ep_impulse){.time = -ends[EP_ARRIVAL].time,
                                                             .level = ends[EP_DEPARTURE].level,
                                                             .after = second,
                                                             .delta_v = ep_sub(second.velocity, joined)};
    return true;
}

bool ep_trajectory_of(const ep_route *route, const ep_trajectory_form *form, const double *values, bool is_on_ticks,
                      ep_trajectory *trajectory)
{
    climb ends[2];
    for (int end = 0; end < 2; end++) {
        ends[end] = (climb){.route = route, .values = values, .end = end};
        if (!climb_out(&ends[end], form, is_on_ticks)) {
            return false;
        }
        trajectory->misshape[end] = ends[end].misshape;
    }
    trajectory->count = 0;
    for (int i = 0; i < ends[EP_DEPARTURE].count; i++) {
        trajectory->impulses[trajectory->count++] = ends[EP_DEPARTURE].impulses[i];
    }
    if (!cruise(ends, trajectory)) {
        return false;
    }
    for (int i = ends[EP_ARRIVAL].count - 1; i >= 0; i--) {
        trajectory->impulses[trajectory->count++] = ends[EP_ARRIVAL].impulses[i];
    }
    trajectory->trespass += ends[EP_DEPARTURE].trespass + ends[EP_ARRIVAL].trespass;
    return true;
}
