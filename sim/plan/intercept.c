// Lambert intercepts, and the search for the cheapest moment to leave.
#include "sim/base/error.h"
#include "sim/plan/transfer.h"
#include "sim/rules/coast_floor.h"

enum {
    DEPARTURES = 72,
    ATTEMPTS = 6
};

/// The intercept that leaves at `departure`, and what its burns add up to. One that dips to the ground costs all.
static bool try_intercept(ep_planner *planner, ep_instant departure, ep_trip *trip, double *cost)
{
    *trip = (ep_trip){.departure = departure,
                      .arrival = ep_stated_after(planner, departure, planner->request->flight_time)};
    ep_point other;
    ep_vec3 arrival;
    if (!ep_target_point(planner, trip->arrival, &other) || !ep_join(planner, trip, other.position, &arrival)) {
        return false;
    }
    ep_point start = ep_planner_point(planner, departure);
    ep_course course = ep_course_falling(planner->course.frame, departure,
                                         (ep_point){.position = start.position, .velocity = trip->velocity});
    double floor = ep_floor_for(planner->ship->class, course.frame);
    bool dips = floor > 0 && ep_conic_wait_until_within(&course.conic, 0, floor) < planner->request->flight_time;
    *cost = dips ? INFINITY
                 : ep_distance(trip->velocity, start.velocity) +
                       (planner->target.body ? 0 : ep_distance(arrival, other.velocity));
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
