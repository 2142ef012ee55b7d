// Secrets. The key that signs tokens is given, or else kept beside the save where only its owner can read it.
#pragma once

#include "server/accounts/token.h"
#include "server/cli/options.h"

#define EP_DEFAULT_SAVE "world.db"

/// --db alone, and the options that `ep_signer_for` reads.
extern const ep_option ep_save_options[], ep_signing_options[];

static inline const char *ep_save_path(const ep_arguments *arguments)
{
    return ep_given_or(arguments, "db", EP_DEFAULT_SAVE);
}

/// A secret from the option NAME-file, or else the variable NAME, for the caller to free. It may well be NULL.
bool ep_given_secret(const ep_arguments *arguments, const char *name, char **secret, ep_error *error);
/// Refuses a key that is given, and is unreadable or too short.
bool ep_check_given_key(const ep_arguments *arguments, ep_error *error);
/// The signer for the save at `path`. If there is no key it makes one, or fails. Free its `secret`.
bool ep_signer_for(const ep_arguments *arguments, const char *path, bool may_create, ep_signer *signer,
                   ep_error *error);
/// A token that lasts `seconds`, for the caller to free.
char *ep_token_for(ep_signer signer, ep_role role, const char *account, double seconds);
