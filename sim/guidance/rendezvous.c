#include "sim/guidance/rendezvous.h"

#include "sim/base/memory.h"
#include "sim/orbit/lambert.h"

typedef struct search {
    const ep_craft *craft;
    const ep_chase *chase;
    ep_conic ship, target;
    double time_left;

    double score;
    ep_rendezvous_plan best;
    ep_lambert_branch branch;
} search;

static search search_for(const ep_craft *craft, const ep_chase *chase)
{
    search way = {.craft = craft,
                  .chase = chase,
                  .ship = ep_conic_through(craft->body->def->gm, chase->ship),
                  .target = ep_conic_through(craft->body->def->gm, chase->target),

                  .score = INFINITY,
                  .best.delta_v = INFINITY};
    way.time_left = ep_time_in_orbit(craft, &way.ship);
    return way;
}

/// Whether both burns can be flown, one after the other, and be like impulses.
static bool is_flyable(const search *way, const ep_rendezvous *trip, double wait, double leaving, double arriving)
{
    // A correction follows, so these may be longer than a burn that has to stand by itself.
    static const double LENIENCE = 1.5;
    const ep_craft *craft = way->craft;
    return leaving <= LENIENCE * ep_craft_longest_burn(craft, ep_length(trip->from.position)) &&
           arriving <= LENIENCE * ep_craft_longest_burn(craft, ep_length(trip->to.position)) &&
           wait >= craft->burn_notice + ep_craft_burn_time(craft, leaving) / 2 &&
           trip->seconds >= 3 * craft->burn_notice + ep_craft_burn_time(craft, leaving + arriving);
}

static bool consider(search *way, double wait, double arrival)
{
    // The share of a burn by which its finite length may lower the orbit.
    static const double FLOOR_MARGIN = 1e-3;
    const ep_craft *craft = way->craft;
    if (!(wait > 0 && wait < way->time_left && arrival > wait && arrival < INFINITY)) {
        return false;
    }
    double radius = ep_length(way->chase->ship.position);
    double impatience = ep_craft_impatience(craft, radius, arrival);
    if (impatience >= way->score || ep_is_out_of_steps(craft)) {
        return false;
    }
    ep_rendezvous trip = {.gm = way->ship.gm,
                          .from = ep_conic_at(&way->ship, wait),
                          .to = ep_conic_at(&way->target, arrival),
                          .seconds = arrival - wait,
                          .is_flyby = way->chase->is_flyby};
    double lowest = ep_min(ep_length(trip.from.position), ep_length(trip.to.position));
    trip.floor = ep_min(craft->floor * (1 + FLOOR_MARGIN), (craft->floor + lowest) / 2);
    ep_cheapest_transfer found = ep_find_cheapest_transfer(&trip);
    ep_craft_count(craft, 2 + 4 * (uint64_t)found.solves);
    if (!(found.delta_v + impatience < way->score)) {
        return false;
    }
    ep_point after = {.position = trip.from.position, .velocity = found.transfer.departure};
    ep_conic path = ep_conic_through(trip.gm, after);
    ep_vec3 delta_v = ep_sub(after.velocity, trip.from.velocity);
    if (!is_flyable(way, &trip, wait, ep_length(delta_v), ep_max(found.delta_v - ep_length(delta_v), 0)) ||
        ep_conic_wait_until_beyond(&path, 0, craft->body->sphere) < trip.seconds ||
        ep_craft_meets_moon(craft, after, wait, trip.seconds) ||
        ep_craft_meets_moon(craft, way->chase->ship, 0, wait)) {
        return false;
    }
    way->score = found.delta_v + impatience;
    way->best =
        (ep_rendezvous_plan){.burn = {.wait = wait, .delta_v = delta_v}, .arrival = arrival, .delta_v = found.delta_v};
    way->branch = found.branch;
    return true;
}

static double mean_period(const search *way)
{
    double radius = (ep_length(way->chase->ship.position) + ep_length(way->chase->target.position)) / 2;
    return ep_circular_period(way->craft->body, radius);
}

static void consider_departure(search *way, double wait)
{
    enum {
        SAMPLES = 6
    };
    static const double LAPS[] = {0, 1, 3, 7, 15};
    for (size_t lap = 0; lap < EP_COUNT(LAPS); lap++) {
        for (int i = 0; i < SAMPLES; i++) {
            // Half a turn exactly would leave the plane open.
            consider(way, wait, wait + mean_period(way) * (LAPS[lap] + (i + 0.8) / SAMPLES));
        }
    }
}

/// Seconds until a Hohmann transfer would arrive with the target, if both orbits were circles in one plane.
static double wait_for_window(const search *way, double soonest)
{
    double own = EP_TAU / way->ship.period;
    double other = EP_TAU / way->target.period;
    double ahead = ep_angle_about(ep_conic_normal(&way->ship), way->chase->ship.position, way->chase->target.position);
    double synodic = EP_TAU / fabs(own - other);
    double wait = (ahead + other * mean_period(way) / 2 - EP_PI) / (own - other);
    return synodic < INFINITY ? wait - synodic * floor((wait - soonest) / synodic) : INFINITY;
}

