// Turning what a search found into a client's nearest, the periods of its subscriptions, its newcomers and its leavers.
#pragma once

#include "server/snapshot/finding.h"
#include "server/snapshot/ghost.h"

typedef struct ep_findings {
    /// Nearest first. Past the first EP_NEAREST that may be rough, but for which are within the limit.
    const ep_finding *items;
    size_t count;
    size_t limit; ///< The watch's.
    bool is_nearest_only;
    bool has_all_cabins; ///< Otherwise what the client holds aboard a hull stays, though it was not found.
    const ep_history_table *histories;
    double now;
} ep_findings;

/// How many a search has to find. What is in view already stays until it is a quarter past the limit.
static inline size_t ep_search_size(size_t limit, bool is_nearest_only)
{
    if (is_nearest_only) {
        return limit < EP_NEAREST ? limit : EP_NEAREST;
    }
    return limit + limit / 4;
}

/// The distance within which the next search is likely to find enough, or 0 if that is not known.
double ep_search_guess(const ep_recipient *recipient, bool is_nearest_only);

/// What a search has for one subscription.
typedef struct ep_match {
    ep_members kept;
    uint8_t period;
} ep_match;

/// Room to work in. Empty when zeroed.
typedef EP_ARRAY(ep_match) ep_matches;

void ep_take_findings(ep_recipient *recipient, const ep_findings *findings, ep_matches *room);
