// Whether a connection may make a request: by its role, the world's rules, and its rate.
#pragma once

#include "epicycle/query.h"
#include "server/session/session.h"
#include "sim/world/commands.h"

/// Refuses a world that denies a method that there is not.
bool ep_check_denied(const ep_players_def *players, ep_error *error);

/// The same for a command, which may be one that sets the players.
bool ep_check_patch(const ep_command *command, ep_error *error);
bool ep_check_caller(const ep_core *core, const ep_session *session, const char *method, ep_access access,
                     ep_error *error);

/// Takes `cost` requests from the allowance of the session's share.
bool ep_check_rate(const ep_core *core, const ep_session *session, double cost, ep_error *error);

/// The same for an input or a report, which each connection has an allowance of its own for.
bool ep_admit_input(const ep_core *core, ep_session *session);
