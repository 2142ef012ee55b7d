// What the server's methods lend to a script.
#pragma once

#include "server/script/calls.h"

/// `recorder` may be NULL.
ep_script_reach ep_script_reach_of(ep_world *world, ep_recorder *recorder);

bool ep_script_may_call(const char *method);
