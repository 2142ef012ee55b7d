#include "sim/handoff/node_commands.h"

#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/cluster/addresses.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/commands/appliers.h"
#include "sim/handoff/arrival.h"
#include "sim/handoff/departure.h"
#include "sim/lookup/sensors.h"
#include "sim/state/row_ids.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const ep_node_method_names[EP_NODE_METHOD_COUNT] = {
    "node.join",     "node.assign", "node.depart",         "node.receive",      "node.acknowledge",
    "node.announce", "node.refer",  "node.pass_addresses", "node.pass_register"};

#define TEXT_FIELD(key, member, most) EP_FIELD_AS(key, ep_node_command, member, "", .max = (most))

static const ep_field FIELDS[] = {
    EP_FIELD(ep_node_command, node, "", .required = true, .max = EP_MAX_NAME_BYTES),
    TEXT_FIELD("cluster", cluster, EP_MAX_NAME_BYTES),
    TEXT_FIELD("region", region, EP_FRAME_ID_SIZE - 1),
    TEXT_FIELD("account", account, EP_MAX_NAME_BYTES),
    EP_FIELD(ep_node_command, seq, ""),
    EP_FIELD(ep_node_command, block, ""),
    EP_FIELD(ep_node_command, is_founder, ""),
    TEXT_FIELD("notice", notice.method, EP_MAX_NAME_BYTES),
    EP_FIELD_AS("params", ep_node_command, notice.params, "", .is_multiline = true, .max = EP_MAX_LETTER_BYTES),
    TEXT_FIELD("letter", letter, EP_MAX_LETTER_BYTES),
};
const ep_schema ep_node_command_schema = EP_SCHEMA(ep_node_command, FIELDS);

static bool require(const void *member, const char *key, ep_error *error)
{
    return member != NULL || EP_INVALID(error, key, "it is missing");
}

static void drop_founders_share(ep_world *world)
{
    ep_entities all = {0};
    EP_EACH (entry, &world->state.entities.entries) {
        if (entry->entity != NULL) {
            ep_leave_to_home(world, entry->entity);
            EP_PUSH(&all, entry->entity);
        }
    }
    ep_take_away(&world->state, &all);
    free(all.items);
    while (ep_first_timer(&world->records) != NULL) {
        ep_remove_game_record(&world->records, NULL, ep_first_timer(&world->records));
    }
}

static bool join(ep_world *world, const ep_node_command *command, ep_error *error)
{
    if (command->block <= world->state.entities_made / EP_ID_BLOCK ||
        command->block >= EP_LAST_ENTITY_ROW / EP_ID_BLOCK) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "block", "this world cannot use the block of ids %" PRIu64,
                       command->block);
    }
    ep_ledger_set(world, EP_LEDGER_SELF, "node", command->node);
    ep_ledger_set(world, EP_LEDGER_SELF, "cluster", command->cluster);
    world->state.entities_made = command->block * EP_ID_BLOCK;
    if (command->is_founder) {
        ep_hold_register(world);
    } else {
        drop_founders_share(world);
    }
    return true;
}

static void announce(ep_world *world, const ep_node_command *command)
{
    ep_bytes letter = ep_begin_letter(EP_LETTER_NOTICE);
    ep_put_text(&letter, ep_node_name(world));
    ep_put_varint(&letter, ep_ledger_count(world, EP_LEDGER_SENT, command->node) + 1);
    ep_put_text(&letter, command->notice.method);
    ep_put_text(&letter, command->notice.params);
    ep_post_letter(world, command->node, &letter);
}

static const char *read_text(ep_reader *in, ep_arena *arena)
{
    char *text = ep_get_text(in);
    const char *kept = ep_arena_text(arena, text);
    free(text);
    return kept;
}

/// A node has acted on its own notices before it reads them in the log. It acts on them again only if another has come
/// first in the log, so that every node ends as the log's order has it.
static bool read_notice(ep_world *world, ep_reader in, ep_notice *due, ep_arena *arena)
{
    const char *origin = read_text(&in, arena);
    uint64_t seq = ep_get_varint(&in);
    ep_notice notice;
    notice.method = read_text(&in, arena);
    notice.params = read_text(&in, arena);
    if (!ep_reader_finished(&in) || origin == NULL || notice.method == NULL || notice.params == NULL) {
        return false;
    }
    if (ep_is_other_node(world, origin) || seq <= ep_ledger_count(world, EP_LEDGER_SELF, "redo")) {
        ep_ledger_set_count(world, EP_LEDGER_SELF, "redo", ep_ledger_count(world, EP_LEDGER_SENT, EP_EVERY_NODE));
        *due = notice;
    }
    return true;
}

static bool read_event(ep_world *world, ep_reader in, ep_arena *arena)
{
    const char *name = read_text(&in, arena);
    const char *data = read_text(&in, arena);
    const char *to = read_text(&in, arena);
    if (!ep_reader_finished(&in) || name == NULL) {
        return false;
    }
    ep_event *event = ep_raise(&world->state, EP_EVENT_CUSTOM, NULL, ep_now(&world->state));
    event->name = ep_event_text(&world->state, name);
    event->data = ep_event_text(&world->state, data);
    event->to = ep_event_text(&world->state, to);
    return true;
}

