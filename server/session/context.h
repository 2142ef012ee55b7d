// The context that all sessions share: the world, its clock and its save, the accounts, and the effects to hand out.
#pragma once

#include "server/accounts/accounts.h"
#include "server/accounts/share.h"
#include "server/journal/recorder.h"
#include "server/script/scripting.h"
#include "server/session/agenda.h"
#include "server/session/class_texts.h"
#include "server/session/io.h"
#include "server/session/metrics.h"
#include "server/session/pacing.h"
#include "sim/query/pose_history.h"
#include "sim/world/changes.h"

/// When a warp has to end for one vessel. It holds while that is unchanged.
typedef struct ep_warp_warning {
    ep_id vessel;
    uint32_t revision;
    uint64_t generation;
    int64_t tick;
    bool is_final; ///< Otherwise the prediction only runs out there.
} ep_warp_warning;

/// Things that can go wrong many times a second, and are logged only now and then.
typedef enum ep_complaint {
    EP_CLOCK_SLOWED,
    EP_CLOCK_STALLED,
    EP_CONNECTIONS_FULL,
    EP_CLIENT_DROPPED,
    EP_SCRIPT_NOISY,
    EP_REPLAY_FAILED,
    EP_TOO_MANY_POSES,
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
    bool has_ended; ///< It has come to the end of its window.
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

typedef struct ep_context {
    ep_world *world;
    uint64_t past_generations; ///< Of the worlds that a replay has had before this one.
    ep_class_texts class_texts;
    ep_core_settings settings;
    double now, unix_time;

    ep_pacing pacing;
    double warp; ///< In force. The pacing stands still instead while the world cannot be saved.
    ep_warp_order order;
    bool has_time_ended;

    ep_saving saving;
    ep_playback playback;
    EP_ARRAY(struct ep_private_replay *) private_replays;
    ep_scripting *scripting; ///< NULL in a playback, whose journal has what the script did.
    ep_bucket script_lines;
    struct ep_node *node; ///< NULL unless it is one of a cluster.
    ep_pose_history poses;
    ep_agenda triggers; ///< The ticks at which those that are held could fire.
    bool is_draining, is_stopping, has_stopped;

    ep_accounts accounts;
    EP_ARRAY(struct ep_session *) sessions; ///< By number, with gaps.
    size_t session_count, player_count;
    size_t open_count;   ///< Sessions that are not closing.
    size_t client_count; ///< Those of players and spectators.
    double idle_since;
    ep_agenda session_work;             ///< Snapshots and timeouts.
    ep_agenda releases;                 ///< The commits that lines and watches wait for.
    uint64_t watch_changes;             ///< Whoever starts or ends a watch, or logs a session in or out, adds one.
    ep_list subscribers;                ///< The sessions that are sent every event.
    struct ep_event_queue *event_queue; ///< NULL until there has been an event.

    ep_shares shares;
    ep_list waiting; ///< The sessions that want a turn. Whoever has waited longest is last.
    double own_work; ///< Seconds in all, beside the world's.
    size_t backlog;  ///< Bytes that wait for clients, or for their turn.

    ep_metrics metrics;
    double complaints_resume_at[EP_COMPLAINT_COUNT];
    EP_ARRAY(ep_effect) effects;
    ep_arena effect_bytes;
    EP_ARRAY(char *) sent_lines; ///< Those that the effects point to.
    EP_ARRAY(struct ep_shared_line *) sent_shared_lines;
} ep_context;

/// Appends an effect, with its own copy of the bytes.
void ep_emit(ep_context *context, ep_effect effect);
__attribute__((format(printf, 2, 3))) void ep_log_line(ep_context *context, const char *format, ...);

/// The same, unless it has lately logged one of this kind.
__attribute__((format(printf, 3, 4))) void ep_complain(ep_context *context, ep_complaint kind, const char *format, ...);

/// Logs a line for the world's script, unless that has logged too many. `context` is an `ep_context`.
void ep_log_for_script(void *context, const char *line);

/// Has the script handle the world's new events. Whatever changes the world calls this before the events are taken.
void ep_react(ep_context *context);

/// Applies a command, journals it, and reacts. `account` is the player who gives it, or NULL.
bool ep_submit(ep_context *context, const char *account, const ep_command *command, ep_id *created, ep_error *error);

/// The number of the commit that will hold all that has happened so far, but for the passing of time and movement
/// inputs. It will go as soon as the store is free.
uint64_t ep_await_store(ep_context *context);

/// Has the next reply wait for those too.
void ep_promise_present(ep_context *context);

/// Refuses a change to a world that is being played back, or cannot be saved.
bool ep_check_writable(const ep_context *context, ep_error *error);
/// Why the world cannot be saved just now, or NULL if all is well.
static inline const ep_error *ep_save_fault(const ep_context *context)
{
    return context->saving.fault.reason != EP_OK ? &context->saving.fault : NULL;
}

/// It rises when any of the definition, or the whole world, is replaced.
static inline uint64_t ep_generation(const ep_context *context)
{
    return context->past_generations + ep_world_generation(context->world);
}

static inline bool ep_is_playback(const ep_context *context)
{
    return context->settings.playback_buffer != NULL;
}

/// The entity that a kill-cam is seen from, or 0 if this is none.
static inline ep_id ep_viewpoint_of(const ep_context *context)
{
    return ep_is_playback(context) ? context->settings.playback_buffer->window.viewpoint : 0;
}
