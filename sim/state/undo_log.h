// The undo log of a transaction: each entity as it was before its first change, and other state before each one.
#pragma once

#include "epicycle/checkpoint.h"
#include "sim/base/bytes.h"
#include "sim/state/entity.h"

/// It points to nothing, so it outlasts its entity, and even a rebuilding of the world.
typedef struct ep_undo_row {
    ep_id id;
    char frame[EP_FRAME_ID_SIZE]; ///< Empty if it did not exist.
    size_t start, size;           ///< Of its state, in the log's bytes.
} ep_undo_row;

/// Empty when zeroed.
typedef struct ep_undo_log {
    EP_ARRAY(ep_undo_row) rows;
    ep_bytes bytes;
} ep_undo_log;

/// Adds a row, and marks the entity as being in the log. One that is in no frame yet is new.
void ep_undo_log_add(ep_undo_log *log, ep_entity *entity);
/// Adds a checkpoint's row for something that is no entity, whose frame is NULL if it is new.
void ep_undo_log_add_row(ep_undo_log *log, const ep_row *row);
