#include "server/journal/commit.h"
#include "proto/json/codec.h"
#include "proto/json/value.h"
#include "proto/wire/packet.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/handoff/node_commands.h"
#include "sim/world/commands.h"
#include <string.h>

void ep_commit_add_row(void *context, const ep_row *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->rows, (ep_row){.id = row->id,
                                    .frame = ep_arena_text(&commit->arena, row->frame),
                                    .state = ep_arena_copy(&commit->arena, row->state, row->size),
                                    .size = row->size});
}

void ep_commit_clear(ep_commit *commit)
{
    free(commit->entries.items);
    free(commit->digests.items);
    free(commit->events.items);
    free(commit->players.items);
    free(commit->bans.items);
    free(commit->receipts.items);
    free(commit->rows.items);
    ep_arena_free(&commit->arena);
    *commit = (ep_commit){0};
}

uint64_t ep_request_hash(const char *method, const char *params)
{
    return ep_hash_mix(ep_hash_text(method), ep_hash_text(params));
}

/// Whatever the server did about a notice is in the journal too.
static bool play_node_command(ep_world *world, ep_node_method method, const char *params, ep_error *error)
{
    ep_node_command command = {.method = method};
    ep_arena arena = {0};
    cJSON *json = ep_json_parse(params, strlen(params), error);
    bool is_applied = json != NULL && ep_decode(&ep_node_command_schema, json, &command, &arena, error) &&
                      ep_world_apply_node_command(world, &command, &(ep_notice){0}, &arena, error);
    cJSON_Delete(json);
    ep_arena_free(&arena);
    if (!is_applied) {
        ep_error_locate(error, ep_node_method_names[method]);
    }
    return is_applied;
}

static bool play_entry(ep_world *world, const ep_entry *entry, ep_error *error)
{
    ep_id_text id;
    if (entry->input != NULL) {
        ep_command control = ep_input_command(entry->input, &id);
        return ep_world_apply(world, &control, NULL, error);
    }
    for (ep_node_method method = 0; method < EP_NODE_METHOD_COUNT; method++) {
        if (strcmp(entry->method, ep_node_method_names[method]) == 0) {
            return play_node_command(world, method, entry->params, error);
        }
    }
    ep_command command = {0};
    ep_arena arena = {0};
    bool is_applied = ep_read_command(entry->method, entry->params, &command, &arena, error) &&
                      ep_world_apply(world, &command, NULL, error);
    ep_arena_free(&arena);
    if (!is_applied) {
        ep_error_locate(error, entry->method);
    }
    return is_applied;
}

ep_play_status ep_play_step(ep_world *world, const ep_commit *commit, size_t *played, ep_moment goal, size_t budget,
                            ep_error *error)
{
    const ep_entry *entry = *played < commit->entries.count ? &commit->entries.items[*played] : NULL;
    if (entry == NULL || entry->tick > goal.tick || entry->seq > goal.seq) {
        bool reaches_end = entry == NULL && commit->end.tick <= goal.tick;
        if (!ep_world_advance(world, commit->end.tick < goal.tick ? commit->end.tick : goal.tick, budget)) {
            return EP_PLAYING;
        }
        return reaches_end ? EP_PLAY_AT_END : EP_PLAY_AT_GOAL;
    }
    if (!ep_world_advance(world, entry->tick, budget)) {
        return EP_PLAYING;
    }
    ++*played;
    if (entry->tick != ep_world_tick(world)) {
        ep_error_set(error, EP_DIVERGED, "", "the journal's ticks are out of order");
        return EP_PLAY_FAILED;
    }
    return play_entry(world, entry, error) ? EP_PLAYING : EP_PLAY_FAILED;
}
