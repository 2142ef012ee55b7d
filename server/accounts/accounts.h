// What the server knows of each account: its connections, a ban, and the receipts of its keyed commands.
#pragma once

#include "server/accounts/ticket.h"
#include "server/journal/commit.h"
#include "sim/base/list.h"
#include "sim/base/map.h"

/// Tokens cannot have an account that starts with this, so no guest's can match one.
#define EP_GUEST_PREFIX "guest:"

typedef struct ep_account {
    char *name;
    char *ban; ///< The reason, or NULL.
    /// From the latest of its tokens that had one, until its last connection closes. It may be empty.
    char display_name[EP_MAX_NAME_BYTES + 1];
    size_t connections;
    size_t players;                           ///< Those of its connections that are a player's.
    EP_ARRAY(ep_idempotency_record) receipts; ///< Oldest first. They own their keys and their ids.
    ep_ticket ticket;                         ///< The last that it was given. It goes with its last connection.
    ep_link link;
} ep_account;

/// Empty when zeroed.
typedef struct ep_accounts {
    ep_map by_name;
    ep_list all;
} ep_accounts;

/// Makes the account if it is new. Tidy it afterwards.
ep_account *ep_account_named(ep_accounts *accounts, const char *name);

/// Forgets the account if there is nothing to know of it.
void ep_account_release(ep_accounts *accounts, ep_account *account);

void ep_accounts_free(ep_accounts *accounts);

/// Takes in the bans and receipts of a commit.
void ep_accounts_recall(ep_accounts *accounts, const ep_commit *commit);

void ep_accounts_ban(ep_accounts *accounts, const ep_ban *ban);
void ep_account_remember_key(ep_account *account, const ep_idempotency_record *receipt);

/// NULL if the key is new, or too old to be remembered.
const ep_idempotency_record *ep_account_find_key(const ep_account *account, const char *key);

void ep_account_forget_keys(ep_account *account);
