// A few bits of the hash of each entity that a commit changed, which name the culprit when a replay goes astray.
#pragma once

#include "epicycle/world.h"
#include "sim/base/bytes.h"

/// Writes the digests of the entities that have changed since this was last done.
void ep_take_digests(ep_world *world, ep_bytes *digests);
/// The lowest entity that has not changed as the digests say, or 0. It takes the world's changes too.
ep_id ep_find_stray(ep_world *world, const ep_bytes *digests);
