#include "sim/guidance/deorbit.h"

#include "sim/guidance/orbit_change.h"

/// Radians from the burn to the site. A long fall is cheap, but over airless ground it ends too flat for the terrain.
static const double SHORTEST_RANGE = 1.1;
static const double STEEP_RANGE = 1;
static const double LONGEST_RANGE = 1.8;
static const double LONGEST_RANGE_IN_AIR = 2.65;

ep_deorbit_window ep_find_deorbit_window(const ep_craft *craft, const ep_landing_site *site, ep_point point,
                                         bool is_steep)
{
    enum {
        ORBITS = 40,
        SAMPLES = 36
    };
    const ep_body *body = craft->body;
    ep_conic orbit = ep_conic_through(body->def->gm, point);
    double longest = is_steep ? STEEP_RANGE : ep_craft_feels_air(craft) ? LONGEST_RANGE_IN_AIR : LONGEST_RANGE;
    double shortest = ep_min(SHORTEST_RANGE, longest / 2);
    double most = ep_min(ep_craft_longest_burn(craft, orbit.periapsis), ep_conic_speed_at(&orbit, orbit.periapsis));
    double soonest = craft->burn_notice + craft->tick + ep_craft_burn_time(craft, most) / 2;
    ep_deorbit_window best = {.wait = INFINITY};
    double least = INFINITY;
    for (int i = 0; i < ORBITS * SAMPLES; i++) {
        double wait = soonest + orbit.period * i / SAMPLES;
        double impatience = ep_craft_impatience(craft, orbit.periapsis, wait);
        if (impatience > least) {
            break;
        }
        ep_point start = ep_conic_at(&orbit, wait);
        double radius = ep_length(start.position);
        double seconds_per_radian = ep_circular_period(body, (2 * radius + site->contact) / 3) / EP_TAU;
        double range = EP_PI / 2;
        ep_vec3 goal = site->up;
        for (int pass = 0; pass < 2; pass++) {
            goal = ep_craft_ground_at(craft, site->up, wait + range * seconds_per_radian);
            range = ep_angle_between(start.position, goal);
        }
        ep_craft_count(craft, 3);
        if (range < shortest || range > longest) {
            continue;
        }
        // The ellipse that has its apoapsis here, and passes through the site.
        double eccentricity = (radius - site->contact) / (radius - site->contact * ep_sincos_of(range).cos);
        double speed = ep_circular_speed(body, radius) * sqrt(1 - eccentricity);
        ep_vec3 heading = ep_unit(ep_flatten(goal, ep_unit(start.position)));
        double cost = ep_distance(ep_scale(heading, speed), start.velocity) + impatience;
        if (cost < least) {
            least = cost;
            best = (ep_deorbit_window){
                .wait = wait, .flight_time = range * seconds_per_radian, .point = start, .heading = heading};
        }
    }
    return best;
}
