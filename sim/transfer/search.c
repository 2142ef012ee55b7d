#include "sim/transfer/search.h"

#include "sim/transfer/first_guess.h"

#include <string.h>

enum {
    DIRECT_WINDOWS = 6,   ///< That are tried with one burn at each end.
    INDIRECT_WINDOWS = 2, ///< That are tried with dives and loops too.
    MOST_GUESSES = 12,
    MOST_DETOURS = 3,
    SOLVES_A_GUESS = 60,
    SOLVES_A_TRAJECTORY = 4,
};

/// The terms after the burns.
enum {
    MISSHAPE_TERM = EP_MOST_IMPULSES,
    TRESPASS_TERM = MISSHAPE_TERM + 2,
    DELAY_TERM,
    FLIGHT_TIME_TERM,
};

_Static_assert(FLIGHT_TIME_TERM < (int)EP_MOST_TERMS, "each term needs a place");

/// A finished transfer seldom costs less than this part of its estimate.
static const double OPTIMISM = 0.95;

/// A dive or a loop has more burns, so it must save this part of the cost.
static const double HANDICAP = 0.02;

/// Parts of the transfer's cost: for each part of an apsis, a floor or a flight time that is not kept to.
static const double MISSHAPE_WEIGHT = 0.1;
static const double TRESPASS_WEIGHT = 10;
static const double FLIGHT_TIME_WEIGHT = 20;

/// A correction counts for a little more than it costs, so that it takes on nothing that another burn does as well.
static const double CORRECTION_WEIGHT = 1.05;

/// Parts of the cost within which a burn counts as none: while searching, and while polishing.
static const double ROUNDING = 2e-3;
static const double POLISH = 1e-9;

/// The polishing weighs a burn that is within a few roundings of none so heavily that it goes.
static const double NEEDLESS = 4 * ROUNDING;
static const double NEEDLESS_WEIGHT = 3;

static double *values_of(ep_prospect *prospect, int end)
{
    return &prospect->values[end == EP_DEPARTURE ? 0 : EP_END_VARIABLES];
}

/// What the best window costs, but not so little that rounding could matter.
static double size_of(const ep_transfer_search *search)
{
    const ep_estimate *best = &search->windows.windows[0];
    return ep_max(best->delta_v, 1e-4 * ep_length(best->cruise.arrival));
}

static double handicap_of(const ep_transfer_search *search, const ep_trajectory_form *form)
{
    return HANDICAP * size_of(search) *
           ((form->escapes[EP_DEPARTURE] != EP_ESCAPE_DIRECT) + (form->escapes[EP_ARRIVAL] != EP_ESCAPE_DIRECT));
}

static void add_prospect(ep_transfer_search *search, int window, ep_escape departure, ep_escape arrival)
{
    const ep_route *route = &search->route;
    const ep_estimate *estimate = &search->windows.windows[window];
    ep_prospect prospect = {.window = window, .form.escapes = {departure, arrival}};
    double cost = 0;
    for (int end = 0; end < 2; end++) {
        int depth = route->ends[end].depth;
        cost += ep_escape_cost(&route->ends[end], depth - 1, prospect.form.escapes[end],
                               ep_length(ep_excess_velocity(estimate, end)));
        bool is_circle = end == EP_ARRIVAL && depth == 0;
        prospect.form.is_locked[end][depth] = !is_circle && !ep_is_host_quick(route, &search->scales, end);
    }
    double handicap = handicap_of(search, &prospect.form);
    prospect.rating =
        (handicap > 0 ? cost + handicap : OPTIMISM * cost) +
        size_of(search) * ep_delay_penalty(route, &search->scales, estimate->departure, estimate->flight_time);
    if (isfinite(cost)) {
        search->prospects[search->count++] = prospect;
    }
}

static void add_prospects(ep_transfer_search *search)
{
    for (int window = 0; window < search->windows.count && window < DIRECT_WINDOWS; window++) {
        // A flight time is of the cruise that the porkchop plot shows, to which a dive or a loop would add.
        int kinds = window < INDIRECT_WINDOWS && search->route.flight_time == 0 ? EP_ESCAPE_COUNT : 1;
        for (int i = 0; i < kinds * kinds; i++) {
            add_prospect(search, window, (ep_escape)(i / kinds), (ep_escape)(i % kinds));
        }
    }
}

