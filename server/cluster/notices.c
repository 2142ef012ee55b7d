#include "server/cluster/notices.h"

#include "proto/json/codec.h"
#include "proto/json/value.h"
#include "server/session/presence.h"
#include "sim/cluster/outbox.h"
#include "sim/world/commands.h"

#include <stdlib.h>
#include <string.h>

/// Its params are the `account` and the `reason`. With no reason it lifts the ban.
static const char BAN[] = "player.ban";

static bool is_patch(const char *method)
{
    static const ep_method PATCHES[] = {EP_CLASS_SET, EP_PAD_SET, EP_BODY_ADD, EP_WORLD_SET, EP_SCRIPT_SET};
    for (size_t i = 0; method != NULL && i < EP_COUNT(PATCHES); i++) {
        if (strcmp(method, ep_command_types[PATCHES[i]].name) == 0) {
            return true;
        }
    }
    return false;
}

static void announce(ep_context *context, const char *method, const char *params)
{
    ep_submit_node_command(context, &(ep_node_command){.method = EP_NODE_ANNOUNCE,
                                                       .node = EP_EVERY_NODE,
                                                       .notice = {.method = method, .params = params}});
}

void ep_announce_changes(ep_context *context)
{
    ep_node *node = context->node;
    const ep_commit *open = &context->saving.recorder.open;
    if (node->read_commit != context->saving.sealed_count) {
        node->read_commit = context->saving.sealed_count;
        node->read_entries = node->read_bans = 0;
    }
    while (node->read_entries < open->entries.count) {
        ep_entry entry = open->entries.items[node->read_entries++];
        if (is_patch(entry.method)) {
            announce(context, entry.method, entry.params);
        }
    }
    while (node->read_bans < open->bans.count) {
        const ep_ban *ban = &open->bans.items[node->read_bans++];
        cJSON *json = cJSON_CreateObject();
        ep_json_set_text(json, "account", ban->account);
        ep_json_set_text(json, "reason", ban->reason);
        char *params = ep_json_finish(json);
        announce(context, BAN, params);
        free(params);
    }
}

static bool apply_ban(ep_context *context, const char *params, ep_error *error)
{
    cJSON *json = ep_json_parse(params, strlen(params), error);
    ep_ban ban = {.account = ep_json_get_text(json, "account"), .reason = ep_json_get_text(json, "reason")};
    if (ban.account != NULL) {
        ep_record_ban(&context->saving.recorder, &ban);
        ep_accounts_ban(&context->accounts, &ban);
    }
    if (ban.account != NULL && ban.reason != NULL) {
        ep_kick(context, ban.account, ban.reason);
    }
    bool is_read = json != NULL;
    cJSON_Delete(json);
    return is_read;
}

static bool apply_patch(ep_context *context, const ep_notice *notice, ep_error *error)
{
    ep_command command = {0};
    ep_arena arena = {0};
    bool is_applied = ep_read_command(notice->method, notice->params, &command, &arena, error) &&
                      ep_submit(context, NULL, &command, NULL, error);
    ep_arena_free(&arena);
    return is_applied;
}

void ep_act_on_notice(ep_context *context, const ep_notice *notice)
{
    ep_error error;
    ep_announce_changes(context);
    bool is_ban = strcmp(notice->method, BAN) == 0;
    if (!(is_ban ? apply_ban(context, notice->params, &error) : apply_patch(context, notice, &error))) {
        ep_log_line(context, "the cluster's %s cannot be applied on this node: %s", notice->method, error.message);
    }
    context->node->read_entries = context->saving.recorder.open.entries.count;
    context->node->read_bans = context->saving.recorder.open.bans.count;
}
