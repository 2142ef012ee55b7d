// A save's history, played forward a sample at a time.
#pragma once

#include "server/cli/open_save.h"

typedef struct ep_replay_cursor {
    const ep_open_save *opened;
    ep_playback_buffer playback_buffer;
    ep_world *world;
} ep_replay_cursor;

/// Close it even if this fails.
bool ep_replay_cursor_open(ep_replay_cursor *cursor, const ep_open_save *opened, int64_t tick, ep_error *error);
void ep_replay_cursor_close(ep_replay_cursor *cursor);

/// The world ends past `tick` if that is in a gap.
bool ep_replay_cursor_play_to(ep_replay_cursor *cursor, int64_t tick, ep_error *error);