/// A pattern search around the best so far.
static void refine(search *way)
{
    enum {
        ROUNDS = 14
    };
    static const double MOVES[][2] = {{1, 1}, {-1, -1}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}};
    double step = ep_min(mean_period(way) / 12, (way->best.arrival - way->best.burn.wait) / 4);
    for (int round = 0; round < ROUNDS && way->score < INFINITY; round++) {
        bool has_moved = false;
        for (size_t i = 0; i < EP_COUNT(MOVES) && !has_moved; i++) {
            has_moved = consider(way, way->best.burn.wait + MOVES[i][0] * step, way->best.arrival + MOVES[i][1] * step);
        }
        step = has_moved ? step : step / 2;
    }
}

static void search_widely(search *way)
{
    enum {
        DEPARTURES = 5,
        DASHES = 12
    };
    const ep_craft *craft = way->craft;
    double soonest = 2 * craft->burn_notice;
    // Neighbours in a slow orbit need not wait for it to turn.
    for (int i = 0; i < DASHES; i++) {
        double seconds = 4 * soonest * (1 << i);
        if (seconds < mean_period(way) / 4) {
            consider(way, soonest + seconds / 4, soonest + 1.25 * seconds);
        }
    }
    double lap = ep_min(ep_min(way->ship.period, way->time_left), 4 * mean_period(way));
    for (int i = 0; i < DEPARTURES; i++) {
        consider_departure(way, soonest + lap * (i + 0.2) / DEPARTURES);
    }
    ep_vec3 node = ep_cross(ep_conic_normal(&way->ship), ep_conic_normal(&way->target));
    for (int side = -1; side <= 1 && !ep_is_zero(node); side += 2) {
        double wait = ep_wait_for_direction(&way->ship, ep_scale(node, side));
        consider_departure(way, wait > soonest ? wait : wait + way->ship.period);
    }
    if (way->ship.beta > 0 && way->target.beta > 0) {
        double wait = wait_for_window(way, soonest);
        consider(way, wait, wait + 0.45 * mean_period(way));
        consider(way, wait, wait + 0.49 * mean_period(way));
    }
    refine(way);
}

/// Moves the best transfer's end from the target itself to one side of it.
static ep_rendezvous_plan aim_aside(const search *way)
{
    ep_rendezvous_plan plan = way->best;
    if (plan.delta_v == INFINITY || way->chase->is_flyby) {
        return plan;
    }
    ep_point from = ep_conic_at(&way->ship, plan.burn.wait);
    ep_point to = ep_conic_at(&way->target, plan.arrival);
    double seconds = plan.arrival - plan.burn.wait;
    ep_point leaving = {.position = from.position, .velocity = ep_add(from.velocity, plan.burn.delta_v)};
    ep_point arriving = ep_propagate(way->ship.gm, leaving, seconds);

    // Within the transfer's plane, since after half a turn no small burn moves its end out of that.
    ep_vec3 closing = ep_unit(ep_sub(arriving.velocity, to.velocity));
    ep_vec3 aside = ep_cross(closing, ep_unit(ep_cross(arriving.position, arriving.velocity)));
    aside = ep_length(aside) > 1e-3 ? ep_unit(aside) : ep_unit(to.position);
    aside = ep_dot(aside, to.position) < 0 ? ep_scale(aside, -1) : aside;
    ep_transfer transfer;
    if (ep_solve_lambert_branch(way->ship.gm, from.position, ep_add_scaled(to.position, aside, way->chase->standoff),
                                seconds, way->branch, &transfer)) {
        ep_vec3 delta_v = ep_sub(transfer.departure, from.velocity);
        plan.delta_v += ep_length(delta_v) - ep_length(plan.burn.delta_v);
        plan.burn.delta_v = delta_v;
    }
    return plan;
}

ep_rendezvous_plan ep_plan_rendezvous(const ep_craft *craft, const ep_chase *chase)
{
    search way = search_for(craft, chase);
    search_widely(&way);
    return aim_aside(&way);
}

ep_rendezvous_plan ep_plan_correction(const ep_craft *craft, const ep_chase *chase, double arrival)
{
    enum {
        DEPARTURES = 8
    };
    // A correction is small if it is within these shares of the braking and of the orbital speed together.
    static const double SHARE_OF_BRAKING = 0.15;
    static const double SHARE_OF_SPEED = 1e-3;
    search way = search_for(craft, chase);
    double soonest = 1.5 * craft->burn_notice;
    for (int i = 0; i < DEPARTURES; i++) {
        consider(&way, soonest + ep_min(0.8 * (arrival - soonest), mean_period(&way)) * i / DEPARTURES, arrival);
    }
    ep_rendezvous_plan plan = aim_aside(&way);
    if (ep_length(plan.burn.delta_v) >
        SHARE_OF_BRAKING * plan.delta_v + SHARE_OF_SPEED * ep_length(chase->ship.velocity)) {
        plan.delta_v = INFINITY;
    }
    return plan;
}

bool ep_is_on_course_for(const ep_craft *craft, const ep_chase *chase, double arrival, ep_next_burn *braking)
{
    search way = search_for(craft, chase);
    if (!(arrival > 0 && arrival < way.time_left)) {
        return false;
    }
    ep_point ship = ep_conic_at(&way.ship, arrival);
    ep_point target = ep_conic_at(&way.target, arrival);
    ep_vec3 miss = ep_sub(ship.position, target.position);
    *braking = (ep_next_burn){.wait = arrival, .delta_v = ep_sub(target.velocity, ship.velocity)};
    double aside = ep_length(ep_flatten(miss, ep_unit(braking->delta_v)));
    return ep_length(miss) < 3 * chase->standoff && (chase->is_flyby || aside > chase->standoff / 2);
}
