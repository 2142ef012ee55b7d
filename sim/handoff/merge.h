// Making one world of all the nodes of a stopped cluster.
#pragma once

#include "epicycle/world.h"

/// Brings all to the tick of the latest, delivers the letters between them, and gathers everything into the first,
/// which is then no node. Of keys and timers with one name, the earliest world's stays. If it fails, all are spoilt.
bool ep_merge_nodes(ep_world *const *worlds, size_t count, ep_error *error);
