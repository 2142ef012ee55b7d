#include "server/cluster/mail.h"

#include "server/cluster/crossings.h"
#include "server/cluster/notices.h"
#include "sim/base/hash.h"
#include "sim/cluster/addresses.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/world/changes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/// Of letters from one node, before the network gets a turn: a few milliseconds.
enum {
    BYTES_AT_ONCE = 128 << 10
};
/// Wall seconds before a letter is tried again that is from a later tick, or that the world cannot take yet.
static const double SOON = 0.005;
static const double LATER = 1;

static size_t event_count(const ep_context *context)
{
    size_t count;
    ep_world_peek_events(context->world, &count);
    return count;
}

static void note_arrivals(ep_context *context, size_t first_event)
{
    size_t count;
    const ep_event *events = ep_world_peek_events(context->world, &count);
    for (size_t i = first_event; i < count; i++) {
        if (events[i].kind == EP_EVENT_NODE_ENTERED) {
            context->node->arrivals++;
            ep_expect_players(context, events[i].entity);
        }
    }
}

static void put_off(ep_context *context, ep_member *sender, uint64_t seq, const ep_error *error)
{
    sender->retry_at = context->now + (error->reason == EP_TOO_SOON ? SOON : LATER);
    if (error->reason != EP_TOO_SOON) {
        if (sender->refusal.reason == EP_OK) {
            ep_log_line(context, "letter %" PRIu64 " from \"%s\" has to wait: %s", seq, sender->name, error->message);
        }
        sender->refusal = *error;
    }
}

static bool receive(ep_context *context, ep_member *sender, const char *letter)
{
    ep_node_command command = {.method = EP_NODE_RECEIVE,
                               .node = sender->name,
                               .seq = ep_ledger_count(context->world, EP_LEDGER_RECEIVED, sender->name) + 1,
                               .letter = letter};
    size_t first_event = event_count(context);
    ep_notice notice;
    ep_arena arena = {0};
    ep_error error;
    bool is_taken = ep_record_node_command(&context->saving.recorder, &command, &notice, &arena, &error);
    if (is_taken) {
        sender->refusal.reason = EP_OK;
        context->order.is_stale = true;
        note_arrivals(context, first_event);
        ep_react(context);
    } else {
        put_off(context, sender, command.seq, &error);
    }
    if (is_taken && notice.method != NULL) {
        ep_act_on_notice(context, &notice);
    }
    ep_arena_free(&arena);
    return is_taken;
}

double ep_receive_letters(ep_context *context)
{
    double due = INFINITY;
    bool has_received = false;
    for (size_t i = 0; i < context->node->members.count; i++) {
        ep_member *sender = context->node->members.items[i];
        size_t taken = 0;
        for (size_t bytes = 0; taken < sender->inbox.count && bytes < BYTES_AT_ONCE &&
                               sender->retry_at <= context->now &&
                               receive(context, sender, sender->inbox.items[taken]);) {
            bytes += strlen(sender->inbox.items[taken]);
            free(sender->inbox.items[taken++]);
        }
        EP_DROP_FIRST(&sender->inbox, taken);
        has_received |= taken > 0;
        due = sender->inbox.count > 0 ? fmin(due, fmax(sender->retry_at, context->now)) : due;
    }
    if (has_received) {
        ep_begin_crossings(context);
    }
    return due;
}

/// A node that has been drained may be switched off, so no trail must need it.
static void pass_on_addresses(ep_context *context)
{
    const char *home = ep_home_node(context->world);
    if (ep_has_register(context->world) && ep_is_other_node(context->world, home)) {
        ep_submit_node_command(context, &(ep_node_command){.method = EP_NODE_PASS_REGISTER, .node = home});
    }
    if (context->node->is_drained && ep_world_stats(context->world).entities == 0) {
        ep_submit_node_command(context, &(ep_node_command){.method = EP_NODE_PASS_ADDRESSES, .node = EP_EVERY_NODE});
        context->node->is_drained = false;
    }
}

/// It differs whenever the world or the roster may have changed. Most I/O events change neither.
static uint64_t mark_of(const ep_context *context)
{
    uint64_t mark = ep_hash_mix(context->saving.sealed_count, context->saving.recorder.open.entries.count);
    return ep_hash_mix(ep_hash_mix(mark, (uint64_t)ep_world_tick(context->world)), context->node->rosters);
}

void ep_send_emigrants(ep_context *context)
{
    ep_node *node = context->node;
    if (node->outage.reason != EP_OK || node->searched_at == mark_of(context)) {
        return;
    }
    node->searched_at = mark_of(context);
    ep_node_names destinations = {0};
    ep_list_destinations(context->world, &destinations);
    size_t first_event = event_count(context);
    EP_EACH (name, &destinations) {
        const ep_member *destination = ep_member_named(node, *name);
        if (destination->is_up) {
            ep_submit_node_command(context, &(ep_node_command){.method = EP_NODE_DEPART, .node = destination->name});
        }
    }
    if (event_count(context) > first_event) {
        node->departures += event_count(context) - first_event;
        ep_begin_crossings(context);
        ep_react(context);
    }
    pass_on_addresses(context);
    free((void *)destinations.items);
}

/// Whether any count is ahead of what is stored.
static bool read_counts(ep_context *context, ep_ledger_page page)
{
    bool has_news = false;
    for (ep_ledger_entry entry = {0}; ep_ledger_next(context->world, page, &entry);) {
        ep_member *member = ep_member_named(context->node, entry.key);
        uint64_t *count = page == EP_LEDGER_SENT ? &member->storing.sent : &member->storing.received;
        uint64_t stored = *count;
        *count = ep_ledger_count(context->world, page, entry.key);
        has_news |= *count != stored;
    }
    return has_news;
}

static void note_stored(ep_context *context)
{
    ep_node *node = context->node;
    if (node->is_storing && context->saving.stored_count >= node->awaited_commit) {
        EP_EACH (member, &node->members) {
            (*member)->stored = (*member)->storing;
        }
        node->is_storing = false;
        node->wants_exchange = true;
    }
}

void ep_store_mail(ep_context *context)
{
    ep_node *node = context->node;
    note_stored(context);
    if (node->is_storing || node->revision == ep_ledger_revision(context->world)) {
        return;
    }
    node->revision = ep_ledger_revision(context->world);
    node->is_storing = read_counts(context, EP_LEDGER_SENT);
    node->is_storing |= read_counts(context, EP_LEDGER_RECEIVED);
    if (node->is_storing) {
        // A timed command can send a letter too, and then only the time has to be stored.
        ep_promise_present(context);
        node->awaited_commit = ep_await_store(context);
        note_stored(context);
    }
}
