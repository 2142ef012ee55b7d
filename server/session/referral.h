// Sending a client to the node of a cluster that has what it wants.
#pragma once

#include "server/session/membership.h"
#include "server/session/session.h"

/// The other node that an account's player was last sent to, or NULL.
ep_member *ep_player_forwarded_to(const ep_context *context, const char *account);
/// Fails with EP_MOVED if the account is to play on another node. One that has no entity is sent to where it would be
/// given one. A lone server refuses nobody.
bool ep_check_player_is_here(ep_context *context, const char *account, bool is_guest, ep_error *error);
/// Turns the refusal of an unknown entity or interior among `params` into EP_MOVED, if the session may know that.
void ep_refer_request(const ep_context *context, const ep_session *session, const cJSON *params, ep_error *error);
/// The address that ends the message of an EP_MOVED.
const char *ep_moved_to(const ep_error *error);

/// A short-lived token that lets a player on to the next node, even a guest. The caller frees it.
char *ep_make_pass(const ep_context *context, const ep_claims *claims);
bool ep_is_pass(const ep_context *context, const char *token);
bool ep_check_pass(const ep_context *context, const char *token, ep_claims *claims, ep_error *error);
