#include "server/accounts/ticket.h"

#include "sim/base/text.h"

#include <sodium.h>
#include <string.h>

/// A token is this, the secret, a colon and the account. No JWT has a colon.
#define PREFIX "replay:"

enum {
    SECRET_LENGTH = sizeof((ep_ticket *)0)->secret - 1
};

ep_ticket_token ep_ticket_issue(ep_ticket *ticket, const char *account, double now)
{
    uint8_t secret[SECRET_LENGTH / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(ticket->secret, sizeof ticket->secret, secret, sizeof secret);
    ticket->expiry = now + EP_REPLAY_TICKET_SECONDS;
    ep_ticket_token token;
    ep_format(token.text, sizeof token.text, PREFIX "%s:%s", ticket->secret, account);
    return token;
}

const char *ep_ticket_account(const char *token)
{
    const char *secret = ep_text_after(token, PREFIX);
    bool is_whole = secret != NULL && strlen(secret) > SECRET_LENGTH && secret[SECRET_LENGTH] == ':';
    return is_whole ? secret + SECRET_LENGTH + 1 : NULL;
}

bool ep_ticket_matches(const ep_ticket *ticket, const char *token, double now)
{
    return ticket->secret[0] != '\0' && now < ticket->expiry &&
           sodium_memcmp(ticket->secret, token + strlen(PREFIX), SECRET_LENGTH) == 0;
}
