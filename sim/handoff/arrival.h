// Entities arriving from another node.
//
// Those from an earlier tick are first carried forward alone, in an empty twin of the world. So they are where they
// would have been on one server, unless they would have met something on the way.
#pragma once

#include "sim/base/bytes.h"
#include "sim/lookup/lookup.h"

/// Takes in a letter of entities, whose kind has been read. If it fails nothing has changed.
bool ep_admit_entities(ep_world *world, const char *node, ep_reader letter, ep_error *error);
/// Copies every entity of a world that is at the same tick. A newcomer whose name is taken loses it. `node` is for
/// their events, or NULL for none. If both have an id, or an entity does not fit, it fails and `world` is spoilt.
bool ep_copy_entities(ep_world *world, ep_world *source, const char *node, ep_error *error);
