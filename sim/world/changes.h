// What has changed in a world, for a server that saves it, replays it, and keeps clients up to date.
#pragma once

#include "epicycle/world.h"

/// Has the next event come after `seq`, if it would not already. For a world whose history was written by older rules.
void ep_world_skip_events(ep_world *world, uint64_t seq);

/// The events that have not been taken yet, also within a transaction. They last until the world next changes.
const ep_event *ep_world_peek_events(const ep_world *world, size_t *count);

/// One entity's part of the world's hash, or 0 if it does not exist.
uint64_t ep_world_entity_hash(ep_world *world, ep_id entity);

/// What it would cost to take the world's hash, and to save its changes.
typedef struct ep_pending_changes {
    size_t unhashed, unsaved; ///< Entities. Each shot in flight counts as one that is unsaved.
} ep_pending_changes;

ep_pending_changes ep_world_pending_changes(const ep_world *world);
/// The entities whose hash has changed since this was last called, in no order. They last until the next call on the
/// world.
const ep_id *ep_world_take_changes(ep_world *world, size_t *count);
/// The name of the first part of an entity's saved state in which two worlds differ, or NULL. Both must have it.
const char *ep_world_difference(ep_world *one, ep_world *other, ep_id entity);

/// What a patch touched: the class or the body's frame with this name, the players, or for EP_BODY_ADD everything.
typedef struct ep_patch_note {
    ep_method method;
    char name[EP_MAX_NAME_BYTES + 1];
} ep_patch_note;

/// Those since this was last called, of patches that were rolled back too. They last until the next patch.
const ep_patch_note *ep_world_take_patch_notes(ep_world *world, size_t *count);

/// It rises whenever pointers into the world's definition may have gone stale.
uint64_t ep_world_generation(const ep_world *world);
