// The search for a route's cheapest transfer, a little at a time.
//
// Each window and each kind of escape is a prospect. Whichever looks cheapest is taken a stage further: it is guessed,
// optimised, locked to its true orbits one by one, and polished. No stage makes it much cheaper than it looked, so the
// first to be finished is about the best.
#pragma once

#include "sim/transfer/trajectory.h"
#include "sim/transfer/windows.h"

enum {
    EP_MOST_PROSPECTS = 48
};

typedef enum ep_prospect_stage {
    EP_PROSPECT_NEW,
    EP_PROSPECT_MOVED,
    EP_PROSPECT_OPTIMISED,
    EP_PROSPECT_POLISHED,
    EP_PROSPECT_SPENT,
} ep_prospect_stage;

typedef struct ep_prospect {
    ep_prospect_stage stage;
    double rating; ///< What it may come to, in metres a second, with the penalties for its delay and its burns.
    int window;
    int detours;      ///< How often it has been moved to miss something.
    bool is_fixed[2]; ///< Each end's time may not move back into what it was moved to miss.
    ep_trajectory_form form;
    double values[EP_MOST_UNKNOWNS];
} ep_prospect;

/// It holds no pointer. The caller zeroes it, and sets the route.
typedef struct ep_transfer_search {
    ep_route route;
    uint64_t solves; ///< So far: Lambert problems, or other work that takes as long.

    ep_route_scales scales;
    ep_window_search windows;
    bool has_windows, is_optimising;
    ep_prospect prospects[EP_MOST_PROSPECTS];
    int count, current, guesses;
    bool is_needless[EP_MOST_IMPULSES]; ///< The burns that the polishing is to do away with.
    ep_least_norms optimiser;
} ep_transfer_search;

typedef enum ep_search_status {
    EP_SEARCH_GOING_ON,
    EP_SEARCH_FOUND, ///< Going on after this finds the next best.
    EP_SEARCH_EXHAUSTED,
} ep_search_status;

/// Does a fraction of a millisecond more. If it finds a trajectory it sets that, exact to the tick.
ep_search_status ep_search_transfer(ep_transfer_search *search, ep_trajectory *trajectory);

/// The trajectory that was last found meets a body that goes round in `period`. Tries it with one end at other times.
void ep_search_around(ep_transfer_search *search, int end, double period);
