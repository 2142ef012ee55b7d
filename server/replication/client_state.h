// What the server knows that one client's replica holds.
//
// Definitions and facts go once, on the stream. States go in packets, as deltas against what was acknowledged.
#pragma once

#include "server/session/session.h"
#include "server/snapshot/batch.h"

/// From so many clients on, it pays to share searches, to read all that moves at once, and to wake the workers.
#define EP_CROWD 32

typedef struct ep_planned_group {
    size_t count;
    ep_id ids[EP_GROUP_SIZE];
} ep_planned_group;

/// What all clients' binary watches share. Empty when zeroed.
typedef struct ep_replicator {
    ep_history_table histories;
    uint64_t generation; ///< The context's, when the histories were last read.
    size_t crowd;        ///< In place of EP_CROWD, unless it is 0.
    size_t client_count;
    size_t lone_count; ///< Those that search by themselves.

    ep_session_numbers due; ///< The numbers of the sessions that are to be in the next batch.
    size_t first_favoured;  ///< Of those, the first to have its share of what a batch has time for.
    ep_snapshot_batch batch;
    bool is_busy, is_with_workers;
    ep_session_numbers awaiting;                ///< They have fallen due while it was busy.
    EP_ARRAY(ep_session *) sessions;            ///< Those of the batch's passes. One that has gone is NULL.
    EP_ARRAY(struct ep_client_state *) orphans; ///< Theirs, which last until the batch is done.
    ep_arena arena;                             ///< What the passes point to.

    EP_ARRAY(ep_survey *) surveys, spare_surveys;
    EP_ARRAY(ep_planned_group) planned_groups;
    double planning_due;
    // Room to work in.
    EP_ARRAY(ep_seen) seen;
    EP_ARRAY(ep_id) hulls;
    ep_finding_list found;
    ep_subscription_indices indices;
    ep_matches matches;
} ep_replicator;

/// The parts of a hull that a client knows to be away from their first stops.
typedef struct ep_known_parts {
    ep_id hull;
    uint64_t stamp; ///< Of them all, as the network state has it.
    size_t count;
    struct ep_known_part {
        size_t part;
        uint64_t stamp;
    } items[]; ///< In the order of their indices.
} ep_known_parts;

typedef struct ep_client_state {
    ep_replicator *replicator;
    ep_ack_queue acks;
    ep_id steered;  ///< By the last input.
    uint16_t input; ///< The last that was applied.
    bool has_input;
    bool wants_reset; ///< Once its recipient is back.
    bool is_lone;
    uint32_t batch;         ///< The last that it was in.
    uint32_t passes;        ///< In a crowd.
    uint32_t awaited_batch; ///< The last that it had to wait for.
    size_t pass_index;
    uint64_t reserved_sequence; ///< The last that its last pass might have used.
    uint64_t notices, handles;

    double budget_refilled_at;
    double notice_budget;  ///< Bytes that have been set aside for notices. It is below 0 in debt.
    double examined_until; ///< It lately held something in a cabin other than its own.
    double search_due, nearest_search_due, cabin_search_due;
    double sensing_due; ///< When to check next what it holds against its sensors.
    ep_company company; ///< In its last search.
    char searched_from[EP_FRAME_ID_SIZE];

    ep_map classes;
    ep_arena arena; ///< Holds the frames, and the classes' names.
    EP_ARRAY(ep_known_parts *) parts;
    bool has_definition;
    uint64_t prediction_hash;
    double prediction_sent_at;

    ep_recipient recipient; ///< While it is lent, the world's thread may only look up its frames.
} ep_client_state;

static inline size_t ep_crowd_size(const ep_replicator *replicator)
{
    return replicator->crowd > 0 ? replicator->crowd : EP_CROWD;
}

static inline bool ep_is_lent(const ep_client_state *client_state)
{
    const ep_replicator *replicator = client_state->replicator;
    return replicator->is_busy && client_state->batch == replicator->batch.publication.batch;
}

ep_client_state *ep_client_state_create(ep_replicator *replicator, double now);
/// `client_state` may be NULL. One that is lent goes when its batch is done.
void ep_client_state_free(ep_client_state *client_state);

/// Forgets every entity, frame and class.
void ep_client_state_clear(ep_client_state *client_state);

/// Keeps a report's acknowledgements for the client's next pass, which needs the same memory as they do.
void ep_note_acks(ep_client_state *client_state, const ep_acks *acks);
/// Settles the packets that those speak of, now. The recipient must not be lent.
void ep_apply_acks(ep_client_state *client_state);
