// Saving a world's state as rows of bytes, and bringing it back.
#pragma once

#include "epicycle/world.h"

/// Rises whenever the same commands would lead to a different outcome.
#define EP_RULES_VERSION 2
/// Rises whenever the same seed would give different systems or terrain.
#define EP_GENERATOR_VERSION 1

/// All of a world's state that belongs to no entity.
typedef struct ep_checkpoint {
    int64_t tick;
    uint64_t hash;
    uint64_t entities_made, maneuvers_made, events_raised;
    uint64_t patches; ///< When this has risen, the definition has to be saved again too.
} ep_checkpoint;

typedef struct ep_row {
    ep_id id;
    const char *frame; ///< NULL for an entity that is gone.
    const uint8_t *state;
    size_t size;
} ep_row;

/// The row is lent only for the call.
typedef void ep_row_writer(void *context, const ep_row *row);

/// Writes a row for each entity that changed or went since this was last called, or since the world was made or
/// restored.
EP_API ep_checkpoint ep_world_save_changes(ep_world *world, ep_row_writer *write, void *context);

/// Writes a row for each entity, in order of id. It has no effect on `ep_world_save_changes`.
EP_API ep_checkpoint ep_world_save(ep_world *world, ep_row_writer *write, void *context);

/// Lends the next row, in order of id, until it is called again. False after the last.
typedef bool ep_row_reader(void *context, ep_row *row);

/// The world that was saved, given its `ep_world_definition`. It fails unless the rows add up to the hash.
EP_API ep_world *ep_world_restore(const ep_world_def *definition, const ep_checkpoint *checkpoint, ep_row_reader *read,
                                  void *context, ep_error *error);

/// Writes rows, with no name, owner or data in them, for an entity, the hulls that it is aboard, and the hulls that
/// stand near it: enough to predict it from.
EP_API void ep_world_excerpt(ep_world *world, ep_id entity, ep_row_writer *write, void *context);

/// Replaces all that is in a world with such rows, at `tick`. On failure the world is left empty.
EP_API bool ep_world_adopt(ep_world *world, int64_t tick, ep_row_reader *read, void *context, ep_error *error);

/// A world in the same state, which shares nothing with the first.
EP_API ep_world *ep_world_copy(ep_world *world);

/// Has the next event come after `seq`, if it would not already. For a world whose history was written by older rules.
EP_API void ep_world_skip_events(ep_world *world, uint64_t seq);

/// One entity's part of the world's hash, or 0 if it does not exist.
EP_API uint64_t ep_world_entity_hash(ep_world *world, ep_id entity);
/// The entities whose hash has changed since this was last called, in no order. They last until the next call on the
/// world.
EP_API const ep_id *ep_world_take_changes(ep_world *world, size_t *count);
/// The name of the first part of an entity's saved state in which two worlds differ, or NULL. Both must have it.
EP_API const char *ep_world_difference(ep_world *one, ep_world *other, ep_id entity);
