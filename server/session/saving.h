// When commits go to the store, and what happens when it fails. All that waits for one goes together in the next.
#pragma once

#include "server/session/session.h"

/// Sends the next commit if it is time, and returns when to ask again.
double ep_keep_saving(ep_context *context);

void ep_note_stored(ep_context *context, const ep_io_event *stored);
/// Whether the world has to wait for a slow disk, so that a crash cannot lose more than a second.
bool ep_is_ahead_of_store(const ep_context *context);
