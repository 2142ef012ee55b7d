// A save's history, played forward a sample at a time.
#pragma once

#include "server/cli/archive.h"

typedef struct ep_tape {
    const ep_archive *archive;
    ep_reel reel;
    ep_world *world;
} ep_tape;

/// Close it even if this fails.
bool ep_tape_open(ep_tape *tape, const ep_archive *archive, int64_t tick, ep_error *error);
void ep_tape_close(ep_tape *tape);

/// The world ends past `tick` if that is in a gap.
bool ep_tape_play_to(ep_tape *tape, int64_t tick, ep_error *error);
