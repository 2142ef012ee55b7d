// A round: the handlers of one tick's or one command's events in order, and those of the events that they raise.
//
// Each call is a transaction within the one before, and none is committed until the round ends. So handlers that
// trigger each other without end can be undone back to the call that began the cycle.
#pragma once

#include "server/script/runner.h"

/// What a round can start with, before any event: the world's start, or an action.
typedef struct ep_occasion {
    int kind;
    const char *name; ///< Of an action, as are the rest.
    cJSON *arguments;
    char *result; ///< For the caller to free. It is NULL if the action did not succeed, and `fault` says why.
    ep_fault fault;
} ep_occasion;

/// Handles the occasion, which may be NULL, and then the events that wait in the world from index `first_event` on.
void ep_run_round(ep_runner *runner, ep_occasion *occasion, size_t first_event);