static bool set_terms(const void *context, const double *values, ep_vec3 *terms)
{
    const ep_transfer_search *search = context;
    const ep_route *route = &search->route;
    ep_trajectory trajectory;
    if (!ep_trajectory_of(route, &search->prospects[search->current].form, values, false, &trajectory)) {
        return false;
    }
    for (int i = 0; i < trajectory.count; i++) {
        bool is_correction = i == trajectory.correction || i == trajectory.correction + 1;
        double weight = is_correction ? CORRECTION_WEIGHT : 1;
        terms[i] = ep_scale(trajectory.impulses[i].delta_v, search->is_needless[i] ? NEEDLESS_WEIGHT : weight);
    }
    double size = size_of(search);
    double flight_time = values[EP_END_VARIABLES + EP_VARY_TIME] - values[EP_VARY_TIME];
    terms[MISSHAPE_TERM].x = size * MISSHAPE_WEIGHT * trajectory.misshape[EP_DEPARTURE];
    terms[MISSHAPE_TERM + 1].x = size * MISSHAPE_WEIGHT * trajectory.misshape[EP_ARRIVAL];
    terms[TRESPASS_TERM].x = size * TRESPASS_WEIGHT * trajectory.trespass;
    terms[DELAY_TERM].x = size * ep_delay_penalty(route, &search->scales, values[EP_VARY_TIME], flight_time);
    if (route->flight_time > 0) {
        terms[FLIGHT_TIME_TERM].x = size * FLIGHT_TIME_WEIGHT * (flight_time / route->flight_time - 1);
    }
    return true;
}

static ep_unknown unbounded(double unit)
{
    return (ep_unknown){.low = -INFINITY, .high = INFINITY, .unit = unit};
}

/// Seconds in which an orbit turns through a radian where it is quickest, or on a long ellipse a little more.
static double pace_of(const ep_conic *orbit)
{
    double quickest = orbit->periapsis * orbit->periapsis / orbit->momentum;
    return isfinite(orbit->period) ? ep_max(orbit->period / 100, quickest) : INFINITY;
}

static void free_end(ep_transfer_search *search, ep_prospect *prospect, int end)
{
    const ep_route *route = &search->route;
    ep_unknown *unknowns = &search->optimiser.unknowns[end == EP_DEPARTURE ? 0 : EP_END_VARIABLES];
    double pace = search->windows.windows[prospect->window].flight_time / 3;
    for (int level = 0; level <= route->ends[end].depth; level++) {
        double own = pace_of(&route->ends[end].levels[level].orbit);
        if (prospect->form.is_locked[end][level]) {
            pace = ep_min(pace, own);
        } else {
            unknowns[EP_VARY_PHASE + level] = unbounded(own);
        }
    }
    unknowns[EP_VARY_TIME] = unbounded(pace);
    if (prospect->is_fixed[end]) {
        unknowns[EP_VARY_TIME].low = values_of(prospect, end)[EP_VARY_TIME] - pace / 100;
        unknowns[EP_VARY_TIME].high = values_of(prospect, end)[EP_VARY_TIME] + pace / 100;
    }
    if (end == EP_DEPARTURE) {
        unknowns[EP_VARY_TIME].low = ep_max(unknowns[EP_VARY_TIME].low, route->earliest);
        unknowns[EP_VARY_TIME].high = ep_min(unknowns[EP_VARY_TIME].high, route->latest);
    }
    ep_escape escape = prospect->form.escapes[end];
    for (int i = 0; i < 3; i++) {
        unknowns[EP_VARY_BURN + i] = unbounded(size_of(search));
        unknowns[EP_VARY_KICK + i] = unbounded(escape != EP_ESCAPE_DIRECT ? size_of(search) : 0);
    }
    unknowns[EP_VARY_ROLL] = unbounded(escape == EP_ESCAPE_LOOP ? 1 : 0);
}

