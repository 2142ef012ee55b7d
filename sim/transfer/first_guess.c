// Each end is worked out from the outside in: the velocity that is wanted at a sphere's edge decides where its orbit
// should be and what it should add there, which is what is wanted at the edge of the next sphere down.
#include "sim/transfer/first_guess.h"

#include "sim/math/quaternion.h"
#include "sim/orbit/elements.h"

enum {
    PLACES = 24, ///< That are tried around an orbit, before the best is refined.
    HALVINGS = 7,
    BOOSTS = 16
};

/// Too slow an exit cannot be had from a wide orbit, so a speed is raised by this until it can.
static const double BOOST = 1.3;

/// What is wanted of one level.
typedef struct aim {
    const ep_route_end *end;
    int level;
    ep_escape escape;
    double sense;
    ep_conic orbit;
    ep_vec3 exit; ///< The velocity at the edge, in the level's axes.
} aim;

/// One way to get it.
typedef struct way {
    double angle; ///< Of the orbit, from its periapsis.
    ep_point host;
    ep_vec3 velocity; ///< With which the ship leaves the host.
    double roll, kick;
    double cost;
} way;

/// The velocity at `position` of the conic that has the velocity `exit` at the level's edge. There are two, which
/// leave on either `side` of the centre. It follows from the eccentricity vector, in the plane of the two vectors.
static bool velocity_for_exit(const ep_route_level *level, ep_vec3 position, ep_vec3 exit, int side, ep_vec3 *velocity)
{
    double speed = ep_length(exit);
    double radius = ep_length(position);
    ep_vec3 along = ep_unit(exit);
    ep_vec3 across = ep_unit(ep_flatten(position, along));
    double x = ep_dot(position, along);
    double y = ep_dot(position, across);
    double energy = level->edge * speed * speed / level->gm;
    double square = level->edge * energy;
    double linear = y * (energy - 1);
    ep_sincos slant = {.cos = 1};
    for (int i = 0; i < 4; i++) {
        slant.sin = (linear + side * sqrt(linear * linear + 4 * square * (radius - x * slant.cos))) / (2 * square);
        if (!(fabs(slant.sin) < 0.95 && slant.sin != 0)) {
            return false;
        }
        slant.cos = sqrt(1 - slant.sin * slant.sin);
    }
    double scale = -level->gm / (level->edge * speed * slant.sin);
    *velocity =
        ep_combine(along, -scale * ((energy - 1) * slant.sin + y / radius), across, scale * (x / radius - slant.cos));
    ep_conic conic = ep_conic_through(level->gm, (ep_point){.position = position, .velocity = *velocity});
    return conic.phase >= 0 || conic.periapsis > level->floor;
}

static double cost_below(const aim *wanted, const way *tried)
{
    return ep_escape_cost(wanted->end, wanted->level - 1, EP_ESCAPE_DIRECT,
                          ep_distance(tried->velocity, tried->host.velocity));
}

static way go_directly(const aim *wanted, way best)
{
    for (int side = -1; side <= 1; side += 2) {
        way tried = best;
        if (velocity_for_exit(&wanted->end->levels[wanted->level], best.host.position, wanted->exit, side,
                              &tried.velocity)) {
            tried.cost = cost_below(wanted, &tried);
            best = tried.cost < best.cost ? tried : best;
        }
    }
    return best;
}

/// A dive starts opposite its periapsis, and a loop on the same side. Either must be at the right angle to the exit.
static way go_by_periapsis(const aim *wanted, way tried)
{
    const ep_route_level *level = &wanted->end->levels[wanted->level];
    bool is_loop = wanted->escape == EP_ESCAPE_LOOP;
    double radius = ep_length(tried.host.position);
    double low = ep_low_radius(level);
    double high = is_loop ? ep_high_radius(level) : radius;
    double speed = ep_length(wanted->exit);
    double fastest = ep_speed_inside(level, low, speed);
    ep_vec3 periapsis = ep_scale(tried.host.position, (is_loop ? 1 : -1) / radius);
    ep_vec3 ahead = ep_unit(ep_flatten(wanted->exit, periapsis));
    ep_vec3 level_way = ep_unit(ep_flatten(tried.host.velocity, periapsis));
    tried.velocity = is_loop ? ep_scale(level_way, ep_apsis_speed(level->gm, radius, high))
                             : ep_scale(ahead, -ep_apsis_speed(level->gm, radius, low));
    tried.roll = ep_angle_about(periapsis, ahead, level_way);
    tried.kick = fastest - ep_apsis_speed(level->gm, low, high);

    double eccentricity = low * fastest * fastest / level->gm - 1;
    double cos_anomaly = ep_max((low * (1 + eccentricity) / level->edge - 1) / eccentricity, -1);
    ep_vec3 got = ep_combine(periapsis, -sqrt(1 - cos_anomaly * cos_anomaly), ahead, eccentricity + cos_anomaly);
    tried.cost = cost_below(wanted, &tried) + speed * ep_distance(ep_unit(got), ep_unit(wanted->exit));
    return tried;
}

