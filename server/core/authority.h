// Whether a connection may make a request: by its role, the world's rules, its rate, and what it can see.
#pragma once

#include "epicycle/query.h"
#include "server/core/session.h"
#include "sim/world/commands.h"

/// Refuses a world that denies a method that there is not.
bool ep_check_denied(const ep_players_def *players, ep_error *error);

/// The same for a command, which may be one that sets the players.
bool ep_check_patch(const ep_command *command, ep_error *error);
bool ep_check_caller(const ep_core *core, const ep_session *session, const char *method, ep_access access,
                     ep_error *error);

/// Takes `cost` requests from the session's allowance.
bool ep_check_rate(const ep_core *core, ep_session *session, double cost, ep_error *error);

/// Refuses params that name something in a cabin that is closed to the session, just as if it did not exist.
bool ep_check_sight(const ep_core *core, const ep_session *session, const ep_schema *schema, const void *params,
                    ep_error *error);

/// With only the data that the session may have.
ep_entity_info ep_redacted(const ep_session *session, ep_entity_info entity);
/// The record of that.
cJSON *ep_record_for(const ep_session *session, ep_entity_info entity);
