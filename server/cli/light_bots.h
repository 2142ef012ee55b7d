// Light bots. To the server each is a whole client, but it decodes nothing, so that one core can play thousands.
#pragma once

#include "server/cli/bot_steering.h"

/// Joins, plays, and prints what they received.
bool ep_run_light_bots(const ep_bots_order *order, ep_error *error);
