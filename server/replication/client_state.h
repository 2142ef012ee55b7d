// What the server knows that one client's replica holds.
//
// Definitions and facts go once, on the stream. States go in packets, as deltas against what was acknowledged.
#pragma once

#include "server/session/session.h"
#include "server/snapshot/congestion.h"
#include "server/snapshot/delta_cache.h"
#include "server/snapshot/ghosts.h"

/// What all clients' binary watches share. Empty when zeroed.
typedef struct ep_replicator {
    ep_history_table histories;
    ep_delta_cache delta_cache;
    EP_ARRAY(ep_seen) seen; ///< Room for one interest query.
} ep_replicator;

typedef struct ep_client_frame {
    uint64_t index;
    double gm;
    const char *id;
} ep_client_frame;

/// Passes between looks at the farthest.
#define EP_LONGEST_PERIOD 32

typedef struct ep_client_state {
    ep_replicator *replicator;
    ep_link_state link;
    uint16_t input; ///< The last that was applied.
    bool has_input;
    uint64_t notices, handles;
    uint32_t interest_query, pass;
    double interest_query_due, nearest_query_due; ///< A nearest query is an interest query of the nearest alone.
    double interest_reach, nearest_reach;         ///< How far the last of each had to look.
    char queried_from[EP_FRAME_ID_SIZE];
    double sensing_due;                     ///< When to check next what it holds against its sensors.
    double byte_budget, budget_refilled_at; ///< Bytes that may be sent, and when that was so.
    ep_ghost_table entities;
    EP_ARRAY(ep_ghost_ref) nearest;              ///< Due in every pass, and first. It starts with the watched entity.
    EP_ARRAY(ep_ghost_ref) newcomers;            ///< In view and never sent, nearest first.
    size_t next_near, next_newcomer, next_other; ///< Where the last pass ran out of budget.
    EP_ARRAY(const ep_client_frame *) frames;
    ep_map frames_by_id, classes;
    ep_arena arena; ///< Holds the frames, and the classes' names.
    bool has_definition;
    uint64_t prediction_hash;
    double prediction_sent_at;
} ep_client_state;
