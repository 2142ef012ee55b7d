// What the server knows that one client's replica holds, and the jobs that keep it up.
//
// Definitions and facts go once, on the stream. States go in packets, as deltas against what was acknowledged.
#pragma once

#include "server/session/session.h"
#include "server/snapshot/congestion.h"
#include "server/snapshot/ghosts.h"

typedef struct ep_client_frame {
    uint64_t index;
    double gm;
    const char *id;
} ep_client_frame;

/// Passes between looks at the farthest.
#define EP_LONGEST_PERIOD 32

typedef struct ep_client_state {
    ep_link_state link;
    uint16_t input; ///< The last that was applied.
    bool has_input;
    uint64_t notices, handles;
    uint32_t interest_query, pass;
    double interest_query_due, nearest_query_due; ///< A nearest query is an interest query of the nearest alone.
    double interest_reach, nearest_reach;         ///< How far the last of each had to look.
    char queried_from[EP_FRAME_ID_SIZE];
    double byte_budget, budget_refilled_at; ///< Bytes that may be sent, and when that was so.
    ep_ghost_table entities;
    EP_ARRAY(ep_ghost_ref) nearest;              ///< Due in every pass, and first. It starts with the watched entity.
    EP_ARRAY(ep_ghost_ref) newcomers;            ///< In view and never sent, nearest first.
    size_t next_near, next_newcomer, next_other; ///< Where the last pass ran out of budget.
    EP_ARRAY(const ep_client_frame *) frames;
    ep_map frames_by_id, classes;
    ep_arena arena; ///< Holds the frames.
    bool has_definition;
    uint64_t prediction_hash;
    double prediction_sent_at;
} ep_client_state;

// interest.c: what is in view.

/// Finds what the watch sees, if it is time to, and returns the estimated cost in seconds.
double ep_update_interest(ep_core *core, ep_session *session, const ep_watch *watch);

// feed.c: choosing what to send.

/// Sends a pass of the session's binary watch, and returns its estimated cost in seconds.
double ep_run_snapshot_pass(ep_core *core, ep_session *session, const ep_watch *watch);

// reports.c: what comes back.

/// Notes the records that reports have acknowledged. That waits for the client's next pass, which needs the same
/// memory: a thousand clients' is far more than a processor's cache holds.
void ep_apply_acks(ep_client_state *client_state, double now);

/// Takes in a client's report, from after its kind.
void ep_receive_report(ep_core *core, ep_session *session, ep_reader payload);

/// The same from base64, as it comes on the stream. False if that is NULL or no report.
bool ep_take_report(ep_core *core, ep_session *session, const char *data);

// notices.c: what goes on the stream. Each charges the byte budget.

/// Defines a frame, after those above it, unless the client has it.
const ep_client_frame *ep_define_frame(ep_core *core, ep_session *session, const char *id);

/// Defines every body of the system around a frame.
void ep_define_map(ep_core *core, ep_session *session, const char *id);

/// Tells the client of an entity for the first time, or of new facts about it.
void ep_send_enter(ep_core *core, ep_session *session, ep_ghost *ghost);

/// Tells of each entity that is gone, or has been out of view for long enough, and forgets it.
void ep_send_leave(ep_core *core, ep_session *session);

/// Sends what the client needs to predict the entity, if that has changed.
void ep_send_prediction_state(ep_core *core, ep_session *session, ep_id entity);

/// Has both ends forget every entity and definition.
void ep_reset_replica(ep_core *core, ep_session *session);

/// `client_state` may be NULL.
void ep_client_state_free(ep_client_state *client_state, ep_history_table *histories);
