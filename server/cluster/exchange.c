#include "server/cluster/exchange.h"

#include "proto/json/value.h"
#include "server/cluster/shared_clock.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Wall seconds.
static const double HEARTBEAT = 1;
static const double RETRY_INTERVAL = 0.2;
/// So that a busy node's letters share commits of the database.
static const double LEAST_INTERVAL = 0.002;
/// A letter that has not been acknowledged in this time is posted again.
static const double REPOST_INTERVAL = 2;

enum {
    /// Letters between two nodes that may be on their way at once.
    WINDOW = 256,
    /// Past this many bytes, the rest of the letters to a node wait for the next exchange.
    FULL_POST = 4 << 20,
};

static cJSON *record_for(const ep_member *member, cJSON *list)
{
    cJSON *record = cJSON_CreateObject();
    ep_json_set_text(record, "node", member->name);
    cJSON_AddItemToArray(list, record);
    return record;
}

static void post_letters(ep_context *context, ep_member *member, cJSON *letters)
{
    uint64_t acknowledged = ep_last_acknowledged(context->world, member->name);
    if (member->posted < acknowledged || (member->is_up && context->now > member->progress_at + REPOST_INTERVAL)) {
        member->posted = acknowledged;
    }
    for (size_t bytes = 0; member->posted < member->stored.sent && member->posted < acknowledged + WINDOW;) {
        if (bytes >= FULL_POST) {
            context->node->wants_exchange = true;
            return;
        }
        const char *body = ep_letter_in_outbox(context->world, member->name, member->posted + 1);
        cJSON *letter = record_for(member, letters);
        ep_json_set_number(letter, "seq", (double)++member->posted);
        ep_json_set_text(letter, "body", body);
        bytes += strlen(body);
        if (member->posted == acknowledged + 1) {
            member->progress_at = context->now;
        }
    }
}

/// The last letter from a member that is in the world or the inbox.
static uint64_t last_fetched(const ep_context *context, const ep_member *member)
{
    return ep_ledger_count(context->world, EP_LEDGER_RECEIVED, member->name) + member->inbox.count;
}

static void write_mail(ep_context *context, cJSON *request)
{
    cJSON *letters = ep_json_set(request, "letters", cJSON_CreateArray());
    cJSON *inboxes = ep_json_set(request, "inboxes", cJSON_CreateArray());
    ep_json_set_number(request, "window", WINDOW);
    EP_EACH (member, &context->node->members) {
        if ((*member)->stored.sent > 0) {
            post_letters(context, *member, letters);
        }
        if (last_fetched(context, *member) > 0) {
            cJSON *inbox = record_for(*member, inboxes);
            ep_json_set_number(inbox, "stored", (double)(*member)->stored.received);
            ep_json_set_number(inbox, "fetched", (double)last_fetched(context, *member));
        }
    }
}

static void begin_exchange(ep_context *context)
{
    ep_node *node = context->node;
    node->is_exchanging = true;
    node->wants_exchange = false;
    node->exchanged_at = context->now;
    cJSON *request = cJSON_CreateObject();
    ep_json_set_text(request, "node", ep_node_name(context->world));
    ep_json_set_number(request, "epoch", (double)context->settings.epoch);
    ep_json_set_number(request, "tick", (double)ep_world_tick(context->world));
    ep_json_set_number(request, "entities", (double)ep_world_stats(context->world).entities);
    ep_json_set_number(request, "players", (double)context->player_count);
    // With no version, it is sent the roster whether or not that has changed.
    ep_json_set_number(request, "version", context->now < node->roster_at + HEARTBEAT ? node->roster_version : NAN);
    ep_write_clock_order(context, request);
    write_mail(context, request);
    if (node->moves_sent == NULL) {
        node->moves_sent = node->moves;
        node->moves = NULL;
    }
    node->wants_exchange |= node->moves != NULL;
    ep_json_set(request, "moves",
                node->moves_sent != NULL ? cJSON_Duplicate(node->moves_sent, true) : cJSON_CreateArray());
    char *text = ep_json_finish(request);
    ep_emit(context, (ep_effect){.kind = EP_EXCHANGE, .bytes = (const uint8_t *)text, .size = strlen(text) + 1});
    free(text);
}

double ep_keep_exchanging(ep_context *context)
{
    const ep_node *node = context->node;
    if (node->is_exchanging || node->dismissal.reason != EP_OK) {
        return INFINITY;
    }
    double interval = node->wants_exchange ? LEAST_INTERVAL : HEARTBEAT;
    double due = node->exchanged_at + (node->outage.reason != EP_OK ? RETRY_INTERVAL : interval);
    if (due > context->now) {
        return due;
    }
    begin_exchange(context);
    return INFINITY;
}

static const cJSON *first_of(const cJSON *answer, const char *key)
{
    const cJSON *list = ep_json_get(answer, key);
    return cJSON_IsArray(list) ? list->child : NULL;
}

/// What is missing or no count is 0.
static uint64_t count_in(const cJSON *record, const char *key)
{
    double count = ep_json_get_number(record, key);
    return count >= 0 && count < 0x1p53 ? (uint64_t)count : 0;
}

