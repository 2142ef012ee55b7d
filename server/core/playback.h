// Playing a save back to clients. It takes the place of both advancing the world and saving it.
#pragma once

#include "server/core/state.h"

/// Plays toward `tick`. False if the budget ran out first.
bool ep_play_to(ep_core *core, int64_t tick, size_t budget);
/// The tick at which there is next something to play, or INT64_MAX.
int64_t ep_next_to_play(const ep_core *core);
/// Asks for more history if it is time, and returns when to ask again.
double ep_keep_fetching(ep_core *core);
void ep_note_fetched(ep_core *core, const ep_error *failure);
