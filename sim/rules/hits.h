// What follows from a hit: its event, and the push that it gives a prop.
#pragma once

#include "sim/rules/sweep.h"

typedef struct ep_hit {
    ep_id shot, shooter;
    const char *weapon, *account;
    const ep_frame *from; ///< The frame that the shot was in.
    ep_instant at;        ///< In the tick that is just ending, or at the present.
    ep_strike strike;
} ep_hit;

void ep_raise_hit(ep_state *state, const ep_hit *hit);

/// Only in a tick. The shot stops dead against the prop, if that is what it has struck.
void ep_push_victim(ep_state *state, const ep_strike *strike, double mass);
