// The key that signs tokens: EPICYCLE_SECRET, or else a file beside the save that only its owner can read.
#pragma once

#include "epicycle/types.h"

/// The secret for the save at `path`, for the caller to free. If there is none it makes one, or fails.
char *ep_secret_for(const char *path, bool may_create, ep_error *error);

/// Refuses an EPICYCLE_SECRET that is set but too short.
bool ep_check_secret_variable(ep_error *error);

/// The audience that was given, or else EPICYCLE_AUDIENCE, or else NULL.
const char *ep_audience(const char *given);