static way way_at(const aim *wanted, double angle)
{
    way tried = {.angle = angle, .cost = INFINITY};
    if (!ep_conic_point_at_anomaly(&wanted->orbit, ep_degrees(angle), &tried.host)) {
        return tried;
    }
    tried.host.velocity = ep_scale(tried.host.velocity, wanted->sense);
    return wanted->escape == EP_ESCAPE_DIRECT ? go_directly(wanted, tried) : go_by_periapsis(wanted, tried);
}

static way cheapest_way(const aim *wanted)
{
    way best = {.cost = INFINITY};
    double step = EP_TAU / PLACES;
    for (int i = 0; i < PLACES; i++) {
        way tried = way_at(wanted, i * step);
        best = tried.cost < best.cost ? tried : best;
    }
    for (int i = 0; i < HALVINGS; i++) {
        double middle = best.angle;
        step /= 2;
        for (int side = -1; side <= 1; side += 2) {
            way tried = way_at(wanted, middle + side * step);
            best = tried.cost < best.cost ? tried : best;
        }
    }
    return best;
}

/// Gives the final circle the plane with this pole, or the nearest to it that has the inclination which was asked for.
static void set_plane(const ep_route *route, ep_vec3 pole, double *values)
{
    values[EP_VARY_NODE_DEG] = ep_degrees(ep_atan2(pole.x, pole.z));
    values[EP_VARY_INCLINATION_DEG] = route->has_inclination
                                          ? route->inclination_deg
                                          : ep_degrees(ep_atan2(ep_length(ep_flatten(pole, EP_UP)), pole.y));
}

/// The plane that holds the direction of the approach. By default it is the least inclined, and so prograde.
static void set_plane_along(const ep_route *route, ep_vec3 approach, double *values)
{
    ep_vec3 along = ep_unit(approach);
    ep_vec3 heading =
        ep_heading_for_inclination(along, ep_perpendicular(along), route->has_inclination ? route->inclination_deg : 0);
    set_plane(route, ep_cross(along, heading), values);
}

static double seconds_to_angle(const ep_conic *orbit, double angle)
{
    double phase = 0;
    ep_conic_phase_at_angle(orbit, angle, &phase);
    return phase - orbit->phase;
}

/// Sets an end's variables so that it joins the cruise with about this `excess` velocity.
static bool guess_end(const ep_route *route, const ep_estimate *window, ep_escape escape, int end, ep_vec3 excess,
                      double *values)
{
    double *own = &values[end == EP_DEPARTURE ? 0 : EP_END_VARIABLES];
    aim wanted = {.end = &route->ends[end], .escape = escape, .sense = ep_sense_of(end)};
    ep_point host = window->hosts[end];
    own[EP_VARY_TIME] = window->departure + (end == EP_ARRIVAL ? window->flight_time : 0);
    own[EP_VARY_PHASE + wanted.end->depth] = own[EP_VARY_TIME];
    if (end == EP_ARRIVAL && wanted.end->depth == 0) {
        set_plane(route, ep_cross(host.position, host.velocity), values);
        ep_conic circle = ep_level_orbit(route, values, end, 0);
        own[EP_VARY_PHASE] =
            seconds_to_angle(&circle, ep_angle_about(ep_conic_normal(&circle), circle.major, host.position));
    }
    host.velocity = ep_scale(host.velocity, wanted.sense);
    for (wanted.level = wanted.end->depth - 1; wanted.level >= 0; wanted.level--) {
        wanted.exit = ep_unrotate(wanted.end->levels[wanted.level].tilt, excess);
        if (end == EP_ARRIVAL && wanted.level == 0) {
            set_plane_along(route, wanted.exit, values);
        }
        wanted.orbit = ep_level_orbit(route, values, end, wanted.level);
        way best = cheapest_way(&wanted);
        for (int i = 0; i < BOOSTS && !isfinite(best.cost); i++) {
            wanted.exit = ep_scale(wanted.exit, BOOST);
            best = cheapest_way(&wanted);
        }
        if (!isfinite(best.cost)) {
            return false;
        }
        if (wanted.escape != EP_ESCAPE_DIRECT) {
            own[EP_VARY_ROLL] = best.roll;
            own[EP_VARY_KICK] = best.kick;
        }
        own[EP_VARY_PHASE + wanted.level] = seconds_to_angle(&wanted.orbit, best.angle);
        host = best.host;
        excess = ep_sub(best.velocity, host.velocity);
        wanted.escape = EP_ESCAPE_DIRECT;
    }
    ep_vec3 axes[3];
    ep_orbital_axes(host, axes);
    for (int i = 0; i < 3; i++) {
        own[EP_VARY_BURN + i] = ep_dot(excess, axes[i]);
    }
    return true;
}

