// The latest events, kept so that a subscription can go on from where it stopped.
#pragma once

#include "server/session/session.h"

/// Events come in order of `seq`.
void ep_remember_event(ep_core *core, uint64_t seq, const char *json);
/// Empties the memory, which then goes on from the world's latest event.
void ep_restart_events(ep_core *core);
