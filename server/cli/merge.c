// epicycle merge: make one save of all the nodes of a stopped cluster.
#include "sim/handoff/merge.h"
#include "server/cli/options.h"
#include "server/cli/world_source.h"
#include "server/store/store.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/cluster/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct nodes {
    EP_ARRAY(ep_world *) worlds;
    ep_commit recalled; ///< The bans of the first, which are those of all.
    uint64_t fingerprint;
} nodes;

/// It is opened as a writer would, so that one which is being served is refused.
static bool load_node(nodes *all, const char *path, ep_error *error)
{
    if (!ep_is_database(path)) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: there is no such save", path);
    }
    ep_store *store = ep_store_open(path, EP_STORE_WRITE, error);
    ep_world *world = store != NULL ? ep_store_load(store, EP_THE_END, error) : NULL;
    bool is_well =
        world != NULL && (ep_is_node(world) || EP_FAIL(error, EP_REFUSED, "", "%s is no node of a cluster", path));
    if (is_well && all->worlds.count == 0) {
        is_well =
            ep_store_recall(store, &all->recalled, error) && ep_store_fingerprint(store, &all->fingerprint, error);
    }
    EP_PUSH(&all->worlds, world);
    ep_store_close(store);
    return is_well;
}

static bool load_nodes(nodes *all, const char *list, ep_error *error)
{
    char *paths = ep_text_copy(list);
    char *rest = paths;
    bool is_well;
    do {
        is_well = load_node(all, strsep(&rest, ","), error);
    } while (is_well && rest != NULL);
    free(paths);
    return is_well;
}

static bool save_merged(const nodes *all, const char *path, ep_error *error)
{
    ep_world *world = all->worlds.items[0];
    ep_store *store = ep_store_open(path, EP_STORE_CREATE, error);
    ep_pass_events(world, NULL, NULL);
    ep_recorder recorder = ep_recorder_start(world);
    ep_commit bans = {.bans = all->recalled.bans};
    bool is_saved = store != NULL && ep_start_save(store, &recorder, all->fingerprint, &bans, error);
    ep_store_close(store);
    if (is_saved) {
        printf("%s: %zu entities of %zu nodes, at %.15g s, tick %" PRId64 ", hash %016" PRIx64 "\n", path,
               ep_world_stats(world).entities, all->worlds.count, ep_world_time(world), ep_world_tick(world),
               ep_world_hash(world));
    }
    return is_saved;
}

static int merge(const ep_arguments *arguments)
{
    nodes all = {0};
    ep_error error;
    bool is_well = load_nodes(&all, arguments->operands[0], &error) &&
                   ep_merge_nodes(all.worlds.items, all.worlds.count, &error) &&
                   save_merged(&all, arguments->operands[1], &error);
    EP_EACH (world, &all.worlds) {
        ep_world_destroy(*world);
    }
    free((void *)all.worlds.items);
    ep_commit_clear(&all.recalled);
    return is_well ? 0 : ep_report(&error);
}

const ep_subcommand ep_merge_subcommand = {
    .name = "merge",
    .synopsis = "FILE,FILE... NEW",
    .summary = "Makes one save of all the nodes of a stopped cluster, with whatever was on its way between them.",
    .example = "home.db,moon.db,mars.db world.db",
    .least_operands = 2,
    .most_operands = 2,
    .run = merge,
};
