// The latest events, kept so that a subscription can go on from where it stopped.
#pragma once

#include "server/core/session.h"

/// Events come in order of `seq`.
void ep_remember_event(ep_core *core, uint64_t seq, const char *json);
void ep_forget_events(ep_core *core);
