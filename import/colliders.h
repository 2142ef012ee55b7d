// The colliders of a hull, a structure or a part, and the shape of a prop.
#pragma once

#include "import/draft.h"

/// Gives `owner` the colliders of `part`, in its own axes, or if that is NULL those of all that never moves.
bool ep_add_colliders(ep_draft *draft, cJSON *owner, const ep_node *part, ep_error *error);

bool ep_add_prop_shape(ep_draft *draft, ep_error *error);
