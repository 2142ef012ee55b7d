// A ticket: the secret with which an account opens a private replay, on a second connection.
#pragma once

#include "server/accounts/token.h"
#include "server/journal/playback_buffer.h"

typedef struct ep_ticket {
    char secret[33]; ///< In hex, or empty if the account has no ticket.
    double expiry;   ///< On the core's clock.
    ep_role role;    ///< That it has in the replay.
    int64_t start_tick;
    ep_replay_window window;
} ep_ticket;

typedef struct ep_ticket_token {
    char text[64 + EP_MAX_NAME_BYTES];
} ep_ticket_token;

/// Gives the ticket a new secret and its whole life, and returns the token that stands for it in a `hello`.
ep_ticket_token ep_ticket_issue(ep_ticket *ticket, const char *account, double now);

/// The account that a token claims to be a ticket of, or NULL if it is no ticket's.
const char *ep_ticket_account(const char *token);

/// Whether a token that has an account is this ticket's, and still good.
bool ep_ticket_matches(const ep_ticket *ticket, const char *token, double now);
