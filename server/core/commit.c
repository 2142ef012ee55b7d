#include "server/core/commit.h"
#include "proto/json/codec.h"
#include "proto/wire/packet.h"
#include "sim/base/error.h"
#include "sim/world/commands.h"
#include <string.h>

void ep_commit_add_row(void *context, const ep_row *row)
{
    ep_commit *commit = context;
    EP_PUSH(&commit->rows, (ep_row){row->id, ep_arena_text(&commit->arena, row->frame),
                                    ep_arena_copy(&commit->arena, row->state, row->size), row->size});
}

void ep_commit_clear(ep_commit *commit)
{
    free(commit->entries.items);
    free(commit->digests.items);
    free(commit->events.items);
    free(commit->bans.items);
    free(commit->receipts.items);
    free(commit->rows.items);
    ep_arena_free(&commit->arena);
    *commit = (ep_commit){0};
}

bool ep_play_entry(ep_world *world, const ep_entry *entry, ep_error *error)
{
    ep_id_text id;
    if (entry->input != NULL) {
        ep_command control = ep_input_command(entry->input, &id);
        return ep_world_apply(world, &control, NULL, error);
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