/// Guesses an end that gets out, and times it to be at the edge when a straight path from the centre would be.
static bool guess_and_time_end(const ep_route *route, const ep_estimate *window, const ep_trajectory_form *form,
                               int end, double *values, double *joins)
{
    double *own = &values[end == EP_DEPARTURE ? 0 : EP_END_VARIABLES];
    int depth = route->ends[end].depth;
    ep_vec3 excess = ep_excess_velocity(window, end);
    for (int i = 0;; i++) {
        if (guess_end(route, window, form->escapes[end], end, excess, values) &&
            ep_fly_end(route, form, values, end, joins)) {
            break;
        }
        if (i == BOOSTS || depth == 0) {
            return false;
        }
        excess = ep_scale(excess, BOOST);
    }

    if (depth > 0) {
        double straight = ep_min(route->ends[end].levels[depth - 1].edge / ep_length(excess), window->flight_time / 3);
        double time = 2 * own[EP_VARY_TIME] + ep_sense_of(end) * straight - *joins;
        time = end == EP_DEPARTURE ? ep_clamp(time, route->earliest, route->latest) : time;
        *joins += time - own[EP_VARY_TIME];
        own[EP_VARY_TIME] = own[EP_VARY_PHASE + depth] = time;
    }
    return true;
}

/// Spreads the corrections over the cruise, but keeps the arc between them well short of half a turn.
static void place_corrections(const ep_route *route, const ep_estimate *window, double *values)
{
    ep_point start = {.position = window->hosts[EP_DEPARTURE].position, .velocity = window->cruise.departure};
    ep_conic arc = ep_conic_through(ep_cruise_level(route, EP_DEPARTURE)->gm, start);
    double width = 0.5;
    for (int i = 0; i < HALVINGS; i++) {
        ep_vec3 from = ep_conic_at(&arc, (1 - width) / 2 * window->flight_time).position;
        ep_vec3 to = ep_conic_at(&arc, (1 + width) / 2 * window->flight_time).position;
        double angle = ep_angle_about(ep_conic_normal(&arc), from, to);
        if (angle >= 0 && angle < 0.6 * EP_PI && width * window->flight_time < 0.75 * arc.period) {
            break;
        }
        width *= 0.7;
    }
    values[EP_VARY_FIRST_CORRECTION] = (1 - width) / 2;
    values[EP_VARY_SECOND_CORRECTION] = 2 * width / (1 + width);
}

bool ep_guess_trajectory(const ep_route *route, const ep_estimate *window, const ep_trajectory_form *form,
                         double *values)
{
    double joins[2];
    if (!guess_and_time_end(route, window, form, EP_DEPARTURE, values, &joins[EP_DEPARTURE]) ||
        !guess_and_time_end(route, window, form, EP_ARRIVAL, values, &joins[EP_ARRIVAL])) {
        return false;
    }
    double lack = ep_max(window->flight_time / 4 - (joins[EP_ARRIVAL] - joins[EP_DEPARTURE]), 0);
    values[EP_END_VARIABLES + EP_VARY_TIME] += lack;
    place_corrections(route, window, values);
    return true;
}
