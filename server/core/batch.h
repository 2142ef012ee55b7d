// A batch: a stretch of a world's history that is written to its save in one transaction.
#pragma once

#include "epicycle/checkpoint.h"
#include "sim/base/memory.h"

typedef struct ep_journal_command {
    int64_t tick;
    const char *method, *params;
} ep_journal_command;

typedef struct ep_journal_event {
    uint64_t seq;
    int64_t tick;
    ep_id entity;
    const char *kind, *json;
} ep_journal_event;

typedef struct ep_ban {
    const char *account;
    const char *reason; ///< NULL lifts the ban.
} ep_ban;

/// What a keyed command did, so that a retry of it can be answered instead of applied.
typedef struct ep_receipt {
    const char *account, *key;
    uint64_t request;
    ep_id created;
} ep_receipt;

/// Empty when zeroed. It points to nothing outside itself but constants, so any one thread may hold it.
typedef struct ep_batch {
    EP_ARRAY(ep_journal_command) commands;
    EP_ARRAY(ep_journal_event) events;
    EP_ARRAY(ep_ban) bans;
    EP_ARRAY(ep_receipt) receipts;
    /// Where the batch ends. Only the tick and the hash are set unless it has a checkpoint.
    ep_checkpoint end;
    bool has_checkpoint;
    EP_ARRAY(ep_row) rows;
    ep_arena arena;
} ep_batch;

/// An `ep_row_writer` whose context is a batch.
void ep_batch_add_row(void *context, const ep_row *row);

/// Leaves the batch empty.
void ep_batch_clear(ep_batch *batch);
