// Collecting what happens to a world into commits for its save.
#pragma once

#include "server/journal/commit.h"

typedef struct ep_recorder {
    ep_world *world;
    ep_commit open;
    int64_t sealed_tick, hashed_tick;
    size_t commits_without_hash;
    uint64_t looks_at_checkpoint, commands_since_checkpoint, patches_at_checkpoint;
    bool wants_checkpoint;
    bool has_promises; ///< The open commit holds something that a reply could tell of: more than time and inputs.
} ep_recorder;

/// Starts from a world whose present is already in the save. Clear `open` to end.
ep_recorder ep_recorder_start(ep_world *world);

/// Records a command that has just been applied.
void ep_record_command(ep_recorder *recorder, const ep_command *command);
void ep_record_input(ep_recorder *recorder, const ep_input *input);
void ep_record_bookmark(ep_recorder *recorder, const char *name, bool is_removal);
void ep_record_ban(ep_recorder *recorder, const ep_ban *ban);

/// Records an event, and returns its JSON, which lasts until the commit is sealed.
const char *ep_record_event(ep_recorder *recorder, const ep_event *event);

/// A place in the open commit's commands, to go back to when a transaction is rolled back.
typedef struct ep_recorder_mark {
    size_t entries;
    bool has_promises;
} ep_recorder_mark;

ep_recorder_mark ep_recorder_mark_now(const ep_recorder *recorder);
void ep_recorder_rewind(ep_recorder *recorder, ep_recorder_mark mark);

/// Whether the world is ahead of the last sealed commit.
bool ep_recorder_has_news(const ep_recorder *recorder);

/// Ends the open commit at the present, and hands it over. It gets a checkpoint if that is asked for, or if replaying
/// from the last one has become slow. In a world where much moves, only some commits get a hash.
ep_commit ep_recorder_seal(ep_recorder *recorder, bool with_checkpoint);

/// The same for the first commit of a save, whose checkpoint has everything.
ep_commit ep_recorder_seal_first(ep_recorder *recorder, uint64_t fingerprint);
