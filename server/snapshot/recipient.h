// All that an encoder reads and writes of one client. It is lent to a worker for the length of a batch.
#pragma once

#include "server/snapshot/congestion.h"
#include "server/snapshot/ghosts.h"
#include "sim/base/map.h"

/// So many are due in every pass, before the rest: enough to hold the nearest 20 from one search to the next.
#define EP_NEAREST 28
/// With those that are among them for being large on screen.
#define EP_MOST_NEAR 32

typedef struct ep_client_frame {
    uint32_t index;
    char id[];
} ep_client_frame;

/// Every id is below 2^53.
#define EP_NEWCOMER_IDS (((uint64_t)1 << 55) - 1)

/// An entity that is in view, and that the client has not been told of.
typedef struct ep_newcomer {
    uint64_t id : 55;
    uint64_t is_large : 1;
    uint64_t period : 8;
} ep_newcomer;

typedef EP_ARRAY(ep_newcomer) ep_newcomers;
typedef EP_ARRAY(uint16_t) ep_ghost_indices;

/// A ghost that has gone out of view. It may have come back since.
typedef struct ep_leaver {
    double since;
    uint16_t index;
    bool is_checked; ///< The world's thread has seen that it may linger.
} ep_leaver;

/// All but the nearest take turns, in laps through the ghost table. A lap is spread evenly over as many passes as the
/// budget needs. So each ghost waits just that long, and clients whose laps are as long need the same deltas.
typedef struct ep_lap {
    uint32_t length; ///< In passes. 0 is as 1.
    uint32_t passes; ///< Of this one so far.
    uint32_t next;   ///< The index that it has got to.
    // Since the length was last reviewed.
    uint32_t review_passes, review_laps;
    uint32_t idle_looks; ///< At what moves, and is due in every lap.
    double spent, unspent;
} ep_lap;

/// Empty when zeroed.
typedef struct ep_recipient {
    ep_ghost_table ghosts;
    uint16_t nearest[EP_MOST_NEAR];
    uint16_t nearest_count, next_near;
    uint16_t pass;
    uint32_t last_looks; ///< At the others, in the last pass.
    double byte_budget;
    double near_bytes, other_bytes; ///< That the last pass took.
    double cost;                    ///< Estimated seconds of work that have not been charged yet.
    uint64_t last_sequence;         ///< Of the datagrams of the last pass.
    ep_lap lap;

    ep_ghost_indices entered;               ///< Those that have yet to get their first record.
    ep_ghost_indices flagged;               ///< Those that the world's thread has to look at.
    ep_newcomers near_newcomers, newcomers; ///< Nearest first.
    EP_ARRAY(ep_leaver) leavers;
    double reach, nearest_reach; ///< How far the last search of each kind had to look, or 0 if that was everywhere.

    ep_map frames_by_id;
    ep_link_state link;
} ep_recipient;

/// Takes a ghost's record in flight for its baseline, or for lost, if the fate of its packet is known.
static inline void ep_settle_flight(const ep_link_state *link, ep_ghost *ghost)
{
    ep_fate fate = ghost->is_in_flight ? ep_fate_of(link, ghost->packet) : EP_ON_ITS_WAY;
    if (fate == EP_ARRIVED) {
        uint32_t serial = ghost->sent - ghost->flight_gap;
        ghost->trend_gap = ghost->flight_is_delta ? (uint16_t)(serial - ghost->acked) : 0;
        ghost->acked = serial;
        ghost->has_baseline = ghost->flight_can_be_baseline;
        ghost->slot = !ghost->slot;
    }
    ghost->is_in_flight &= fate == EP_ON_ITS_WAY;
}