static void start_optimising(ep_transfer_search *search, double rounding)
{
    ep_prospect *prospect = &search->prospects[search->current];
    ep_least_norms *optimiser = &search->optimiser;
    memset(optimiser, 0, sizeof *optimiser);
    optimiser->size = size_of(search);
    optimiser->rounding = rounding;
    memcpy(optimiser->values, prospect->values, sizeof optimiser->values);
    free_end(search, prospect, EP_DEPARTURE);
    free_end(search, prospect, EP_ARRIVAL);
    optimiser->unknowns[EP_VARY_NODE_DEG] = unbounded(ep_degrees(1));
    optimiser->unknowns[EP_VARY_INCLINATION_DEG] = unbounded(search->route.has_inclination ? 0 : ep_degrees(1));
    optimiser->unknowns[EP_VARY_FIRST_CORRECTION] = (ep_unknown){.low = 0.02, .high = 0.9, .unit = 0.3};
    optimiser->unknowns[EP_VARY_SECOND_CORRECTION] = (ep_unknown){.low = 0.03, .high = 0.97, .unit = 0.3};
    search->is_optimising = true;
}

/// The outermost level that is not yet locked, or -1. The final circle never is, since any phase of it will do.
static int loose_level(const ep_route *route, const ep_prospect *prospect, int end)
{
    int level = route->ends[end].depth;
    while (level >= 0 && (prospect->form.is_locked[end][level] || (end == EP_ARRIVAL && level == 0))) {
        level--;
    }
    return level;
}

/// Moves an end to the nearest time at which the level's orbit truly is where it was taken to be.
static void lock(const ep_route *route, ep_prospect *prospect, int end, int level)
{
    double *values = values_of(prospect, end);
    double period = route->ends[end].levels[level].orbit.period;
    double turns = (values[EP_VARY_PHASE + level] - values[EP_VARY_TIME]) / period;
    double time = values[EP_VARY_TIME] + (turns - floor(turns + 0.5)) * period;
    if (end == EP_DEPARTURE) {
        time += time < route->earliest ? period : time > route->latest ? -period : 0;
        time = ep_clamp(time, route->earliest, route->latest);
    }
    values[EP_VARY_TIME] = time;
    prospect->form.is_locked[end][level] = true;
}

/// Locks the slowest orbit that is loose, since that moves its end the most. False if there is none.
static bool lock_next(const ep_route *route, ep_prospect *prospect)
{
    int levels[2];
    double periods[2];
    for (int end = 0; end < 2; end++) {
        levels[end] = loose_level(route, prospect, end);
        periods[end] = levels[end] >= 0 ? route->ends[end].levels[levels[end]].orbit.period : 0;
    }
    int end = periods[EP_ARRIVAL] > periods[EP_DEPARTURE] ? EP_ARRIVAL : EP_DEPARTURE;
    if (levels[end] >= 0) {
        lock(route, prospect, end, levels[end]);
    }
    return levels[end] >= 0;
}

static void start_polishing(ep_transfer_search *search)
{
    ep_prospect *prospect = &search->prospects[search->current];
    ep_trajectory trajectory;
    bool is_sound = ep_trajectory_of(&search->route, &prospect->form, prospect->values, false, &trajectory);
    for (int i = 0; is_sound && i < trajectory.count; i++) {
        search->is_needless[i] = ep_length(trajectory.impulses[i].delta_v) < NEEDLESS * size_of(search);
    }
    prospect->stage = EP_PROSPECT_POLISHED;
    start_optimising(search, POLISH);
}

static void optimise(ep_transfer_search *search)
{
    /// The polishing starts next to its answer, and the first few iterations do all that it is for.
    static const int POLISHING_ITERATIONS = 8;
    ep_prospect *prospect = &search->prospects[search->current];
    ep_least_norms *optimiser = &search->optimiser;
    int before = optimiser->evaluations;
    bool is_polishing = prospect->stage == EP_PROSPECT_POLISHED;
    search->is_optimising = ep_least_norms_iterate(optimiser, set_terms, search) &&
                            !(is_polishing && optimiser->iterations == POLISHING_ITERATIONS);
    if (is_polishing) {
        // Long steps along a flat valley gain nothing, and each would leave a little of the needless burns.
        optimiser->damping = ep_max(optimiser->damping, ep_exp(2.0 * optimiser->iterations - 4));
    }
    search->solves += SOLVES_A_TRAJECTORY * (uint64_t)(optimiser->evaluations - before);
    if (!search->is_optimising) {
        memcpy(prospect->values, optimiser->values, sizeof prospect->values);
        memset(search->is_needless, 0, sizeof search->is_needless);
        prospect->stage = isfinite(optimiser->sum) ? prospect->stage : EP_PROSPECT_SPENT;
        prospect->rating = is_polishing ? prospect->rating : optimiser->sum + handicap_of(search, &prospect->form);
    }
}