/// `heir` is NULL unless they come with the register.
static bool read_addresses(ep_world *world, ep_reader in, const char *heir)
{
    if (!ep_are_addresses(in)) {
        return false;
    }
    ep_take_addresses(world, in);
    if (heir != NULL && !ep_is_other_node(world, heir)) {
        ep_hold_register(world);
    }
    return true;
}

static bool read_letter(ep_world *world, const char *node, ep_reader in, ep_notice *due, ep_arena *arena,
                        ep_error *error)
{
    bool is_sound = false;
    switch (in.left > 0 ? ep_get_varint(&in) : EP_LETTER_KIND_COUNT) {
    case EP_LETTER_ENTITIES:
        return ep_admit_entities(world, node, in, error);
    case EP_LETTER_ADDRESSES:
        is_sound = read_addresses(world, in, NULL);
        break;
    case EP_LETTER_REGISTER: {
        const char *heir = read_text(&in, arena);
        is_sound = read_addresses(world, in, heir);
        break;
    }
    case EP_LETTER_EVENT:
        is_sound = read_event(world, in, arena);
        break;
    case EP_LETTER_NOTICE:
        is_sound = read_notice(world, in, due, arena);
        break;
    default:
        break;
    }
    return is_sound || EP_INVALID(error, "letter", "it is damaged");
}

static bool receive(ep_world *world, const ep_node_command *command, ep_notice *due, ep_arena *arena, ep_error *error)
{
    uint64_t next = ep_ledger_count(world, EP_LEDGER_RECEIVED, command->node) + 1;
    if (command->seq != next) {
        return EP_FAIL(error, EP_WRONG_STATE, "seq", "the next letter from \"%s\" is %" PRIu64 ", not %" PRIu64,
                       command->node, next, command->seq);
    }
    ep_bytes letter = {0};
    bool is_taken =
        (ep_open_letter(command->letter, &letter) || EP_INVALID(error, "letter", "it is damaged")) &&
        read_letter(world, command->node, (ep_reader){.next = letter.items, .left = letter.count}, due, arena, error);
    free(letter.items);
    if (is_taken) {
        ep_ledger_set_count(world, EP_LEDGER_RECEIVED, command->node, next);
    }
    return is_taken;
}

static bool acknowledge(ep_world *world, const ep_node_command *command, ep_error *error)
{
    if (command->seq > ep_ledger_count(world, EP_LEDGER_SENT, command->node)) {
        return EP_FAIL(error, EP_WRONG_STATE, "seq", "no letter %" PRIu64 " was sent to \"%s\"", command->seq,
                       command->node);
    }
    ep_clear_outbox(world, command->node, command->seq);
    return true;
}

static void send_addresses(ep_world *world, const char *node, const char *referred)
{
    ep_bytes letter = ep_begin_letter(EP_LETTER_ADDRESSES);
    if (referred != NULL) {
        ep_forward(world, ep_account_addressee(referred).text, NULL, node, &letter);
    } else {
        ep_write_addresses(world, &letter);
    }
    ep_post_letter(world, node, &letter);
}

static bool carry_out(ep_world *world, const ep_node_command *command, ep_notice *due, ep_arena *arena, ep_error *error)
{
    switch (command->method) {
    case EP_NODE_JOIN:
        return require(command->cluster, "cluster", error) && join(world, command, error);
    case EP_NODE_ASSIGN:
        if (command->region != NULL) {
            ep_ledger_set(world, EP_LEDGER_REGIONS, command->region, command->node);
        }
        return require(command->region, "region", error);
    case EP_NODE_DEPART:
        ep_send_entities(world, command->node);
        return true;
    case EP_NODE_RECEIVE:
        return require(command->letter, "letter", error) && receive(world, command, due, arena, error);
    case EP_NODE_ACKNOWLEDGE:
        return acknowledge(world, command, error);
    case EP_NODE_PASS_REGISTER:
        ep_pass_register(world, command->node);
        return true;
    case EP_NODE_ANNOUNCE:
        announce(world, command);
        return true;
    default:
        send_addresses(world, command->node, command->method == EP_NODE_REFER ? command->account : NULL);
        return true;
    }
}

bool ep_world_apply_node_command(ep_world *world, const ep_node_command *command, ep_notice *due, ep_arena *arena,
                                 ep_error *error)
{
    assert(world->state.undo_log == NULL && command->method < EP_NODE_METHOD_COUNT);
    *due = (ep_notice){0};
    if (ep_is_node(world) == (command->method == EP_NODE_JOIN)) {
        return EP_FAIL(error, EP_WRONG_STATE, "", "this world is %s node of a cluster",
                       ep_is_node(world) ? "already a" : "no");
    }
    ep_enter(world);
    bool is_applied =
        ep_schema_check(&ep_node_command_schema, command, error) && carry_out(world, command, due, arena, error);
    ep_sensors_forget(world->sensors);
    return is_applied;
}
