// Finding the windows of a route: the lowest valleys of its porkchop plot, a column at a time.
#pragma once

#include "sim/transfer/estimate.h"

enum {
    EP_MOST_WINDOWS = 10,
    EP_WINDOW_ROWS = 16
};

/// It starts zeroed.
typedef struct ep_window_search {
    ep_estimate windows[EP_MOST_WINDOWS]; ///< The best first.
    int count;

    int column, refined;
    double costs[3][EP_WINDOW_ROWS]; ///< Of the last three columns.
} ep_window_search;

/// What it is worth to be sooner, as a part of the cost. Of two transfers that cost nearly the same, the sooner wins.
double ep_delay_penalty(const ep_route *route, const ep_route_scales *scales, double departure, double flight_time);

/// Whether the cruise's host at this end goes round so often that a window can be moved to suit it.
bool ep_is_host_quick(const ep_route *route, const ep_route_scales *scales, int end);

/// Does a little more, and adds the Lambert problems that it solved to `solves`. False once it has finished.
bool ep_search_windows(ep_window_search *search, const ep_route *route, const ep_route_scales *scales, int *solves);
