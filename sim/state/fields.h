// The one table of what is saved of an entity. Checkpoints, restoring and the state hash all follow it.
#pragma once

#include "sim/base/bytes.h"
#include "sim/base/map.h"
#include "sim/state/entity.h"

/// Appends all of an entity's saved state but its id and its frame.
void ep_entity_write(const ep_entity *entity, ep_bytes *out);

/// The entity that was written, in no frame yet, or NULL if the bytes are malformed.
ep_entity *ep_entity_read(ep_reader in, ep_id id, const ep_map *classes);

/// Whether an entity that was read can be in `frame`, as the rules take for granted.
bool ep_entity_fits(const ep_entity *entity, const ep_frame *frame);

/// The name of the first field in which two entities differ, or NULL.
const char *ep_entity_difference(const ep_entity *one, const ep_entity *other);
