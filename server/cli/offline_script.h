// Running a world's script where there is no server: in `run`, `check` and `--update`, and as a world starts.
#pragma once

#include "server/script/scripting.h"

/// What it prints goes to the standard error. `recorder` may be NULL.
ep_scripting *ep_open_offline_script(ep_world *world, ep_recorder *recorder);

/// Fails if the events that wait in the world say that its script's `start` did. That would leave a world that is not
/// what its author meant, and that could never run it again.
bool ep_check_start(const ep_world *world, ep_error *error);