static bool choose_prospect(ep_transfer_search *search)
{
    const ep_prospect *best = NULL;
    for (int i = 0; i < search->count; i++) {
        const ep_prospect *prospect = &search->prospects[i];
        bool is_open =
            prospect->stage == EP_PROSPECT_NEW ? search->guesses < MOST_GUESSES : prospect->stage != EP_PROSPECT_SPENT;
        if (is_open && (best == NULL || prospect->rating < best->rating)) {
            best = prospect;
            search->current = i;
        }
    }
    return best != NULL;
}

static void guess(ep_transfer_search *search)
{
    ep_prospect *prospect = &search->prospects[search->current];
    search->guesses++;
    search->solves += SOLVES_A_GUESS;
    prospect->stage = EP_PROSPECT_SPENT;
    if (ep_guess_trajectory(&search->route, &search->windows.windows[prospect->window], &prospect->form,
                            prospect->values)) {
        prospect->stage = EP_PROSPECT_OPTIMISED;
        start_optimising(search, ROUNDING);
    }
}

static void find_windows(ep_transfer_search *search)
{
    int solves = 0;
    search->scales = ep_scales_of(&search->route);
    search->has_windows = !ep_search_windows(&search->windows, &search->route, &search->scales, &solves);
    search->solves += (uint64_t)solves;
    if (search->has_windows) {
        add_prospects(search);
    }
}

ep_search_status ep_search_transfer(ep_transfer_search *search, ep_trajectory *trajectory)
{
    if (!search->has_windows || search->is_optimising) {
        (search->has_windows ? optimise : find_windows)(search);
        return EP_SEARCH_GOING_ON;
    }
    if (!choose_prospect(search)) {
        return EP_SEARCH_EXHAUSTED;
    }
    ep_prospect *prospect = &search->prospects[search->current];
    if (prospect->stage == EP_PROSPECT_POLISHED) {
        prospect->stage = EP_PROSPECT_SPENT;
        bool is_sound = ep_trajectory_of(&search->route, &prospect->form, prospect->values, true, trajectory);
        return is_sound ? EP_SEARCH_FOUND : EP_SEARCH_GOING_ON;
    }
    if (prospect->stage == EP_PROSPECT_NEW) {
        guess(search);
    } else if (lock_next(&search->route, prospect) || prospect->stage == EP_PROSPECT_MOVED) {
        prospect->stage = EP_PROSPECT_OPTIMISED;
        start_optimising(search, ROUNDING);
    } else {
        start_polishing(search);
    }
    return EP_SEARCH_GOING_ON;
}

void ep_search_around(ep_transfer_search *search, int end, double period)
{
    /// A moon gets clear of its own sphere's width in less than this part of its period.
    static const double CLEAR = 0.2;
    const ep_route *route = &search->route;
    ep_prospect blocked = search->prospects[search->current];
    // The end's own orbits must come round to where they were, and only a quick one can do that soon.
    double cycle = 0;
    for (int level = end == EP_ARRIVAL ? 1 : 0; level <= route->ends[end].depth; level++) {
        if (level < route->ends[end].depth || ep_is_host_quick(route, &search->scales, end)) {
            cycle = ep_max(cycle, route->ends[end].levels[level].orbit.period);
        }
    }
    double shift = cycle > 0 ? cycle * (floor(CLEAR * period / cycle) + 1) : CLEAR * period;
    for (int side = -1; side <= 1 && blocked.detours < MOST_DETOURS && search->count < EP_MOST_PROSPECTS; side += 2) {
        ep_prospect moved = blocked;
        double *values = values_of(&moved, end);
        for (int level = 0; level <= route->ends[end].depth; level++) {
            if (moved.form.is_locked[end][level] && route->ends[end].levels[level].orbit.period <= cycle) {
                values[EP_VARY_PHASE + level] = values[EP_VARY_TIME];
                moved.form.is_locked[end][level] = false;
            }
        }
        values[EP_VARY_TIME] += side * shift * (blocked.detours + 1);
        moved.stage = EP_PROSPECT_MOVED;
        moved.is_fixed[end] = true;
        moved.detours++;
        if (moved.values[EP_VARY_TIME] >= route->earliest && moved.values[EP_VARY_TIME] <= route->latest) {
            search->prospects[search->count++] = moved;
        }
    }
}
