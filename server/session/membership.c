#include "server/session/membership.h"

#include "proto/json/codec.h"
#include "proto/json/value.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/cluster/outbox.h"

#include <stdlib.h>
#include <string.h>

bool ep_check_node_name(const char *name, const char *key, ep_error *error)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_");
    return (length > 0 && length <= EP_MAX_NODE_NAME_BYTES && name[length] == '\0') ||
           EP_INVALID(error, key, "a node's name is 1 to %d letters, digits, dots, hyphens and underscores",
                      EP_MAX_NODE_NAME_BYTES);
}

ep_member *ep_member_named(ep_node *node, const char *name)
{
    char key[EP_MAX_NODE_NAME_BYTES + 1];
    ep_format(key, sizeof key, "%s", name);
    ep_member *member = ep_map_get(&node->members_by_name, key);
    if (member == NULL) {
        member = EP_NEW(ep_member);
        memcpy(member->name, key, strlen(key));
        member->is_up = strcmp(key, EP_EVERY_NODE) == 0;
        ep_map_add(&node->members_by_name, member->name, member);
        EP_PUSH(&node->members, member);
    }
    return member;
}

uint64_t ep_letters_waiting(const ep_context *context)
{
    uint64_t count = 0;
    for (ep_ledger_entry peer = {0}; ep_ledger_next(context->world, EP_LEDGER_SENT, &peer);) {
        count +=
            ep_ledger_count(context->world, EP_LEDGER_SENT, peer.key) - ep_last_acknowledged(context->world, peer.key);
    }
    return count;
}

bool ep_record_node_command(ep_recorder *recorder, const ep_node_command *command, ep_notice *due, ep_arena *arena,
                            ep_error *error)
{
    // What it points to may be in the ledger, and go.
    char *params = ep_json_finish(ep_encode_to_print(&ep_node_command_schema, command));
    bool is_applied = ep_world_apply_node_command(recorder->world, command, due, arena, error);
    if (is_applied) {
        EP_PUSH(&recorder->open.entries, (ep_entry){.tick = ep_world_tick(recorder->world),
                                                    .method = ep_node_method_names[command->method],
                                                    .params = ep_arena_text(&recorder->open.arena, params)});
        recorder->commands_since_checkpoint++;
    }
    free(params);
    return is_applied;
}

void ep_submit_node_command(ep_context *context, const ep_node_command *command)
{
    ep_error error;
    if (!ep_record_node_command(&context->saving.recorder, command, &(ep_notice){0}, NULL, &error)) {
        ep_log_line(context, "%s failed: %s", ep_node_method_names[command->method], error.message);
    }
}
