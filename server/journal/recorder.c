#include "server/journal/recorder.h"

#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "proto/json/shot_events.h"
#include "proto/json/world_file.h"
#include "server/journal/digests.h"
#include "sim/world/changes.h"
#include "sim/world/commands.h"

enum {
    /// Looks since a checkpoint that call for another: some tenths of a second of replay.
    CHECKPOINT_LOOKS = 500000,
    LOOKS_PER_COMMAND = 20,
    /// More of them for each row that it would write, so that a battle's checkpoints are a small part of its save.
    LOOKS_PER_ROW = 500,
    /// The most that rows can add: some seconds of replay.
    MOST_LOOKS_FOR_ROWS = 8000000,

    /// A commit has a hash if no more entities than this have changed since the last.
    FEW_CHANGES = 256,
    /// Otherwise so many in a second of the world's time have one, and one in so many at least.
    HASHES_A_SECOND = 2,
    MOST_WITHOUT_HASH = 200
};

ep_recorder ep_recorder_start(ep_world *world)
{
    ep_stats stats = ep_world_stats(world);
    ep_world_take_changes(world, &(size_t){0});
    // The looks that loading took count toward the next checkpoint, or a server that keeps crashing would never get
    // one.
    return (ep_recorder){.world = world,
                         .sealed_tick = ep_world_tick(world),
                         .hashed_tick = ep_world_tick(world),
                         .patches_at_checkpoint = stats.patches};
}

static const char *kept(ep_recorder *recorder, cJSON *json)
{
    char *text = ep_json_finish(json);
    const char *copy = ep_arena_text(&recorder->open.arena, text);
    free(text);
    return copy;
}

void ep_record_command(ep_recorder *recorder, const ep_command *command)
{
    const char *params =
        kept(recorder, ep_encode_to_print(&ep_command_types[command->method].params, &command->params));
    EP_PUSH(&recorder->open.entries, (ep_entry){.tick = ep_world_tick(recorder->world),
                                                .method = ep_command_types[command->method].name,
                                                .params = params});
    recorder->commands_since_checkpoint++;
    recorder->has_promises = true;
}

void ep_record_input(ep_recorder *recorder, const ep_input *input)
{
    EP_PUSH(&recorder->open.entries, (ep_entry){.tick = ep_world_tick(recorder->world),
                                                .input = ep_arena_copy(&recorder->open.arena, input, sizeof *input)});
}

void ep_record_bookmark(ep_recorder *recorder, const char *name, bool is_removal)
{
    recorder->has_promises = true;
    EP_PUSH(&recorder->open.entries, (ep_entry){.tick = ep_world_tick(recorder->world),
                                                .bookmark = ep_arena_text(&recorder->open.arena, name),
                                                .is_removal = is_removal});
}

const char *ep_record_event(ep_recorder *recorder, const ep_event *event)
{
    const char *json = kept(recorder, ep_event_json(event, ep_world_tick_hz(recorder->world)));
    EP_PUSH(&recorder->open.events, (ep_journal_event){.seq = event->seq,
                                                       .tick = event->at.tick,
                                                       .entity = event->entity,
                                                       .kind = ep_event_name(event->kind),
                                                       .json = json,
                                                       .is_combat = ep_is_shot_event(event)});
    recorder->has_promises = true;
    return json;
}

void ep_record_ban(ep_recorder *recorder, const ep_ban *ban)
{
    ep_arena *arena = &recorder->open.arena;
    EP_PUSH(&recorder->open.bans,
            (ep_ban){.account = ep_arena_text(arena, ban->account), .reason = ep_arena_text(arena, ban->reason)});
    recorder->has_promises = true;
}

ep_recorder_mark ep_recorder_mark_now(const ep_recorder *recorder)
{
    return (ep_recorder_mark){.entries = recorder->open.entries.count, .has_promises = recorder->has_promises};
}

