// The colliders of a hull, a structure or a part, and the shape of a prop.
#pragma once

#include "import/draft.h"

/// Gives `owner` the colliders of `part`, in its own axes, or if that is NULL those of all that never moves.
bool ep_import_colliders(ep_draft *draft, cJSON *owner, const ep_node *part, ep_error *error);

/// If the prop is to be centred, this moves the model so that the centroid of that shape is at the origin.
bool ep_import_prop_shape(ep_draft *draft, ep_error *error);
