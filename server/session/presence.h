// Letting a connection in and out, and what that means for its player.
#pragma once

#include "server/session/session.h"

/// Checks a token, which may be NULL for a guest, and greets the session. A player's first connection joins the world.
/// `no_entity` is set only if the world should have given the player one, and could not.
bool ep_log_in(ep_context *context, ep_session *session, const char *token, ep_error *no_entity, ep_error *error);

/// Undoes that, if it was done. A player's last connection leaves the world.
void ep_log_out(ep_context *context, ep_session *session);

/// Has each player leave whom a crash left in the world.
void ep_log_out_after_crash(ep_context *context, const ep_commit *recalled);

/// Logs a session out, and tells it why. It closes once that has left, or when a silent connection would.
void ep_send_away(ep_context *context, ep_session *session, const char *reason);
/// The same for all of an account's connections but an admin's. Returns how many there were.
size_t ep_kick(ep_context *context, const char *account, const char *reason);
