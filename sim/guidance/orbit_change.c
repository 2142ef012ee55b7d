#include "sim/guidance/orbit_change.h"

#include "sim/orbit/elements.h"

/// How near an orbit must be to count as reached: a share of its radius, and radians of inclination.
static const double RADIUS_TOLERANCE = 2e-5;
static const double PLANE_TOLERANCE = 1e-4;
/// A change of under one part in this of the orbital speed is a small one.
static const double SMALL_BURNS = 10;
/// A burn is idle if it is under this share of those that follow it.
static const double IDLE_SHARE = 0.05;

typedef struct search {
    const ep_craft *craft;
    ep_conic conic;
    double radius;
    ep_plane_goal plane;
    double time_left;
    double score;
    ep_orbit_change best;
} search;

static ep_vec3 level_heading(ep_point point)
{
    ep_vec3 up = ep_unit(point.position);
    ep_vec3 level = ep_flatten(point.velocity, up);
    if (ep_length(level) > 1e-9 * ep_length(point.velocity)) {
        return ep_unit(level);
    }
    ep_vec3 east = ep_cross(EP_UP, up);
    return ep_length(east) > 1e-9 ? ep_unit(east) : ep_perpendicular(up);
}

ep_vec3 ep_heading_for(ep_plane_goal plane, ep_point point)
{
    if (ep_is_zero(plane.pole)) {
        return level_heading(point);
    }
    ep_quat upright = ep_turn_between(plane.pole, EP_UP);
    return ep_unrotate(upright,
                       ep_heading_for_inclination(ep_rotate(upright, ep_unit(point.position)),
                                                  ep_rotate(upright, level_heading(point)), plane.inclination_deg));
}

/// Radians of inclination that an orbit lacks.
static double plane_error(ep_plane_goal plane, ep_vec3 position, ep_vec3 heading)
{
    return ep_is_zero(plane.pole)
               ? 0
               : fabs(ep_angle_between(ep_cross(position, heading), plane.pole) - ep_radians(plane.inclination_deg));
}

/// Seconds until a conic is next at an angle from its periapsis, or infinite.
static double wait_for_angle(const ep_conic *conic, double radians)
{
    double phase;
    if (conic->momentum == 0 || !ep_conic_phase_at_angle(conic, radians, &phase)) {
        return INFINITY;
    }
    double wait = phase - ep_conic_phase(conic, 0);
    return wait >= 0 ? wait : wait + conic->period;
}

double ep_wait_for_direction(const ep_conic *conic, ep_vec3 direction)
{
    return wait_for_angle(conic, ep_angle_about(ep_conic_normal(conic), conic->major, direction));
}

bool ep_is_lasting(const ep_craft *craft, const ep_conic *conic)
{
    return conic->periapsis > craft->floor && ep_conic_apoapsis(conic) < craft->body->sphere;
}

double ep_time_in_orbit(const ep_craft *craft, const ep_conic *conic)
{
    return ep_min(craft->floor > 0 ? ep_conic_wait_until_within(conic, 0, craft->floor) : INFINITY,
                  ep_conic_wait_until_beyond(conic, 0, EP_LEAVE_AT * craft->body->sphere));
}

ep_vec3 ep_shortened_burn(ep_point point, ep_vec3 delta_v, double most)
{
    if (ep_length(delta_v) <= most) {
        return delta_v;
    }
    double part = most / ep_length(delta_v);
    double before = ep_length(point.velocity);
    ep_vec3 wanted = ep_add(point.velocity, delta_v);
    ep_vec3 axis = ep_unit(ep_cross(point.velocity, wanted));
    ep_vec3 heading = ep_rotate(
        ep_turn(ep_is_zero(axis) ? ep_unit(point.position) : axis, part * ep_angle_between(point.velocity, wanted)),
        ep_unit(point.velocity));
    return ep_sub(ep_scale(heading, before + part * (ep_length(wanted) - before)), point.velocity);
}

/// The cost of becoming circular at the far apsis, and then turning the plane by `error`.
static double cost_of_the_rest(const search *way, ep_point after, double error)
{
    double circular = ep_circular_speed(way->craft->body, way->radius);
    double arriving = ep_length(ep_cross(after.position, after.velocity)) / way->radius;
    double turning = 2 * ep_sincos_of(error / 2).sin;
    // From a node, the far apsis is the other node, and one burn does both.
    double latitude = ep_dot(ep_unit(after.position), way->plane.pole);
    bool is_combined = fabs(latitude) < 0.01 * error && fabs(ep_length(after.position) / way->radius - 1) > 0.01;
    return is_combined ? sqrt((circular - arriving) * (circular - arriving) + circular * arriving * turning * turning)
                       : fabs(circular - arriving) + circular * turning;
}

