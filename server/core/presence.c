#include "server/core/presence.h"

#include <sodium.h>

#include "server/core/playback.h"
#include "server/core/warp.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/authority.h"

static ep_claims guest_claims(void)
{
    uint8_t bytes[12];
    char digits[2 * sizeof bytes + 1];
    ep_claims claims = {EP_ROLE_PLAYER};
    randombytes_buf(bytes, sizeof bytes);
    ep_format(claims.account, sizeof claims.account, EP_GUEST_PREFIX "%s",
              sodium_bin2hex(digits, sizeof digits, bytes, sizeof bytes));
    return claims;
}

static bool identify(const ep_core *core, const char *token, ep_claims *claims, ep_error *error)
{
    if (token == NULL) {
        *claims = guest_claims();
        return ep_world_definition(core->world)->players.guests ||
               EP_FAIL(error, EP_BAD_TOKEN, "", "\"token\" is missing; `epicycle token` makes one");
    }
    return ep_token_check(core->settings.signer, token, core->unix_time, claims, error) &&
           (ep_text_after(claims->account, EP_GUEST_PREFIX) == NULL ||
            EP_FAIL(error, EP_BAD_TOKEN, "", "an account must not start with \"" EP_GUEST_PREFIX "\""));
}

/// An admin is never shut out, or a mistaken ban could not be lifted.
static bool check_welcome(const ep_core *core, const ep_claims *claims, ep_error *error)
{
    const ep_account *known = ep_map_get(&core->accounts.by_name, claims->account);
    if (core->is_draining && claims->role != EP_ROLE_ADMIN) {
        return EP_FAIL(error, EP_WRONG_STATE, "", "the server is stopping");
    }
    if (known == NULL || claims->role == EP_ROLE_ADMIN) {
        return true;
    }
    if (known->ban != NULL) {
        return EP_FAIL(error, EP_BANNED, "", "this account is banned: %s", known->ban);
    }
    return known->connections < EP_MAX_CONNECTIONS_PER_ACCOUNT ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "an account may have at most %d connections",
                   EP_MAX_CONNECTIONS_PER_ACCOUNT);
}

static void submit(ep_core *core, ep_method method, ep_player player)
{
    ep_error error;
    if (!ep_is_playback(core) && !ep_submit(core, &(ep_command){method, .params.player = player}, NULL, &error)) {
        ep_log_line(core, "\"%s\" has no entity: %s: %s", player.account, error.path, error.message);
    }
}

bool ep_admit(ep_core *core, ep_session *session, const char *token, ep_error *error)
{
    ep_claims claims;
    if (!identify(core, token, &claims, error) || !check_welcome(core, &claims, error)) {
        return false;
    }
    session->claims = claims;
    session->is_greeted = true;
    session->is_guest = token == NULL;
    session->wanted_warp = 1;
    session->account = ep_account_named(&core->accounts, claims.account);
    session->account->connections++;
    if (claims.role == EP_ROLE_PLAYER) {
        if (ep_world_definition(core->world)->players.spawn != NULL) {
            submit(core, EP_PLAYER_SPAWN, (ep_player){claims.account});
        }
        if (session->account->players++ == 0) {
            core->player_count++;
            ep_log_line(core, "\"%s\" joined", claims.account);
            submit(core, EP_PLAYER_JOIN, (ep_player){claims.account});
        }
        ep_review_warp(core);
    }
    return true;
}

void ep_dismiss(ep_core *core, ep_session *session)
{
    ep_account *account = session->account;
    if (account == NULL) {
        return;
    }
    session->account = NULL;
    account->connections--;
    if (session->claims.role == EP_ROLE_PLAYER) {
        // A guest cannot come back, so nothing is kept for one.
        if (--account->players == 0) {
            core->player_count--;
            core->idle_since = core->now;
            ep_log_line(core, "\"%s\" left", account->name);
            submit(core, EP_PLAYER_LEAVE, (ep_player){account->name, session->is_guest});
        }
        ep_review_warp(core);
    }
    if (session->is_guest) {
        ep_account_clear_receipts(account);
    }
    ep_account_tidy(&core->accounts, account);
}

void ep_dismiss_the_stranded(ep_core *core)
{
    for (const char *name = ep_world_present_player(core->world); name != NULL;
         name = ep_world_present_player(core->world)) {
        char account[EP_MAX_NAME_BYTES + 1];
        ep_format(account, sizeof account, "%s", name);
        submit(core, EP_PLAYER_LEAVE, (ep_player){account, ep_text_after(account, EP_GUEST_PREFIX) != NULL});
    }
}
