#include "server/session/presence.h"

#include "proto/json/value.h"
#include "server/accounts/guests.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/private_replay.h"
#include "server/session/referral.h"
#include "server/session/warp.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/authority.h"

static bool identify(const ep_context *context, const ep_session *session, const char *token, ep_claims *claims,
                     ep_error *error)
{
    if (context->settings.owner != NULL) {
        *claims = *context->settings.owner;
        return true;
    }
    if (token == NULL) {
        *claims = (ep_claims){.role = EP_ROLE_PLAYER};
        ep_format(claims->account, sizeof claims->account, "%s",
                  ep_new_guest(context->settings.signer->secret, session->peer).text);
        return ep_world_definition(context->world)->players.guests ||
               EP_FAIL(error, EP_BAD_TOKEN, "", "\"token\" is missing; `epicycle token` makes one");
    }
    if (ep_is_pass(context, token)) {
        return ep_check_pass(context, token, claims, error);
    }
    return ep_token_check(*context->settings.signer, token, context->unix_time, claims, error) &&
           (ep_text_after(claims->account, EP_GUEST_PREFIX) == NULL ||
            EP_FAIL(error, EP_BAD_TOKEN, "", "an account must not start with \"" EP_GUEST_PREFIX "\""));
}

static bool check_not_banned(const ep_context *context, const char *name, const char *what, ep_error *error)
{
    const ep_account *known = ep_map_get(&context->accounts.by_name, name);
    return known == NULL || known->ban == NULL || EP_FAIL(error, EP_BANNED, "", "%s banned: %s", what, known->ban);
}

static bool check_debt(const ep_context *context, const ep_share *share, const char *whose, ep_error *error)
{
    return share == NULL || ep_share_clear_at(share, EP_DEEP_IN_DEBT) <= context->now ||
           EP_FAIL(error, EP_RATE_LIMITED, "", "this %s has taken more than its share; try again in a few seconds",
                   whose);
}

static bool check_guest(const ep_context *context, const ep_session *session, const char *account, ep_error *error)
{
    const ep_share *share = ep_map_get(&context->shares.by_key, ep_share_key_of_peer(session, true).text);
    if (!check_not_banned(context, ep_guests_address(context->settings.signer->secret, account).text,
                          "guests from this address are", error)) {
        return false;
    }
    if (share != NULL && share->guests >= EP_MAX_GUESTS_PER_ADDRESS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "an address may have at most %d guests",
                       EP_MAX_GUESTS_PER_ADDRESS);
    }
    return check_debt(context, share, "address", error);
}

static bool check_account(const ep_context *context, const char *account, ep_error *error)
{
    const ep_account *known = ep_map_get(&context->accounts.by_name, account);
    const ep_share *share = ep_map_get(&context->shares.by_key, account);
    if (known != NULL && known->ban == NULL && known->connections >= EP_MAX_CONNECTIONS_PER_ACCOUNT) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "an account may have at most %d connections",
                       EP_MAX_CONNECTIONS_PER_ACCOUNT);
    }
    return check_not_banned(context, account, "this account is", error) && check_debt(context, share, "account", error);
}

/// An admin is never shut out, or a mistaken ban could not be lifted.
static bool check_welcome(const ep_context *context, const ep_session *session, const ep_claims *claims, bool is_guest,
                          ep_error *error)
{
    size_t room = context->settings.most_connections - EP_SPARE_CONNECTIONS;
    if (claims->role == EP_ROLE_ADMIN) {
        return true;
    }
    if (context->is_draining) {
        return EP_FAIL(error, EP_WRONG_STATE, "", "the server is stopping");
    }
    if (context->client_count >= room) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "the server is full, with %zu connections", room);
    }
    return is_guest ? check_guest(context, session, claims->account, error)
                    : check_account(context, claims->account, error);
}

static bool submit(ep_context *context, ep_method method, ep_player player, ep_error *error)
{
    return ep_is_playback(context) ||
           ep_submit(context, NULL, &(ep_command){.method = method, .params.player = player}, NULL, error);
}

static void join_as_player(ep_context *context, ep_session *session, ep_error *no_entity)
{
    ep_player player = {.account = session->claims.account};
    ep_error error;
    if (ep_world_definition(context->world)->players.spawn != NULL &&
        !submit(context, EP_PLAYER_SPAWN, player, &error)) {
        ep_log_line(context, "\"%s\" has no entity: %s: %s", player.account, error.path, error.message);
        *no_entity = error;
    }
    if (session->account->players++ == 0) {
        context->player_count++;
        ep_log_line(context, "\"%s\" joined", player.account);
        submit(context, EP_PLAYER_JOIN, player, &error);
    }
    ep_review_warp(context);
}

