#include "sim/transfer/windows.h"

#include <string.h>

enum {
    COLUMNS_A_TURN = 16, ///< Of the quicker orbit.
    MOST_BLOCKS = 32,
    QUICK_BLOCKS = 6,
    HALVINGS = 5, ///< Of the steps by which a window is refined.
    MOST_MOVES = 24
};

/// The parts of its cost that a transfer must save to be worth a wait as long as the horizon, or a Hohmann time more.
static const double WORTH_OF_WAITING = 0.04;
static const double WORTH_OF_FLYING = 0.01;

/// The departures come in blocks. If there are too many synodic periods to cover, each block samples one.
typedef struct grid {
    int columns, rows, columns_a_block;
    double column_step, block_step, row_ratio;
} grid;

double ep_delay_penalty(const ep_route *route, const ep_route_scales *scales, double departure, double flight_time)
{
    // The horizon for a circle is one turn of the first orbit, which may be nothing beside the flight.
    double least = route->ends[EP_ARRIVAL].depth == 0 ? 10 * scales->hohmann : 0;
    double horizon = ep_max(ep_max(scales->horizon, least), route->latest - route->earliest);
    return WORTH_OF_WAITING * (departure - route->earliest) / horizon + WORTH_OF_FLYING * flight_time / scales->hohmann;
}

bool ep_is_host_quick(const ep_route *route, const ep_route_scales *scales, int end)
{
    double period = ep_cruise_level(route, end)->orbit.period;
    double room = end == EP_DEPARTURE ? route->latest - route->earliest : scales->hohmann;
    return route->ends[EP_ARRIVAL].depth > 0 && 10 * period < scales->slowest && 8 * period < room;
}

static grid grid_of(const ep_route *route, const ep_route_scales *scales)
{
    double span = route->latest - route->earliest;
    grid layout = {.rows = route->flight_time > 0 ? 1 : EP_WINDOW_ROWS, .columns_a_block = COLUMNS_A_TURN};
    layout.row_ratio = ep_exp(ep_log(scales->longest / scales->shortest) / (EP_WINDOW_ROWS - 1));
    double most = route->ends[EP_ARRIVAL].depth == 0 || ep_is_host_quick(route, scales, EP_DEPARTURE) ||
                          ep_is_host_quick(route, scales, EP_ARRIVAL)
                      ? QUICK_BLOCKS
                      : MOST_BLOCKS;
    if (span > most * scales->synodic) {
        layout.columns = (int)most * COLUMNS_A_TURN;
        layout.column_step = scales->synodic / COLUMNS_A_TURN;
        layout.block_step = span / most;
    } else {
        double turns = span > 0 ? ep_clamp(span / ep_min(scales->fastest, scales->synodic), 1, most) : 0;
        layout.columns = layout.columns_a_block = 1 + (int)(COLUMNS_A_TURN * turns);
        layout.column_step = span / ep_max(layout.columns - 1, 1);
    }
    return layout;
}

typedef struct plot {
    const ep_route *route;
    const ep_route_scales *scales;
    grid layout;
    int *solves;
} plot;

static ep_estimate cell(const plot *chart, int column, int row)
{
    const grid *layout = &chart->layout;
    int block = column / layout->columns_a_block;
    double departure = block * layout->block_step + column % layout->columns_a_block * layout->column_step;
    double flight_time = layout->rows > 1 ? chart->scales->shortest * ep_exp(row * ep_log(layout->row_ratio))
                                          : chart->route->flight_time;
    return ep_estimate_transfer(chart->route, chart->route->earliest + departure, flight_time, chart->solves);
}

static double rating(const plot *chart, const ep_estimate *estimate)
{
    return estimate->delta_v *
           (1 + ep_delay_penalty(chart->route, chart->scales, estimate->departure, estimate->flight_time));
}

/// Puts a window in its place among the first `count`, unless all are better and there is no room. Returns the count.
static int insert(ep_estimate *windows, int count, const plot *chart, ep_estimate window)
{
    int place = count;
    for (; place > 0 && rating(chart, &window) < rating(chart, &windows[place - 1]); place--) {
        if (place < EP_MOST_WINDOWS) {
            windows[place] = windows[place - 1];
        }
    }
    if (place < EP_MOST_WINDOWS) {
        windows[place] = window;
    }
    return count < EP_MOST_WINDOWS ? count + 1 : count;
}

