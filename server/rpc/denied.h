// A world's list of methods that players are denied, which only the server can check.
#pragma once

#include "epicycle/world.h"

/// Refuses a world that denies a method that there is not.
bool ep_check_denied(const ep_players_def *players, ep_error *error);

/// The same for a command, which may be one that sets the players.
bool ep_check_patch(const ep_command *command, ep_error *error);
