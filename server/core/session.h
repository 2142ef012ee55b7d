// What the core and each of its connections are inside, for the files of this folder.
#pragma once

#include "epicycle/query.h"
#include "proto/json/value.h"
#include "proto/wire/datagram.h"
#include "server/core/accounts.h"
#include "server/core/board.h"
#include "server/core/core.h"
#include "server/core/gauges.h"
#include "server/core/pacing.h"
#include "server/core/recorder.h"
#include "sim/world/view.h"

typedef struct ep_watch {
    ep_id id;
    ep_view view;
    char outside[EP_FRAME_ID_SIZE]; ///< The frame around the view's that is no interior, and so cannot go.
    bool is_binary, predicts;
    double budget; ///< Bytes a second, for a binary watch.
    double rate;
    size_t limit;
    double due;     ///< The wall time of its next snapshot.
    uint64_t needs; ///< The commit that its reply waits for. No snapshot goes before that reply.
} ep_watch;

/// A reply or an event that waits for a commit to be stored.
typedef struct ep_held {
    uint64_t needs;
    char *line;
} ep_held;

typedef struct ep_udp_path {
    ep_channel channel;
    ep_address proven, challenged;
    uint64_t challenge;
    double heard; ///< When a knock last came from the proven address, or minus infinity.
} ep_udp_path;

typedef struct ep_session {
    size_t number;
    double opened;
    bool is_greeted;
    bool has_ended; ///< It will send no more.
    bool is_closed; ///< The core has asked for that, and ignores it until it is so.
    ep_claims claims;
    ep_account *account; ///< From its hello until it leaves.
    bool is_guest;
    double spent, spent_at; ///< Requests that count against its rate, and when that was so.
    double wanted_warp;
    bool hears_all; ///< It has subscribed to every event.
    ep_bytes input;
    bool is_skipping; ///< The rest of a line that was too long.
    EP_ARRAY(ep_held) held;
    size_t held_bytes, unsent_bytes;
    EP_ARRAY(ep_watch) watches;
    ep_id watches_made;
    ep_udp_path udp;
    struct ep_feed *feed; ///< NULL until it has had a binary watch.
} ep_session;

/// Commits are numbered from 1, and one at a time is with the store.
typedef struct ep_saving {
    ep_recorder recorder;
    ep_commit sealed;
    uint64_t sealed_count, stored_count;
    bool is_with_store;
    bool is_awaited;      ///< Something is held for the open commit.
    bool is_checkpointed; ///< The last sealed commit has a checkpoint.
    double sealed_at, handed_at, checkpoint_at, retry_at;
    ep_error fault; ///< Its reason is EP_OK unless the last write failed.
} ep_saving;

typedef struct ep_playback {
    ep_world *world; ///< The last that a reel brought, or NULL.
    ep_ask wanted;
    int64_t wanted_tick;
    uint64_t answers; ///< The replies that the fetch under way will release.
    double poll_at;
    int64_t first_tick, last_tick;
    bool is_with_store, is_stalled, has_failed;
} ep_playback;

/// What an admin asked of the clock, and when any warp has to end.
typedef struct ep_warp_order {
    double rate;
    int64_t until; ///< A tick, or INT64_MAX.
    ep_id entity;  ///< Whose next event to stop before, or 0.
    int64_t drop;  ///< The tick at which the clock goes back to 1, or INT64_MAX.
    bool is_final; ///< Otherwise `drop` is only where the predictions ran out.
    bool is_stale; ///< A command may have moved `drop`.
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
    double complained_at;
    ep_saving saving;
    ep_playback playback;
    EP_ARRAY(ep_session *) sessions; ///< By number, with gaps.
    size_t session_count, player_count;
    double idle_since;
    double chores_due;  ///< The first snapshot or timeout.
    double chores_done; ///< When their last turn ended, or infinity until the next happening tells that.
    size_t chores_from;
    bool is_draining, is_stopping, has_stopped;
    double drain_until;
    ep_gauges gauges;

    EP_ARRAY(ep_effect) effects;
    ep_arena effect_bytes;

    ep_board board;
    struct ep_deltas *deltas; ///< NULL until there is a binary watch.
    EP_ARRAY(ep_seen) seen;   ///< Room for one survey.
};

/// Appends an effect, with its own copy of the bytes.
void ep_emit(ep_core *core, ep_effect effect);
__attribute__((format(printf, 2, 3))) void ep_log_line(ep_core *core, const char *format, ...);

/// The session with this number, unless it is gone or closing.
ep_session *ep_session_at(const ep_core *core, size_t number);
void ep_session_open(ep_core *core, size_t number);
void ep_session_close(ep_core *core, ep_session *session);
void ep_session_forget(ep_core *core, size_t number);

/// Sends a line of JSON now, and frees it.
void ep_send_now(ep_core *core, ep_session *session, char *line);
/// The same, but once all that has happened so far is stored. Lines that are sent this way keep their order.
void ep_send_when_stored(ep_core *core, ep_session *session, char *line);
/// Sends whatever no longer has to wait, and closes a session that has ended and has nothing more coming.
void ep_session_release(ep_core *core, ep_session *session);

void ep_release_all(ep_core *core);
/// Applies a command and journals it.
bool ep_submit(ep_core *core, const ep_command *command, ep_id *created, ep_error *error);

/// The account whose sight is limited, or NULL for an admin's.
static inline const char *ep_viewer_of(const ep_session *session)
{
    return session->claims.role == EP_ROLE_ADMIN ? NULL : session->claims.account;
}

/// A JSON-RPC notification, for the caller to free. It takes `params`.
char *ep_notification(const char *method, cJSON *params);

static inline void ep_want_chores(ep_core *core, double when)
{
    core->chores_due = when < core->chores_due ? when : core->chores_due;
}