static const char *text_in(const cJSON *record, const char *key)
{
    return ep_json_get_text(record, key) != NULL ? ep_json_get_text(record, key) : "";
}

static void take_mail(ep_context *context, const cJSON *answer)
{
    ep_node *node = context->node;
    for (const cJSON *letter = first_of(answer, "letters"); letter != NULL; letter = letter->next) {
        ep_member *sender = ep_member_named(node, text_in(letter, "node"));
        if (count_in(letter, "seq") == last_fetched(context, sender) + 1) {
            EP_PUSH(&sender->inbox, ep_text_copy(text_in(letter, "body")));
        }
    }
    for (const cJSON *outbox = first_of(answer, "outboxes"); outbox != NULL; outbox = outbox->next) {
        ep_member *member = ep_member_named(node, text_in(outbox, "node"));
        uint64_t seq = count_in(outbox, "acknowledged");
        if (seq > ep_last_acknowledged(context->world, member->name) && ep_save_fault(context) == NULL) {
            ep_submit_node_command(context,
                                   &(ep_node_command){.method = EP_NODE_ACKNOWLEDGE, .node = member->name, .seq = seq});
            member->progress_at = context->now;
            node->wants_exchange |= member->posted < member->stored.sent;
        }
    }
}

static bool hosts_any_region(const ep_world *world)
{
    for (ep_ledger_entry region = {0}; ep_ledger_next(world, EP_LEDGER_REGIONS, &region);) {
        if (!ep_is_other_node(world, region.value)) {
            return true;
        }
    }
    return false;
}

static void take_region(ep_context *context, const cJSON *region)
{
    ep_world *world = context->world;
    const char *id = text_in(region, "id");
    const char *host = text_in(region, "node");
    const char *before = ep_ledger_get(world, EP_LEDGER_REGIONS, id);
    if (before != NULL && strcmp(before, host) == 0) {
        return;
    }
    bool was_own = before != NULL && !ep_is_other_node(world, before);
    ep_submit_node_command(context, &(ep_node_command){.method = EP_NODE_ASSIGN, .node = host, .region = id});
    context->node->is_drained = (was_own || context->node->is_drained) && !hosts_any_region(world);
    if (was_own || !ep_is_other_node(world, host)) {
        ep_log_line(context, "the region %s is on node \"%s\"", text_in(region, "name"), host);
    }
}

/// It takes `roster`.
static void take_roster(ep_context *context, cJSON *roster)
{
    ep_node *node = context->node;
    cJSON_Delete(node->roster);
    node->roster = roster;
    node->rosters++;
    node->roster_version = ep_json_get_number(roster, "version");
    node->roster_at = node->exchanged_at;
    for (const cJSON *record = first_of(roster, "nodes"); record != NULL; record = record->next) {
        ep_member *member = ep_member_named(node, text_in(record, "name"));
        ep_format(member->server, sizeof member->server, "%s", text_in(record, "server"));
        member->block = count_in(record, "block");
        member->is_up = cJSON_IsTrue(ep_json_get(record, "up"));
    }
    for (const cJSON *region = first_of(roster, "regions"); region != NULL && ep_save_fault(context) == NULL;
         region = region->next) {
        take_region(context, region);
    }
}

static void note_failure(ep_context *context, const ep_error *failure)
{
    ep_node *node = context->node;
    bool is_new = node->outage.reason == EP_OK;
    ep_error_set(&node->outage, EP_IO_ERROR, "", "the directory is away, and crossings wait: %s", failure->message);
    if (is_new) {
        ep_log_line(context, "%s", node->outage.message);
    }
    EP_EACH (member, &node->members) {
        (*member)->posted = 0;
    }
    ep_follow_shared_clock(context, NULL);
}

static void take_answer(ep_context *context, cJSON *answer)
{
    ep_node *node = context->node;
    if (node->outage.reason != EP_OK) {
        ep_log_line(context, "the directory is back");
        node->outage.reason = EP_OK;
        node->searched_at = 0;
    }

    ep_observe(&node->exchange_seconds, context->now - node->exchanged_at);
    cJSON_Delete(node->moves_sent);
    node->moves_sent = NULL;
    ep_follow_shared_clock(context, ep_json_get(answer, "clock"));
    take_mail(context, answer);
    if (cJSON_IsObject(ep_json_get(answer, "roster"))) {
        take_roster(context, cJSON_DetachItemFromObjectCaseSensitive(answer, "roster"));
    }
}

void ep_finish_exchange(ep_context *context, const ep_io_event *exchanged)
{
    ep_error error;
    cJSON *answer =
        exchanged->failure == NULL ? ep_json_parse((const char *)exchanged->bytes, exchanged->size, &error) : NULL;
    context->node->is_exchanging = false;
    if (answer == NULL) {
        note_failure(context, exchanged->failure != NULL ? exchanged->failure : &error);
    } else if (ep_json_get_text(answer, "refusal") != NULL) {
        ep_error_set(&context->node->dismissal, EP_REFUSED, "", "%s", ep_json_get_text(answer, "refusal"));
    } else if (!context->is_stopping) {
        take_answer(context, answer);
    }
    cJSON_Delete(answer);
}