static bool is_valley(const ep_window_search *search, int rows, int row)
{
    double cost = search->costs[1][row];
    bool is_lowest = isfinite(cost);
    for (int near = row > 0 ? row - 1 : 0; near <= row + 1 && near < rows; near++) {
        is_lowest = is_lowest && cost <= search->costs[0][near] && cost <= search->costs[1][near] &&
                    cost <= search->costs[2][near];
    }
    return is_lowest;
}

/// Rates one more column, and keeps the valleys of the one before it.
static void scan_column(ep_window_search *search, const plot *chart)
{
    int column = search->column++;
    memmove(search->costs[0], search->costs[1], 2 * sizeof search->costs[0]);
    for (int row = 0; row < chart->layout.rows; row++) {
        ep_estimate estimate = column < chart->layout.columns ? cell(chart, column, row) : (ep_estimate){0};
        search->costs[2][row] = column < chart->layout.columns ? rating(chart, &estimate) : INFINITY;
        search->costs[1][row] = column > 0 ? search->costs[1][row] : INFINITY;
    }
    for (int row = 0; row < chart->layout.rows; row++) {
        if (is_valley(search, chart->layout.rows, row)) {
            search->count = insert(search->windows, search->count, chart, cell(chart, column - 1, row));
        }
    }
}

/// A pattern search. A valley may run along one departure, one flight time or one arrival, so it steps along each.
static ep_estimate refine(const plot *chart, ep_estimate best)
{
    static const int MOVES[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}};
    const ep_route *route = chart->route;
    double wait = chart->layout.column_step / 2;
    double stretch = best.flight_time * (chart->layout.row_ratio - 1) / 2;
    for (int halvings = 0, moves = 0; halvings < HALVINGS && moves < MOST_MOVES; moves++) {
        ep_estimate from = best;
        for (int i = 0; i < (chart->layout.rows > 1 ? 6 : 2); i++) {
            double step = MOVES[i][1] != 0 ? stretch : wait;
            double departure = ep_clamp(from.departure + MOVES[i][0] * step, route->earliest, route->latest);
            double flight_time = ep_min(from.flight_time + MOVES[i][1] * step, chart->scales->longest);
            ep_estimate tried = ep_estimate_transfer(route, departure,
                                                     MOVES[i][1] != 0 ? flight_time : from.flight_time, chart->solves);
            best = rating(chart, &tried) < rating(chart, &best) ? tried : best;
        }
        if (best.delta_v == from.delta_v) {
            halvings++;
            wait /= 2;
            stretch /= 2;
        }
    }
    return best;
}

/// Sorts the refined windows, and drops each that has run into a better one.
static void finish(ep_window_search *search, const plot *chart)
{
    for (int i = 1; i < search->count; i++) {
        insert(search->windows, i, chart, search->windows[i]);
    }
    int kept = 0;
    for (int i = 0; i < search->count; i++) {
        const ep_estimate *window = &search->windows[i];
        bool is_new = true;
        for (const ep_estimate *other = search->windows; other < search->windows + kept; other++) {
            is_new = is_new && (fabs(other->departure - window->departure) > chart->layout.column_step ||
                                fabs(other->flight_time / window->flight_time - 1) > (chart->layout.row_ratio - 1) / 2);
        }
        if (is_new) {
            search->windows[kept++] = *window;
        }
    }
    search->count = kept;
}

bool ep_search_windows(ep_window_search *search, const ep_route *route, const ep_route_scales *scales, int *solves)
{
    plot chart = {.route = route, .scales = scales, .layout = grid_of(route, scales)};
    chart.solves = solves;
    if (search->column <= chart.layout.columns) {
        scan_column(search, &chart);
    } else if (search->refined < search->count) {
        search->windows[search->refined] = refine(&chart, search->windows[search->refined]);
        search->refined++;
    } else {
        finish(search, &chart);
        return false;
    }
    return true;
}
