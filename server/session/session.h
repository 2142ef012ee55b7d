// A session: one connection, with what it has asked for and what waits for it.
#pragma once

#include "epicycle/query.h"
#include "proto/json/value.h"
#include "proto/wire/datagram.h"
#include "server/session/context.h"
#include "server/session/held_trigger.h"
#include "server/session/job.h"
#include "server/session/shared_line.h"
#include "sim/query/view.h"

typedef struct ep_watch {
    ep_id id;
    ep_view view;
    char outside[EP_FRAME_ID_SIZE]; ///< The frame around the view's that is no interior, and so cannot go.
    bool is_binary, predicts;
    bool has_begun; ///< It has had its first snapshot.
    double budget;  ///< Bytes a second, for binary snapshots, shots and hits.
    double rate;
    size_t limit;
    uint64_t event_kinds; ///< A bit for each that it wants.
    double event_range;   ///< 0 unless it chose one.
    double due;           ///< The wall time of its next snapshot.
    uint64_t needs;       ///< The commit that its reply waits for. No snapshot goes before that reply.
} ep_watch;

/// A reply or an event that waits for a commit to be stored.
typedef struct ep_held {
    uint64_t needs;
    char *line; ///< NULL if it is shared.
    ep_shared_line *shared;
    size_t size;
} ep_held;

typedef struct ep_udp_path {
    ep_channel channel;
    ep_address proven, challenged;
    uint64_t challenge;
    double heard; ///< When a datagram last came from the proven address, or minus infinity.
} ep_udp_path;

/// A player's message that waits in another connection's output.
typedef struct ep_mail {
    ep_share *sender;
    size_t size;
    uint64_t end; ///< It has left once so many bytes have.
} ep_mail;

/// What a connection has sent, and has not been answered yet.
typedef struct ep_input_queue {
    ep_bytes bytes;
    size_t first;     ///< The start of the next line to answer. An empty line stands for one that was too long.
    size_t partial;   ///< The start of the line that has no end yet.
    bool is_skipping; ///< The rest of a line that was too long.
    bool is_paused;
} ep_input_queue;

/// The answer to a line, while it is being made.
typedef struct ep_answer {
    ep_bytes text;
    bool is_begun, is_list;
    size_t line_size;
    size_t rest;    ///< Where in the line the requests start that have not been taken up yet.
    cJSON *request; ///< The one whose job this is, or NULL.
    ep_job *job;
    size_t job_start; ///< Where in the text its response starts.
} ep_answer;

/// A JSON snapshot, while it is being made.
typedef struct ep_draft {
    ep_bytes text;
    ep_job *job;
    ep_id watch;
    double cost;
} ep_draft;

typedef struct ep_session {
    // What every snapshot and every datagram needs comes first, up to the claims, and so is fetched together.
    size_t number;
    bool is_authenticated;
    bool has_ended; ///< It will send no more.
    bool is_gone;   ///< Its connection has closed, and what it sent last is being carried out.
    bool is_closed; ///< The core has asked for that, and ignores it until it is so.
    bool is_guest;
    bool is_crossing; ///< Its player has left for another node, and it will be sent after them.
    ep_share *share;
    struct ep_client_state *client_state; ///< NULL until it has had a binary watch.
    EP_ARRAY(ep_watch) watches;
    ep_bucket inputs;         ///< With the reports that carry them on the stream.
    ep_bucket combat_bytes;   ///< Of the shots and hits that it was lately sent.
    double combat_bytes_owed; ///< Those that its snapshots have yet to make up for.
    EP_ARRAY(ep_held) held;
    size_t held_bytes, unsent_bytes;
    uint64_t drained_bytes;
    double drained_at;                    ///< Or when something began to wait, if that was later.
    size_t counted_output, counted_input; ///< Its part of its share's and the core's totals.
    ep_udp_path udp;
    ep_claims claims;

    double opened;
    char peer[EP_PEER_SIZE];                          ///< Empty if it may be anyone.
    ep_account *account;                              ///< From its hello until it leaves.
    bool is_counted_as_stranger, is_counted_as_guest; ///< In its share.
    double wanted_warp;
    ep_held_trigger triggers[EP_MAX_HELD_TRIGGERS];
    ep_warp_warning warning;
    bool hears_all; ///< It has subscribed to every event.
    ep_link among_subscribers;
    ep_id watches_made;
    EP_ARRAY(ep_mail) mail;
    struct ep_private_replay *private_replay; ///< If it has one, it is only relayed, and hears nothing of this world.

    ep_input_queue input;
    ep_answer answer;
    ep_draft draft;
    bool wants_snapshot; ///< One is due that has to wait for the connection's turn.
    bool has_just_drawn; ///< Its last step was of a snapshot.
    bool is_waiting;     ///< It is in the list of those that want a turn.
    ep_link among_waiting;
} ep_session;

/// With the role, and the start of the account's name.
#define EP_HOT_SESSION_BYTES (offsetof(ep_session, claims) + EP_CACHE_LINE)

/// The session with this number, unless it is gone or closing.
ep_session *ep_session_at(const ep_context *context, size_t number);

/// `peer` may be NULL. If the server is full, it closes whichever connection has waited longest without a hello.
void ep_session_open(ep_context *context, size_t number, const char *peer);

/// Gives one that has not said hello more time, and charges it to this peer from now on.
void ep_session_renew(ep_context *context, ep_session *session, const char *peer);

/// `why` is a constant text for a client that is being dropped, or NULL.
void ep_session_close(ep_context *context, ep_session *session, const char *why);
/// Frees a session whose connection has closed, once its `client_state` has been freed.
void ep_session_forget(ep_context *context, size_t number);

/// Has the share with this key pay from now on, or for NULL one of the session's own.
void ep_session_charge_to(ep_context *context, ep_session *session, const char *key);

typedef struct ep_share_key {
    char text[sizeof EP_GUEST_PREFIX + 1 + EP_PEER_SIZE];
} ep_share_key;

/// An address has one share for its guests, and another for its connections that have not said hello. So no guest can
/// keep a neighbour from logging in.
ep_share_key ep_share_key_of_peer(const ep_session *session, bool for_guests);

/// Has one of those pay, if the session has an address.
void ep_session_charge_to_peer(ep_context *context, ep_session *session);

/// Brings the totals of memory up to date after the session's has changed.
void ep_session_recount(ep_context *context, ep_session *session);

/// Puts it last in the list of those that want a turn, unless it is there.
void ep_want_turn(ep_context *context, ep_session *session);
void ep_want_no_turn(ep_context *context, ep_session *session);

/// Throws away its requests and whatever is being made for it.
void ep_session_abandon_work(ep_context *context, ep_session *session);

static inline void ep_want_session_work(ep_context *context, const ep_session *session, double when)
{
    ep_agenda_add(&context->session_work, session->number, when);
}

/// The session at an index of a list, unless it is gone or closing. It starts to fetch those that come soon after it,
/// since with thousands hardly any is still in the processor's cache.
ep_session *ep_session_in(const ep_context *context, const ep_session_numbers *list, size_t index);

static inline bool ep_has_requests(const ep_session *session)
{
    return session->input.first < session->input.partial;
}

static inline size_t ep_output_bytes(const ep_session *session)
{
    return session->held_bytes + session->unsent_bytes;
}

/// The account whose sight is limited, or NULL for an admin's.
static inline const char *ep_viewer_of(const ep_session *session)
{
    return session->claims.role == EP_ROLE_ADMIN ? NULL : session->claims.account;
}
