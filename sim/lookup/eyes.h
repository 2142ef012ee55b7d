// The entities that an account sees through.
#pragma once

#include "sim/state/state.h"

/// With an entity's id after it, this is an account that owns nothing and sees just what that entity does. It starts as
/// a guest's does, so no token can have it.
#define EP_VIEWPOINT_PREFIX "guest:="

/// What the account owns, or else its one viewpoint. The list is lent until the entity table changes.
ep_entities ep_eyes_of(const ep_state *state, const char *account);
