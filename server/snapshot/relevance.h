// Turning what a search found into a client's nearest, the periods of the rest, its newcomers and its leavers.
#pragma once

#include "server/snapshot/recipient.h"
#include "sim/base/bytes.h"
#include "sim/query/view.h"

typedef struct ep_findings {
    const ep_seen *seen; ///< Nearest first.
    size_t count;
    size_t limit; ///< The watch's.
    ep_id cabin;  ///< The host of the viewer's, or 0.
    bool is_nearest_only;
    bool has_all_cabins; ///< Otherwise a ghost aboard a hull stays, though it was not found.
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

/// Room to work in. Empty when zeroed.
typedef struct ep_matching_room {
    ep_bytes marks;
    ep_ghost_indices matches;
    EP_ARRAY(uint16_t) ranks;
} ep_matching_room;

void ep_take_findings(ep_recipient *recipient, const ep_findings *findings, ep_matching_room *room);
void ep_matching_room_free(ep_matching_room *room);

/// Schedules a ghost that has just been made.
void ep_schedule_newcomer(ep_recipient *recipient, ep_ghost *ghost, ep_newcomer newcomer);

/// It is sent no more, and is dropped unless it comes back into view soon.
void ep_let_ghost_linger(ep_recipient *recipient, ep_ghost *ghost, double now);
/// Keeps a hull from leaving, with those that it is aboard, since the client would put ashore what it has in there.
void ep_recall_hosts(ep_recipient *recipient, ep_ghost *host);
void ep_drop_ghost(ep_recipient *recipient, ep_ghost *ghost, ep_history_table *histories);