static void admit(ep_context *context, ep_session *session, const ep_claims *claims, bool is_guest)
{
    ep_count_work(context, EP_COST_OF_ADMISSION);
    session->claims = *claims;
    session->is_authenticated = true;
    context->watch_changes++;
    session->is_guest = is_guest;
    session->wanted_warp = 1;
    session->account = ep_account_named(&context->accounts, claims->account);
    session->account->connections++;

    if (claims->name[0] != '\0') {
        ep_format(session->account->display_name, sizeof session->account->display_name, "%s", claims->name);
    }
    context->client_count += claims->role != EP_ROLE_ADMIN;
    if (ep_text_after(claims->account, EP_GUEST_PREFIX) != NULL) {
        ep_session_charge_to_peer(context, session);
    } else {
        ep_session_charge_to(context, session, ep_viewer_of(session));
    }
}

/// To this server the connection is a spectator, whatever it is in its replay.
static bool log_in_by_ticket(ep_context *context, ep_session *session, const char *token, ep_error *error)
{
    const ep_ticket *ticket = ep_check_ticket(context, session, token, error);
    ep_claims claims = {.role = EP_ROLE_SPECTATOR};
    ep_format(claims.account, sizeof claims.account, "%s", ep_ticket_account(token));
    if (ticket == NULL || !check_welcome(context, session, &claims, false, error)) {
        return false;
    }
    const ep_private_replay *earlier =
        ep_private_replay_of(context, ep_account_named(&context->accounts, claims.account));
    admit(context, session, &claims, false);
    if (earlier != NULL) {
        ep_send_away(context, earlier->session, "the account has opened another replay");
    }
    ep_begin_private_replay(context, session, ticket);
    return true;
}

bool ep_log_in(ep_context *context, ep_session *session, const char *token, ep_error *no_entity, ep_error *error)
{
    ep_count_work(context, EP_COST_OF_SIGNATURE);
    if (token != NULL && ep_ticket_account(token) != NULL && context->settings.owner == NULL) {
        return log_in_by_ticket(context, session, token, error);
    }
    ep_claims claims;
    if (!identify(context, session, token, &claims, error)) {
        return false;
    }
    bool is_guest =
        token == NULL || (ep_is_pass(context, token) && ep_text_after(claims.account, EP_GUEST_PREFIX) != NULL);
    if (!check_welcome(context, session, &claims, is_guest, error) ||
        (claims.role == EP_ROLE_PLAYER && !ep_check_player_is_here(context, claims.account, is_guest, error))) {
        return false;
    }
    admit(context, session, &claims, is_guest);
    if (claims.role == EP_ROLE_PLAYER) {
        join_as_player(context, session, no_entity);
    }
    return true;
}

void ep_log_out(ep_context *context, ep_session *session)
{
    ep_account *account = session->account;
    if (account == NULL) {
        return;
    }
    if (session->private_replay != NULL) {
        session->private_replay->session = NULL;
        session->private_replay = NULL;
    }
    session->account = NULL;

    if (--account->connections == 0) {
        account->display_name[0] = '\0';
    }
    context->client_count -= session->claims.role != EP_ROLE_ADMIN;
    if (session->claims.role == EP_ROLE_PLAYER) {
        // A guest cannot come back, so nothing is kept for one.
        if (--account->players == 0) {
            context->player_count--;
            context->idle_since = context->now;
            ep_log_line(context, "\"%s\" left", account->name);
            submit(context, EP_PLAYER_LEAVE, (ep_player){.account = account->name, .forget = session->is_guest},
                   &(ep_error){0});
        }
        ep_review_warp(context);
    }
    if (session->is_guest) {
        ep_account_forget_keys(account);
    }
    ep_account_release(&context->accounts, account);
}

void ep_send_away(ep_context *context, ep_session *session, const char *reason)
{
    cJSON *notice = cJSON_CreateObject();
    ep_json_set_text(notice, "reason", reason);
    ep_send_when_stored(context, session, ep_notification("kicked", notice));
    ep_log_out(context, session);
    ep_session_abandon_work(context, session);
    session->is_authenticated = false;
    session->has_ended = true;
    session->watches.count = 0;
    context->watch_changes++;
    session->opened = context->now;
    ep_want_session_work(context, session, context->now);
}

size_t ep_kick(ep_context *context, const char *account, const char *reason)
{
    size_t count = 0;
    for (size_t number = 0; number < context->sessions.count; number++) {
        ep_session *session = ep_session_at(context, number);
        if (session != NULL && session->account != NULL && session->claims.role != EP_ROLE_ADMIN &&
            strcmp(session->claims.account, account) == 0) {
            ep_send_away(context, session, reason);
            count++;
        }
    }
    return count;
}

static void leave_after_crash(ep_context *context, const char *name)
{
    // The name may be that of an entity that is about to go.
    ep_account_name account;
    ep_format(account.text, sizeof account.text, "%s", name);
    submit(context, EP_PLAYER_LEAVE,
           (ep_player){.account = account.text, .forget = ep_text_after(name, EP_GUEST_PREFIX) != NULL},
           &(ep_error){0});
}

void ep_log_out_after_crash(ep_context *context, const ep_commit *recalled)
{
    while (ep_world_present_player(context->world) != NULL) {
        leave_after_crash(context, ep_world_present_player(context->world));
    }
    EP_EACH (account, &recalled->players) {
        if (ep_is_plain_name(*account) && ep_world_has_present_character(context->world, *account)) {
            leave_after_crash(context, *account);
        }
    }
}
