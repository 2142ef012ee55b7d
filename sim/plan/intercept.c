// Lambert intercepts, and the search for the cheapest moment to leave.
#include "sim/base/error.h"
#include "sim/plan/trip.h"
#include "sim/rules/coast_floor.h"

enum {
    DEPARTURES = 72,
    ATTEMPTS = 6
};

/// The cheapest intercept that leaves at `departure`, and what its burns add up to. If all dip to the ground, it is one
/// of those, and costs all.
static bool try_intercept(ep_planner *planner, ep_instant departure, ep_trip *trip, double *cost)
{
    *trip = (ep_trip){.departure = departure,
                      .arrival = ep_stated_after(planner, departure, planner->request->flight_time),
                      .branch.pole = ep_planner_pole(planner)};
    ep_rendezvous meeting = {.gm = planner->course.conic.gm,
                             .floor = ep_floor_for(planner->ship->class, planner->course.frame),
                             .is_flyby = planner->target.body != NULL};
    if (!ep_target_point(planner, trip->arrival, &meeting.to)) {
        return false;
    }
    meeting.from = ep_planner_point(planner, departure);
    meeting.seconds = ep_seconds_between(departure, trip->arrival, ep_state_hz(planner->state));
    ep_cheapest_transfer cheapest = ep_find_cheapest_transfer(&meeting);
    ep_count_solves(planner->world, (uint64_t)cheapest.solves);
    *cost = cheapest.delta_v;
    if (!isfinite(cheapest.delta_v)) {
        ep_vec3 unused;
        return ep_join(planner, trip, meeting.to.position, &unused);
    }
    trip->velocity = cheapest.transfer.departure;
    trip->branch = cheapest.branch;
    return true;
}

static bool intercept_at(ep_planner *planner, ep_instant departure)
{
    ep_trip trip;
    double cost;
    return try_intercept(planner, departure, &trip, &cost) && ep_travel(planner, trip);
}

typedef struct choice {
    double cost;
    ep_instant departure;
} choice;

static int compare_choices(const void *left, const void *right)
{
    const choice *a = left;
    const choice *b = right;
    return a->cost != b->cost ? EP_ORDER(a->cost, b->cost) : ep_instant_before(a->departure, b->departure) ? -1 : 1;
}

/// The cheapest departure may be one that cannot be aimed, so the next cheapest get their turns.
static bool intercept_cheaply(ep_planner *planner)
{
    choice choices[DEPARTURES];
    for (int i = 0; i < DEPARTURES; i++) {
        ep_trip trip;
        choices[i].departure =
            ep_stated_after(planner, planner->start, planner->course.conic.period * (i + 1) / DEPARTURES);
        if (!ep_instant_before(choices[i].departure, planner->limit) ||
            !try_intercept(planner, choices[i].departure, &trip, &choices[i].cost)) {
            choices[i].cost = INFINITY;
        }
    }
    qsort(choices, DEPARTURES, sizeof *choices, compare_choices);
    for (int i = 0; i < ATTEMPTS && (i == 0 || (isfinite(choices[i].cost) && planner->work > 0)); i++) {
        if (intercept_at(planner, choices[i].departure)) {
            return true;
        }
    }
    return false;
}

bool ep_plan_intercept(ep_planner *planner)
{
    ep_instant departure;
    if (!ep_check_target_body(planner)) {
        return false;
    }
    if (planner->request->trigger != NULL) {
        return ep_planner_trigger(planner, (ep_trigger){0}, &departure) && intercept_at(planner, departure);
    }
    return isfinite(planner->course.conic.period) ? intercept_cheaply(planner)
                                                  : intercept_at(planner, ep_stated_after(planner, planner->start, 1));
}
