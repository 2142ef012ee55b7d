// What patches need of transactions. epicycle/world.h has the rest.
#pragma once

#include "sim/lookup/lookup.h"

/// Puts a part of the definition back as it was. `before` is what was kept of it.
typedef void ep_patch_undoer(ep_world *world, const void *before);

/// Room for what a patch has to keep, until the transaction ends. It is NULL outside one, when nothing need be kept.
ep_arena *ep_undo_arena(ep_world *world);

/// A patch calls this once it is sure to succeed, before it changes any entity. A rollback then calls `undo` before it
/// restores the entities that the patch changed.
void ep_begin_patch(ep_world *world, ep_patch_undoer *undo, const void *before);

/// And this, once it has changed all that it will.
void ep_end_patch(ep_world *world);

/// It may be NULL.
void ep_transaction_free(struct ep_transaction *transaction);
