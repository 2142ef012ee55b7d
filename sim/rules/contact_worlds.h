// The phase of a tick in which contact worlds are stepped: which there are, and how threads share them.
#pragma once

#include "sim/state/state.h"

/// Steps each through the tick that is just ending. With or without threads, each step is committed for all of them
/// before the next, in the order of the first entity that is moving in each.
void ep_step_contact_worlds(ep_state *state);
