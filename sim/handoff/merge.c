#include "sim/handoff/merge.h"

#include "sim/base/error.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/handoff/arrival.h"
#include "sim/handoff/node_commands.h"

#include <string.h>

typedef struct cluster {
    ep_world *const *worlds;
    size_t count;
} cluster;

static ep_world *node_named(cluster all, const char *name)
{
    for (size_t i = 0; i < all.count; i++) {
        if (strcmp(ep_node_name(all.worlds[i]), name) == 0) {
            return all.worlds[i];
        }
    }
    return NULL;
}

static bool check_given(cluster all, const char *name, ep_error *error)
{
    return node_named(all, name) != NULL ||
           EP_FAIL(error, EP_WRONG_STATE, "", "the save of node \"%s\" is missing", name);
}

static bool check_member(cluster all, const ep_world *world, ep_error *error)
{
    const char *name = ep_node_name(world);
    if (node_named(all, name) != world) {
        return EP_FAIL(error, EP_WRONG_STATE, "", "two of the saves are of node \"%s\"", name);
    }
    if (strcmp(ep_ledger_get(world, EP_LEDGER_SELF, "cluster"),
               ep_ledger_get(all.worlds[0], EP_LEDGER_SELF, "cluster")) != 0) {
        return EP_FAIL(error, EP_WRONG_STATE, "", "node \"%s\" is of another cluster", name);
    }
    if (ep_ledger_count(world, EP_LEDGER_RECEIVED, EP_EVERY_NODE) !=
        ep_ledger_count(all.worlds[0], EP_LEDGER_RECEIVED, EP_EVERY_NODE)) {
        return EP_FAIL(error, EP_WRONG_STATE, "",
                       "nodes \"%s\" and \"%s\" have not had the same patches and bans; run them together first", name,
                       ep_node_name(all.worlds[0]));
    }
    for (ep_ledger_entry region = {0}; ep_ledger_next(world, EP_LEDGER_REGIONS, &region);) {
        if (!check_given(all, region.value, error)) {
            return false;
        }
    }
    return true;
}

/// One save has had letters that the other has not sent, or has yet to have letters that the other has let go of.
static bool check_in_step(const ep_world *source, const ep_world *destination, ep_error *error)
{
    uint64_t received = ep_ledger_count(destination, EP_LEDGER_RECEIVED, ep_node_name(source));
    bool is_source_old = received > ep_ledger_count(source, EP_LEDGER_SENT, ep_node_name(destination));
    return (!is_source_old && received >= ep_last_acknowledged(source, ep_node_name(destination))) ||
           EP_FAIL(error, EP_WRONG_STATE, "", "the save of node \"%s\" is older than that of \"%s\"",
                   ep_node_name(is_source_old ? source : destination),
                   ep_node_name(is_source_old ? destination : source));
}

static bool deliver(const ep_world *source, ep_world *destination, ep_error *error)
{
    ep_node_command command = {.method = EP_NODE_RECEIVE, .node = ep_node_name(source)};
    ep_arena arena = {0};
    bool is_well = check_in_step(source, destination, error);
    for (command.seq = ep_ledger_count(destination, EP_LEDGER_RECEIVED, command.node) + 1; is_well; command.seq++) {
        command.letter = ep_letter_in_outbox(source, ep_node_name(destination), command.seq);
        if (command.letter == NULL) {
            break;
        }
        is_well = ep_world_apply_node_command(destination, &command, &(ep_notice){0}, &arena, error);
    }
    ep_arena_free(&arena);
    return is_well;
}

/// A node that was drained need not be given, unless a letter still waits for it.
static bool deliver_all(cluster all, const ep_world *source, ep_error *error)
{
    for (ep_ledger_entry peer = {0}; ep_ledger_next(source, EP_LEDGER_SENT, &peer);) {
        if (ep_last_acknowledged(source, peer.key) == ep_ledger_count(source, EP_LEDGER_SENT, peer.key)) {
            continue;
        }
        if (strcmp(peer.key, EP_EVERY_NODE) == 0) {
            return EP_FAIL(error, EP_WRONG_STATE, "", "node \"%s\" has a patch or a ban to send; run the cluster first",
                           ep_node_name(source));
        }
        if (!check_given(all, peer.key, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.worlds[i] != source && !deliver(source, all.worlds[i], error)) {
            return false;
        }
    }
    return true;
}

static void copy_records(ep_world *world, const ep_world *source, ep_game_record_kind kind)
{
    const ep_sorted_set *index = &source->records.by_name[kind];
    for (const ep_game_record *record = ep_next_game_record(index, NULL, NULL); record != NULL;
         record = ep_next_game_record(index, NULL, record->name)) {
        if (ep_find_game_record(&world->records, kind, record->name) == NULL) {
            ep_put_game_record(&world->records, NULL, record);
        }
    }
}

static bool gather(cluster all, ep_error *error)
{
    ep_world *world = all.worlds[0];
    for (size_t i = 1; i < all.count; i++) {
        ep_world *source = all.worlds[i];
        if (world->state.entities.living + source->state.entities.living > EP_MAX_ENTITIES) {
            return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world holds at most %d entities", EP_MAX_ENTITIES);
        }
        if (!ep_copy_entities(world, source, NULL, error)) {
            return false;
        }
        copy_records(world, source, EP_DATA_RECORD);
        copy_records(world, source, EP_TIMER_RECORD);
    }
    // Above every id that is in use, even one that a node made which has since been drained.
    for (size_t i = 0; i < all.count; i++) {
        const ep_state *state = &all.worlds[i]->state;
        size_t entries = state->entities.entries.count;
        ep_id highest = entries > 0 ? state->entities.entries.items[entries - 1].id : 0;
        ep_id made = highest > state->entities_made ? highest : state->entities_made;
        world->state.entities_made = made > world->state.entities_made ? made : world->state.entities_made;
    }
    ep_ledger_clear(world);
    return true;
}

bool ep_merge_nodes(ep_world *const *worlds, size_t count, ep_error *error)
{
    cluster all = {.worlds = worlds, .count = count};
    int64_t tick = 0;
    for (size_t i = 0; i < count; i++) {
        assert(ep_is_node(worlds[i]));
        tick = worlds[i]->state.tick > tick ? worlds[i]->state.tick : tick;
    }
    bool is_well = true;
    for (size_t i = 0; is_well && i < count; i++) {
        is_well = check_member(all, worlds[i], error);
    }
    for (size_t i = 0; is_well && i < count; i++) {
        ep_world_advance(worlds[i], tick, SIZE_MAX);
    }
    for (size_t i = 0; is_well && i < count; i++) {
        is_well = deliver_all(all, worlds[i], error);
    }
    return is_well && gather(all, error);
}
