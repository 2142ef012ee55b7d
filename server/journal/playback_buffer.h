// A playback buffer: what a server that plays a save back asks of its store, and the history that it gets.
#pragma once

#include "server/journal/commit.h"

typedef enum ep_fetch_kind {
    EP_READ_ON,
    EP_SEEK, ///< To `tick`.
    EP_SKIP, ///< To the checkpoint that the commit ends in, or else the next.
} ep_fetch_kind;

/// The stretch of history that a kill-cam may show.
typedef struct ep_replay_window {
    ep_id viewpoint; ///< 0 if there is no window, and all of history may be shown.
    int64_t first_tick, last_tick;
    bool has_viewpoint; ///< The first tick has been moved up to where the viewpoint exists.
} ep_replay_window;

typedef struct ep_playback_buffer {
    ep_replay_window window;
    ep_fetch_kind fetch;
    int64_t tick;

    int64_t seq; ///< The last row of the journal that has been read.
    /// The world that the commit starts from, if that is not where the last one ended. The core takes it.
    ep_world *world;
    bool has_commit;
    bool has_older_rules; ///< They wrote the commit, which then ends at the next checkpoint at the latest.
    ep_commit commit;
    size_t played; ///< Of its entries.
    int64_t first_tick, last_tick;
} ep_playback_buffer;

/// What to ask for once a world has played the commit to its end, and differs from it. Under older rules that is no
/// fault, so it goes on as it is until a checkpoint can put it right.
static inline ep_fetch_kind ep_fetch_after_difference(const ep_playback_buffer *playback_buffer)
{
    return playback_buffer->has_older_rules && !playback_buffer->commit.has_checkpoint ? EP_READ_ON : EP_SKIP;
}