static void consider(search *way, double wait, ep_point before, ep_vec3 velocity)
{
    const ep_craft *craft = way->craft;
    ep_point after = {.position = before.position, .velocity = velocity};
    ep_vec3 delta_v = ep_sub(velocity, before.velocity);
    double size = ep_length(delta_v);
    double rest = cost_of_the_rest(way, after, plane_error(way->plane, after.position, velocity));
    // Small burns are not worth much haste, or a trim would never wait for its apsis.
    double haste = ep_min(1, SMALL_BURNS * (size + rest) / ep_circular_speed(craft->body, way->radius));
    double score = size + rest + haste * ep_craft_impatience(craft, way->radius, wait);
    // A burn that does next to nothing would only be chosen again.
    double least = ep_max(ep_min(IDLE_SHARE * rest, IDLE_SHARE * IDLE_SHARE * ep_length(velocity)),
                          IDLE_SHARE * RADIUS_TOLERANCE * ep_length(velocity));
    if (!(score < way->score) || size < least) {
        return;
    }
    double radius = ep_length(before.position);
    if (ep_is_lasting(craft, &way->conic)) {
        delta_v = ep_shortened_burn(before, delta_v, ep_craft_longest_burn(craft, radius));
    }
    double lead = craft->burn_notice + ep_craft_burn_time(craft, ep_length(delta_v)) / 2;
    if (wait < lead) {
        return;
    }
    double transfer = ep_circular_period(craft->body, (radius + way->radius) / 2) / 2;
    if (ep_craft_meets_moon(craft, ep_conic_at(&way->conic, 0), 0, wait) ||
        ep_craft_meets_moon(craft, after, wait, transfer)) {
        way->best.meets_moon = true;
        return;
    }
    way->score = score;
    way->best = (ep_orbit_change){.burn = {.wait = wait, .delta_v = delta_v}, .delta_v = size + rest};
}

/// Each burn leaves the far apsis at the wanted radius. It may also turn the plane.
static void consider_burns_at(search *way, double wait)
{
    if (!(wait < way->time_left)) {
        return;
    }
    ep_craft_count(way->craft, 4);
    ep_point point = ep_conic_at(&way->conic, wait);
    double gm = way->conic.gm;
    double radius = ep_length(point.position);
    double climb = ep_dot(point.velocity, point.position) / radius;
    double level = sqrt(2 * gm * way->radius / (radius * (radius + way->radius)));
    ep_vec3 headings[] = {level_heading(point), ep_heading_for(way->plane, point)};
    for (int i = 0; i < 2; i++) {
        consider(way, wait, point, ep_scale(headings[i], level));
        if (climb < 0 && radius > 1.01 * way->radius) {
            // On the way in it can keep its fall, and only move the periapsis.
            double ratio = radius / way->radius;
            double across = sqrt((climb * climb + 2 * gm * (1 / way->radius - 1 / radius)) / (ratio * ratio - 1));
            consider(way, wait, point, ep_combine(headings[i], across, point.position, climb / radius));
        }
    }
}

/// A moon that is in the way has moved on a lap or two later.
static void consider_laps(search *way, double wait)
{
    enum {
        LAPS = 4
    };
    for (int lap = 0; lap < LAPS && wait < INFINITY && (lap < 2 || way->best.meets_moon); lap++) {
        consider_burns_at(way, wait);
        wait += way->conic.period;
    }
}

static bool is_reached(const search *way, ep_point point)
{
    double tolerance = RADIUS_TOLERANCE * way->radius;
    return fabs(way->conic.periapsis - way->radius) < tolerance &&
           fabs(ep_conic_apoapsis(&way->conic) - way->radius) < tolerance &&
           plane_error(way->plane, point.position, point.velocity) < PLANE_TOLERANCE;
}

ep_orbit_change ep_plan_orbit_change(const ep_craft *craft, ep_point point, double radius, ep_plane_goal plane)
{
    search way = {.craft = craft,
                  .conic = ep_conic_through(craft->body->def->gm, point),
                  .radius = radius,
                  .plane = plane,
                  .score = INFINITY,
                  .best.delta_v = INFINITY};
    if (is_reached(&way, point)) {
        return (ep_orbit_change){.is_done = true};
    }
    const ep_conic *conic = &way.conic;
    way.time_left = ep_time_in_orbit(craft, conic);

    // How soon it can burn depends on the size of the burn.
    double longest = ep_craft_burn_time(craft, ep_length(point.velocity) + ep_circular_speed(craft->body, radius));
    for (int halvings = 1; halvings < 12; halvings++) {
        consider_burns_at(&way, craft->burn_notice + craft->tick + longest / (1 << halvings));
    }
    consider_laps(&way, wait_for_angle(conic, 0));
    if (conic->beta > 0) {
        consider_laps(&way, conic->period / 2 - ep_conic_phase(conic, 0));
    }
    ep_vec3 node = ep_cross(plane.pole, ep_conic_normal(conic));
    if (!ep_is_zero(node)) {
        consider_laps(&way, ep_wait_for_direction(conic, node));
        consider_laps(&way, ep_wait_for_direction(conic, ep_scale(node, -1)));
    }
    return way.best;
}
