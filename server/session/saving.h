// When commits go to the store, and what happens when it fails. All that waits for one goes together in the next.
#pragma once

#include "server/session/session.h"

/// The number of the commit that will hold all that has happened so far, but for the passing of time and movement
/// inputs. It will go as soon as the store is free.
uint64_t ep_await_store(ep_core *core);

/// Has the next reply wait for those too.
void ep_promise_present(ep_core *core);

/// Refuses a change to a world that is being played back, or cannot be saved.
bool ep_check_writable(const ep_core *core, ep_error *error);
/// Sends the next commit if it is time, and returns when to ask again.
double ep_keep_saving(ep_core *core);

void ep_note_stored(ep_core *core, const ep_io_event *stored);
/// Whether the world has to wait for a slow disk, so that a crash cannot lose more than a second.
bool ep_is_ahead_of_store(const ep_core *core);
