// What the core and each of its connections are inside, for the files of this folder.
#pragma once

#include "epicycle/query.h"
#include "proto/json/value.h"
#include "proto/wire/datagram.h"
#include "server/accounts/accounts.h"
#include "server/accounts/share.h"
#include "server/core/core.h"
#include "server/journal/recorder.h"
#include "server/session/job.h"
#include "server/session/metrics.h"
#include "server/session/pacing.h"
#include "server/snapshot/history.h"
#include "sim/query/view.h"

typedef struct ep_watch {
    ep_id id;
    ep_view view;
    char outside[EP_FRAME_ID_SIZE]; ///< The frame around the view's that is no interior, and so cannot go.
    bool is_binary, predicts;
    bool has_begun; ///< It has had its first snapshot.
    double budget;  ///< Bytes a second, for a binary watch.
    double rate;
    size_t limit;
    double due;     ///< The wall time of its next snapshot.
    uint64_t needs; ///< The commit that its reply waits for. No snapshot goes before that reply.
} ep_watch;

/// A reply or an event that waits for a commit to be stored.
typedef struct ep_held {
    uint64_t needs;
    char *line;
    size_t size;
} ep_held;

typedef struct ep_udp_path {
    ep_channel channel;
    ep_address proven, challenged;
    uint64_t challenge;
    double heard; ///< When a knock last came from the proven address, or minus infinity.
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

/// When a warp has to end for one vessel. It holds while that is unchanged.
typedef struct ep_warp_warning {
    ep_id vessel;
    uint32_t revision;
    uint64_t generation;
    int64_t tick;
    bool is_final; ///< Otherwise the prediction only runs out there.
} ep_warp_warning;

typedef struct ep_session {
    size_t number;
    double opened;
    char peer[EP_PEER_SIZE]; ///< Empty if it may be anyone.
    bool is_authenticated;
    bool has_ended; ///< It will send no more.
    bool is_closed; ///< The core has asked for that, and ignores it until it is so.
    ep_claims claims;
    ep_account *account; ///< From its hello until it leaves.
    bool is_guest;
    ep_share *share;
    bool is_counted_as_stranger, is_counted_as_guest; ///< In its share.
    ep_bucket inputs;                                 ///< With the reports that carry them on the stream.
    double wanted_warp;
    ep_warp_warning warning;
    bool hears_all; ///< It has subscribed to every event.

    ep_input_queue input;
    ep_answer answer;
    ep_draft draft;
    bool wants_snapshot; ///< One is due that has to wait for the connection's turn.
    bool has_just_drawn; ///< Its last step was of a snapshot.
    bool is_waiting;     ///< It is in the list of those that want a turn.
    ep_link among_waiting;

    EP_ARRAY(ep_held) held;
    size_t held_bytes, unsent_bytes;
    uint64_t drained_bytes;
    double drained_at; ///< Or when something began to wait, if that was later.
    EP_ARRAY(ep_mail) mail;
    size_t counted_output, counted_input; ///< Its part of its share's and the core's totals.

    EP_ARRAY(ep_watch) watches;
    ep_id watches_made;
    ep_udp_path udp;
    struct ep_client_state *client_state; ///< NULL until it has had a binary watch.
} ep_session;

/// Start-time fair queueing of the connections that have work waiting.
typedef struct ep_turns {
    ep_list waiting; ///< Whoever has waited longest is last.
    double virtual_time;
    double strangers_tag; ///< The finish tag of all connections that have not said hello.
    double spent;         ///< Seconds of work that the present slice has had.
    double due;           ///< When someone will be ready for a turn.
} ep_turns;

/// Things that can go wrong many times a second, and are logged only now and then.
typedef enum ep_complaint {
    EP_CLOCK_SLOWED,
    EP_CLOCK_STALLED,
    EP_CONNECTIONS_FULL,
    EP_CLIENT_DROPPED,
    EP_COMPLAINT_COUNT,
} ep_complaint;

/// Commits are numbered from 1, and one at a time is with the store.
typedef struct ep_saving {
    ep_recorder recorder;
    ep_commit sealed;
    uint64_t sealed_count, stored_count;
    uint64_t promised_count; ///< The last sealed commit that holds more than time and inputs.
    bool is_with_store;
    bool is_awaited;      ///< Something is held for the open commit.
    bool is_checkpointed; ///< The last sealed commit has a checkpoint.
    double sealed_at, handed_at, checkpoint_at, retry_at;
    ep_error fault; ///< Its reason is EP_OK unless the last write failed.
} ep_saving;

typedef struct ep_playback {
    ep_world *world; ///< The last that a playback buffer brought, or NULL.
    ep_fetch_kind wanted;
    int64_t wanted_tick;
    uint64_t answers; ///< The replies that the fetch under way will release.
    double poll_at;
    int64_t first_tick, last_tick;
    bool is_with_store, is_stalled, has_failed;
} ep_playback;

/// What an admin asked of the clock, and when any warp has to end.
typedef struct ep_warp_order {
    double rate;
    int64_t until;           ///< A tick, or INT64_MAX.
    ep_id entity;            ///< Whose next event to stop before, or 0.
    int64_t drop;            ///< The tick at which the clock goes back to 1, or INT64_MAX.
    bool is_final;           ///< Otherwise `drop` is only where the predictions ran out.
    bool is_stale;           ///< A command may have moved `drop`.
    ep_warp_warning warning; ///< That of `entity`.
} ep_warp_order;

struct ep_core {
    ep_world *world;
    ep_core_settings settings;
    double now, unix_time;
    ep_pacing pacing;
    double warp; ///< In force. The pacing stands still instead while the world cannot be saved.
    ep_warp_order order;
    ep_accounts accounts;
    EP_ARRAY(char *) recent_events; ///< A ring of their JSON, by `seq`.
    uint64_t first_event, last_event;
    double complaints_resume_at[EP_COMPLAINT_COUNT];
    double deadline; ///< The last that it asked for.
    bool has_time_ended;
    uint64_t generation; ///< Rises when the definition, or the whole world, is replaced.
    ep_saving saving;
    ep_playback playback;
    EP_ARRAY(ep_session *) sessions; ///< By number, with gaps.
    size_t session_count, player_count;
    size_t open_count;   ///< Sessions that are not closing.
    size_t client_count; ///< Those of players and spectators.
    ep_shares shares;
    double sweep_at;
    ep_turns turns;
    double own_work; ///< Seconds in all, beside the world's.
    size_t backlog;  ///< Bytes that wait for clients, or for their turn.
    double idle_since;
    double session_work_due;  ///< The first snapshot or timeout.
    double session_work_done; ///< When their last turn ended, or infinity until the next happening tells that.
    size_t session_work_from;
    bool is_draining, is_stopping, has_stopped;
    double drain_until;
    ep_metrics metrics;

    EP_ARRAY(ep_effect) effects;
    bool has_handed_out; ///< Any effects yet.
    ep_arena effect_bytes;
    EP_ARRAY(char *) sent_lines; ///< Those that the effects point to.

    ep_history_table histories;
    struct ep_delta_cache *delta_cache; ///< NULL until there is a binary watch.
    EP_ARRAY(ep_seen) seen;             ///< Room for one survey.
};

/// Appends an effect, with its own copy of the bytes.
void ep_emit(ep_core *core, ep_effect effect);
__attribute__((format(printf, 2, 3))) void ep_log_line(ep_core *core, const char *format, ...);

/// The same, unless it has lately logged one of this kind.
__attribute__((format(printf, 3, 4))) void ep_complain(ep_core *core, ep_complaint kind, const char *format, ...);

/// The session with this number, unless it is gone or closing.
ep_session *ep_session_at(const ep_core *core, size_t number);

/// `peer` may be NULL. If the server is full, it closes whichever connection has waited longest without a hello.
void ep_session_open(ep_core *core, size_t number, const char *peer);

/// Gives one that has not said hello more time, and charges it to this peer from now on.
void ep_session_renew(ep_core *core, ep_session *session, const char *peer);

/// `why` is a constant text for a client that is being dropped, or NULL.
void ep_session_close(ep_core *core, ep_session *session, const char *why);
void ep_session_forget(ep_core *core, size_t number);

/// Has the share with this key pay from now on, or for NULL one of the session's own.
void ep_session_charge_to(ep_core *core, ep_session *session, const char *key);

/// The same for the share of its address, if it has one.
void ep_session_charge_to_peer(ep_core *core, ep_session *session);

/// Brings the totals of memory up to date after the session's has changed.
void ep_session_recount(ep_core *core, ep_session *session);

/// Puts it last in the list of those that want a turn, unless it is there.
void ep_want_turn(ep_core *core, ep_session *session);
void ep_want_no_turn(ep_core *core, ep_session *session);

/// Throws away its requests and whatever is being made for it.
void ep_session_abandon_work(ep_core *core, ep_session *session);

static inline bool ep_has_requests(const ep_session *session)
{
    return session->input.first < session->input.partial;
}

static inline size_t ep_output_bytes(const ep_session *session)
{
    return session->held_bytes + session->unsent_bytes;
}

/// Applies a command and journals it. `account` is the player who gives it, or NULL.
bool ep_submit(ep_core *core, const char *account, const ep_command *command, ep_id *created, ep_error *error);

/// The account whose sight is limited, or NULL for an admin's.
static inline const char *ep_viewer_of(const ep_session *session)
{
    return session->claims.role == EP_ROLE_ADMIN ? NULL : session->claims.account;
}

static inline void ep_want_session_work(ep_core *core, double when)
{
    core->session_work_due = when < core->session_work_due ? when : core->session_work_due;
}
