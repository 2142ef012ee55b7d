// What only a server asks about entities.
#pragma once

#include "epicycle/plan.h"
#include "epicycle/query.h"

/// `ep_world_list_entities` in steps: it looks at no more than `budget`, and moves the filter's `after` past them.
/// A `search` that is not NULL must be an entity's id, or part of its name, its class's or its owner's.
bool ep_world_scan_entities(ep_world *world, ep_filter *filter, const char *search, size_t budget, ep_id *ids,
                            size_t *count, ep_error *error);

/// The entity that this one is aboard, or 0.
ep_id ep_world_host_of(const ep_world *world, ep_id entity);

/// `ep_world_get_path` for an entity that exists, and a duration that is in range.
void ep_world_path_of(ep_world *world, ep_id entity, double duration, ep_path *path);
