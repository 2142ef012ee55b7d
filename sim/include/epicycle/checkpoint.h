// Saving a world's state as rows of bytes, and bringing it back.
#pragma once

#include "epicycle/world.h"

/// Rises whenever the same commands would lead to a different outcome.
#define EP_RULES_VERSION 3
/// Rises whenever the same seed would give different systems or terrain.
#define EP_GENERATOR_VERSION 1

/// All of a world's state that is in no row.
typedef struct ep_checkpoint {
    int64_t tick;
    uint64_t hash;
    uint64_t entities_made, maneuvers_made, events_raised;
    uint64_t patches; ///< When this has risen, the definition has to be saved again too.
} ep_checkpoint;

/// An entity or, if its id is above 2^53, a key of world data, a timer or counters. Its frame then says which.
typedef struct ep_row {
    ep_id id;
    const char *frame; ///< NULL if it is gone.
    const uint8_t *state;
    size_t size;
} ep_row;

/// The row is lent only for the call.
typedef void ep_row_writer(void *context, const ep_row *row);

/// Writes each row that changed or went since this was last called, or since the world was made or restored.
EP_API ep_checkpoint ep_world_save_changes(ep_world *world, ep_row_writer *write, void *context);

/// Writes every row, in order of id. It has no effect on `ep_world_save_changes`.
EP_API ep_checkpoint ep_world_save(ep_world *world, ep_row_writer *write, void *context);

/// Lends the next row, in order of id, until it is called again. False after the last.
typedef bool ep_row_reader(void *context, ep_row *row);

/// The world that was saved, given its `ep_world_definition`. It fails unless the rows add up to the hash.
EP_API ep_world *ep_world_restore(const ep_world_def *definition, const ep_checkpoint *checkpoint, ep_row_reader *read,
                                  void *context, ep_error *error);

/// A world in the same state, which shares nothing with the first.
EP_API ep_world *ep_world_copy(ep_world *world);
