// The nodes that stand for places and regions: seats, spawn points, ports, doors, zones, volumes and sockets.
#pragma once

#include "import/draft.h"

bool ep_import_markers(ep_draft *draft, ep_error *error);

/// Adds an item with the node's name. A copy keeps its number only if it would otherwise share that name.
cJSON *ep_add_named(ep_draft *draft, cJSON *owner, const char *key, const ep_node *node);
