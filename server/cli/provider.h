// The options that let an identity provider's tokens in.
#pragma once

#include "server/accounts/token.h"
#include "server/cli/options.h"

extern const ep_option ep_provider_options[];

/// Fills in all but the keys. An error is wrong usage.
bool ep_configure_provider(const ep_arguments *arguments, ep_provider *provider, ep_error *error);

/// Reads the keys, or leaves NULL if there is no provider.
bool ep_load_provider_keys(const ep_arguments *arguments, ep_jwks **keys, ep_error *error);
