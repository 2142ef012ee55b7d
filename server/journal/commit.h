// A commit: a stretch of a world's history that is written to its save in one transaction.
#pragma once

#include "epicycle/checkpoint.h"
#include "epicycle/replica.h"
#include "sim/base/bytes.h"

/// A point in history: a tick, with the journal up to a row.
typedef struct ep_moment {
    int64_t tick, seq;
} ep_moment;

#define EP_THE_END ((ep_moment){.tick = INT64_MAX, .seq = INT64_MAX})

/// One of a command, an input and a bookmark.
typedef struct ep_entry {
    int64_t tick;
    const char *method, *params;
    const ep_input *input;
    const char *bookmark;
    bool is_removal; ///< Of the bookmark.
    int64_t seq;     ///< Its row of the journal, once it has been read from there.
} ep_entry;

typedef struct ep_journal_event {
    uint64_t seq;
    int64_t tick;
    ep_id entity;
    const char *kind, *json;
    bool is_combat; ///< A shot or a hit.
} ep_journal_event;

typedef struct ep_ban {
    const char *account;
    const char *reason; ///< NULL lifts the ban.
} ep_ban;

/// What a keyed command did, so that a retry of it can be answered instead of applied.
typedef struct ep_idempotency_record {
    const char *account, *key;
    uint64_t request;
    ep_id created;
    const char *ids; ///< The JSON of a batch's list, or of an action's result. Otherwise empty.
    size_t entries;  ///< How many of its commit's entries come before it, its own command included.
} ep_idempotency_record;

/// What tells a retry from another command with the same key. `params` are as the journal has them.
uint64_t ep_request_hash(const char *method, const char *params);

/// Empty when zeroed. It points to nothing outside itself but constants, so any one thread may hold it.
typedef struct ep_commit {
    EP_ARRAY(ep_entry) entries;
    EP_ARRAY(ep_journal_event) events;
    EP_ARRAY(const char *) players; ///< Only when it is recalled: accounts that joined, and may not have left.
    EP_ARRAY(ep_ban) bans;
    EP_ARRAY(ep_idempotency_record) receipts;
    /// Where the commit ends. Only the tick and the hash, which may be EP_NO_HASH, are set unless it has a checkpoint.
    ep_checkpoint end;
    /// For each entity that changed, by rising id: a varint of the step in id, and 16 bits of its hash.
    ep_bytes digests;
    bool has_checkpoint;
    bool is_start;          ///< The checkpoint does not follow from the journal before it.
    const char *definition; ///< That of the checkpoint, if it is the first or has been patched.
    uint64_t fingerprint;   ///< Of the file that the world now answers to, or 0 if that is as it was.
    EP_ARRAY(ep_row) rows;
    ep_arena arena;
} ep_commit;

/// In place of a hash that was not taken.
#define EP_NO_HASH 0

/// Whether a world that has played a commit to its end is known to differ from it.
static inline bool ep_differs_from_commit(ep_world *world, const ep_commit *commit)
{
    return commit->end.hash != EP_NO_HASH && ep_world_hash(world) != commit->end.hash;
}

/// An `ep_row_writer` whose context is a commit.
void ep_commit_add_row(void *context, const ep_row *row);
/// Leaves the commit empty.
void ep_commit_clear(ep_commit *commit);

typedef enum ep_play_status {
    EP_PLAYING,
    EP_PLAY_FAILED, ///< An entry was refused, and has been passed over.
    EP_PLAY_AT_GOAL,
    EP_PLAY_AT_END, ///< Of the commit, where the world should have its hash.
} ep_play_status;

/// Replays one step of a commit toward a goal: it advances the world by at most `budget` looks, and applies the entry
/// at `*played` if that is then due. Take the world's events between steps, or they pile up.
ep_play_status ep_play_step(ep_world *world, const ep_commit *commit, size_t *played, ep_moment goal, size_t budget,
                            ep_error *error);
