#include "server/core/recorder.h"

#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "sim/world/commands.h"

/// Looks since a checkpoint that call for another: some tenths of a second of replay.
enum {
    CHECKPOINT_LOOKS = 500000,
    LOOKS_PER_COMMAND = 20
};

ep_recorder ep_recorder_start(ep_world *world)
{
    return (ep_recorder){.world = world, .sealed_tick = ep_world_tick(world)};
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
    const char *params = kept(recorder, ep_encode_params(command));
    EP_PUSH(&recorder->open.commands,
            (ep_journal_command){ep_world_tick(recorder->world), ep_command_types[command->method].name, params});
    recorder->commands_since_checkpoint++;
}

const char *ep_record_event(ep_recorder *recorder, const ep_event *event)
{
    const char *json = kept(recorder, ep_event_json(event, ep_world_tick_hz(recorder->world)));
    EP_PUSH(&recorder->open.events,
            (ep_journal_event){event->seq, event->at.tick, event->entity, ep_event_name(event->kind), json});
    return json;
}

bool ep_recorder_has_news(const ep_recorder *recorder)
{
    return recorder->open.commands.count > 0 || recorder->open.events.count > 0 || recorder->open.bans.count > 0 ||
           ep_world_tick(recorder->world) > recorder->sealed_tick;
}

/// A checkpoint may write every entity, so a large world waits for proportionally more work.
static bool is_replay_slow(const ep_recorder *recorder, ep_stats stats)
{
    uint64_t work =
        stats.looks - recorder->looks_at_checkpoint + LOOKS_PER_COMMAND * recorder->commands_since_checkpoint;
    return work >= CHECKPOINT_LOOKS + LOOKS_PER_COMMAND * (uint64_t)stats.entities;
}

ep_batch ep_recorder_seal(ep_recorder *recorder, bool with_checkpoint)
{
    ep_world *world = recorder->world;
    ep_batch batch = recorder->open;
    recorder->open = (ep_batch){0};
    recorder->sealed_tick = ep_world_tick(world);
    batch.end = (ep_checkpoint){.tick = ep_world_tick(world), .hash = ep_world_hash(world)};
    batch.has_checkpoint = with_checkpoint || is_replay_slow(recorder, ep_world_stats(world));
    if (batch.has_checkpoint) {
        batch.end = ep_world_save_changes(world, ep_batch_add_row, &batch);
        recorder->looks_at_checkpoint = ep_world_stats(world).looks;
        recorder->commands_since_checkpoint = 0;
    }
    return batch;
}