void ep_recorder_rewind(ep_recorder *recorder, ep_recorder_mark mark)
{
    recorder->open.entries.count = mark.entries;
    recorder->has_promises = mark.has_promises;
}

bool ep_recorder_has_news(const ep_recorder *recorder)
{
    return recorder->wants_checkpoint || recorder->open.entries.count > 0 || recorder->open.events.count > 0 ||
           recorder->open.bans.count > 0 || recorder->open.receipts.count > 0 ||
           ep_world_tick(recorder->world) > recorder->sealed_tick;
}

/// A checkpoint may write every entity, so a large world waits for proportionally more work.
static bool is_replay_slow(const ep_recorder *recorder, ep_stats stats)
{
    uint64_t work =
        stats.looks - recorder->looks_at_checkpoint + LOOKS_PER_COMMAND * recorder->commands_since_checkpoint;
    uint64_t for_rows = LOOKS_PER_ROW * (uint64_t)ep_world_pending_changes(recorder->world).unsaved;
    return work >= CHECKPOINT_LOOKS + LOOKS_PER_COMMAND * (uint64_t)stats.entities +
                       (for_rows < MOST_LOOKS_FOR_ROWS ? for_rows : MOST_LOOKS_FOR_ROWS);
}

/// A hash costs as much as a tick or two of all that moves, and a crowd's commits come nearly as often as its ticks.
static bool is_hash_due(const ep_recorder *recorder)
{
    const ep_world *world = recorder->world;
    return ep_world_pending_changes(world).unhashed <= FEW_CHANGES ||
           HASHES_A_SECOND * (ep_world_tick(world) - recorder->hashed_tick) >= ep_world_tick_hz(world) ||
           recorder->commits_without_hash >= MOST_WITHOUT_HASH;
}

static void add_definition(ep_commit *commit, const ep_world *world)
{
    char *definition = ep_write_definition(ep_world_definition(world));
    commit->definition = ep_arena_text(&commit->arena, definition);
    free(definition);
}

ep_commit ep_recorder_seal(ep_recorder *recorder, bool with_checkpoint)
{
    ep_world *world = recorder->world;
    ep_stats stats = ep_world_stats(world);
    ep_commit commit = recorder->open;
    recorder->open = (ep_commit){0};
    recorder->has_promises = false;
    recorder->sealed_tick = ep_world_tick(world);
    commit.end = (ep_checkpoint){.tick = ep_world_tick(world), .hash = EP_NO_HASH};
    if (stats.patches != recorder->patches_at_checkpoint) {
        add_definition(&commit, world);
    }
    commit.has_checkpoint =
        with_checkpoint || recorder->wants_checkpoint || commit.definition != NULL || is_replay_slow(recorder, stats);
    recorder->commits_without_hash++;
    if (commit.has_checkpoint || is_hash_due(recorder)) {
        commit.end.hash = ep_world_hash(world);
        ep_take_digests(world, &commit.digests);
        recorder->hashed_tick = commit.end.tick;
        recorder->commits_without_hash = 0;
    }
    if (commit.has_checkpoint) {
        commit.end = ep_world_save_changes(world, ep_commit_add_row, &commit);
        *recorder = (ep_recorder){.world = world,
                                  .sealed_tick = commit.end.tick,
                                  .hashed_tick = commit.end.tick,
                                  .looks_at_checkpoint = stats.looks,
                                  .commands_since_checkpoint = 0,
                                  .patches_at_checkpoint = stats.patches};
    }
    return commit;
}

static void skip_row(void *context, const ep_row *row)
{
    (void)context, (void)row;
}

ep_commit ep_recorder_seal_first(ep_recorder *recorder, uint64_t fingerprint)
{
    ep_world_save_changes(recorder->world, skip_row, NULL);
    ep_commit commit = ep_recorder_seal(recorder, true);
    ep_world_save(recorder->world, ep_commit_add_row, &commit);
    add_definition(&commit, recorder->world);
    commit.is_start = true;
    commit.fingerprint = fingerprint;
    return commit;
}
