// Running a world's script where there is no server: in `run`, `check` and `--update`, and as a world starts.
#pragma once

#include "server/script/scripting.h"

/// What it prints goes to the standard error. `recorder` may be NULL.
ep_scripting *ep_open_offline_script(ep_world *world, ep_recorder *recorder);
