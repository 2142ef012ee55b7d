// Whether a connection may make a request: by its role, the world's rules, and its rate.
#pragma once

#include "epicycle/query.h"
#include "server/session/session.h"
#include "sim/world/commands.h"

bool ep_check_caller(const ep_context *context, const ep_session *session, const char *method, ep_access access,
                     ep_error *error);

/// Takes `cost` requests from the allowance of the session's share.
bool ep_check_rate(const ep_context *context, const ep_session *session, double cost, ep_error *error);

/// The same for an input or a report, which each connection has an allowance of its own for.
bool ep_admit_input(const ep_context *context, ep_session *session);
