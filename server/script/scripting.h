// Running a world's script on its events. `run` and `serve` share this, so a handler runs on the same tick in both.
#pragma once

#include "server/script/runner.h"

typedef struct ep_scripting ep_scripting;

/// For a world whose events so far have been handled. It follows the world's script as that is set or replaced, and
/// costs next to nothing while there is none.
ep_scripting *ep_scripting_create(const ep_scripting_settings *settings);

/// It may be NULL.
void ep_scripting_destroy(ep_scripting *scripting);

/// For a world that has just been created: runs `start`, and then the handlers of its first events.
void ep_scripting_start(ep_scripting *scripting);

/// Runs the handlers of the world's new events, and of those that they raise. Call it after each command or
/// transaction, and before the events are taken.
void ep_scripting_react(ep_scripting *scripting);

/// As `ep_world_advance`, but it reacts at the end of each tick. The handlers' work counts toward the budget.
bool ep_scripting_advance(ep_scripting *scripting, int64_t tick, size_t budget);

/// Runs an action, and reacts to what it raised. Returns the text of its result for the caller to free, or else NULL.
char *ep_scripting_act(ep_scripting *scripting, const char *name, const cJSON *caller, const cJSON *params,
                       ep_error *error);

/// A running total of the script's work.
uint64_t ep_scripting_steps(const ep_scripting *scripting);

const ep_handler_metrics *ep_scripting_metrics(const ep_scripting *scripting, size_t *count);
