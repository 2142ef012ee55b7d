#include "server/cli/join.h"

#include "proto/json/value.h"
#include "proto/json/world_file.h"
#include "server/io/directory.h"
#include "server/session/membership.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/cluster/regions.h"
#include "sim/state/row_ids.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const ep_option ep_cluster_options[] = {
    {.name = "cluster",
     .value = "POSTGRES_URL",
     .help = "Be one node of the cluster whose directory is in this database.",
     .is_variable = true},
    {.name = "node", .value = "NAME", .help = "Which one.", .is_variable = true},
    {.name = "regions",
     .value = "LIST",
     .help = "The stars and bodies that it hosts when it first joins, between commas. By default, all the rest.",
     .is_variable = true},
    {.name = "advertise",
     .value = "HOST:PORT",
     .help = "Where other nodes send its players. By default, where it listens.",
     .is_variable = true},
    {0},
};

static bool check_advertised(const ep_arguments *arguments, ep_error *error)
{
    const char *given = ep_given(arguments, "advertise");
    ep_endpoint endpoint;
    if (given != NULL) {
        return (ep_parse_endpoint(given, &endpoint, error) || EP_WITHIN(error, "--advertise")) &&
               (strchr(given, ' ') == NULL || EP_INVALID(error, "--advertise", "it must be HOST:PORT"));
    }
    ep_parse_endpoint(ep_given_or(arguments, "listen", EP_DEFAULT_ADDRESS), &endpoint, error);
    return (strcmp(endpoint.host, "0.0.0.0") != 0 && strcmp(endpoint.host, "::") != 0) ||
           EP_INVALID(error, "--advertise", "a node that listens on every address needs it");
}

bool ep_configure_cluster(ep_host *host, ep_error *error)
{
    const ep_arguments *arguments = host->arguments;
    host->hosting.directory = ep_given(arguments, "cluster");
    if (host->hosting.directory == NULL) {
        for (const ep_option *option = ep_cluster_options; option->name != NULL; option++) {
            if (ep_flag(arguments, option->name) != NULL) {
                return EP_INVALID(error, "--cluster", "--%s needs it", option->name);
            }
        }
        return true;
    }
    if (ep_given(arguments, "node") == NULL) {
        return EP_INVALID(error, "--node", "--cluster needs it");
    }
    if (ep_given(arguments, "update") != NULL) {
        return EP_INVALID(error, "--update", "it would patch one node alone; send the patches to the running cluster");
    }
    return ep_check_directory_url(host->hosting.directory, error) &&
           ep_check_node_name(ep_given(arguments, "node"), "--node", error) && check_advertised(arguments, error);
}

static bool add_regions(ep_world *world, const char *list, cJSON *regions, ep_error *error)
{
    while (*list != '\0') {
        char name[2 * EP_MAX_NAME_BYTES];
        char id[EP_FRAME_ID_SIZE];
        size_t length = strcspn(list, ",");
        ep_format(name, sizeof name, "%.*s", (int)length, list);
        if (!ep_find_region(world, name, "--regions", id, error)) {
            return false;
        }
        if (strcmp(id, EP_HOME_REGION) == 0) {
            return EP_INVALID(error, "--regions", "leave it out for the node that hosts all the rest");
        }
        cJSON *region = cJSON_CreateObject();
        ep_json_set_text(region, "id", id);
        ep_json_set_text(region, "name", name);
        cJSON_AddItemToArray(regions, region);
        list += length + (list[length] == ',');
    }
    return true;
}

static void add_counts(const ep_world *world, ep_ledger_page page, cJSON *counts)
{
    for (ep_ledger_entry peer = {0}; ep_ledger_next(world, page, &peer);) {
        if (page == EP_LEDGER_SENT || ep_ledger_get(world, EP_LEDGER_SENT, peer.key) == NULL) {
            cJSON *record = cJSON_CreateObject();
            ep_json_set_text(record, "node", peer.key);
            ep_json_set_number(record, "sent", (double)ep_ledger_count(world, EP_LEDGER_SENT, peer.key));
            ep_json_set_number(record, "received", (double)ep_ledger_count(world, EP_LEDGER_RECEIVED, peer.key));
            cJSON_AddItemToArray(counts, record);
        }
    }
}

/// This process has the lock on its save, so whichever had the lease with the same file is dead, and need not be waited
/// for.
static ep_printable holder_of(const char *path)
{
    char machine[128] = "";
    struct stat status = {0};
    (void)gethostname(machine, sizeof machine - 1);
    (void)stat(path, &status);
    return ep_printable_of("%s %ju %ju", machine, (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

/// The state is part of it, since each node starts with its own copy of the world's data.
static ep_printable identity_of(ep_world *world)
{
    char *definition = ep_write_definition(ep_world_definition(world));
    ep_printable identity = ep_printable_of("%016" PRIx64, ep_hash_mix(ep_hash_text(definition), ep_world_hash(world)));
    free(definition);
    return identity;
}

static cJSON *claim_for(const ep_host *host, ep_world *world)
{
    cJSON *claim = cJSON_CreateObject();
    ep_json_set_text(claim, "node", ep_given(host->arguments, "node"));
    ep_json_set_text(claim, "server", ep_given_or(host->arguments, "advertise", host->hosting.ports.address));
    ep_json_set_text(claim, "holder", holder_of(host->path).text);
    ep_json_set_text(claim, "cluster", ep_ledger_get(world, EP_LEDGER_SELF, "cluster"));
    ep_json_set_text(claim, "world", identity_of(world).text);
    ep_json_set_text(claim, "versions",
                     ep_printable_of("rules %d, generator %d and directory %d", EP_RULES_VERSION,
                                     ep_world_definition(world)->generator, EP_DIRECTORY_VERSION)
                         .text);
    ep_json_set_number(claim, "tick_hz", ep_world_tick_hz(world));
    ep_json_set_number(claim, "tick", (double)ep_world_tick(world));
    ep_json_set_number(claim, "rate", host->hosted.settings.warp);
    ep_id block = world->state.entities_made / EP_ID_BLOCK;
    ep_json_set_number(claim, "block", (double)block);
    cJSON *counts = ep_json_set(claim, "counts", cJSON_CreateArray());
    add_counts(world, EP_LEDGER_SENT, counts);
    add_counts(world, EP_LEDGER_RECEIVED, counts);
    return claim;
}

static bool check_world(const ep_host *host, const ep_world *world, ep_error *error)
{
    if (host->hosting.directory == NULL) {
        return !ep_is_node(world) || EP_FAIL(error, EP_REFUSED, "",
                                             "%s is node \"%s\" of a cluster. Serve it with --cluster, or make one "
                                             "world of all with `epicycle merge`",
                                             host->path, ep_node_name(world));
    }
    if (ep_is_node(world) && ep_is_other_node(world, ep_given(host->arguments, "node"))) {
        return EP_FAIL(error, EP_REFUSED, "", "%s is the save of node \"%s\"", host->path, ep_node_name(world));
    }
    if (ep_world_definition(world)->players.choose_warp) {
        ep_log_info(host->hosting.log,
                    "players.choose_warp has no effect in a cluster, where only an admin sets the warp");
    }
    return true;
}

bool ep_claim_lease(ep_host *host, ep_world *world, ep_lease *lease, ep_error *error)
{
    if (!check_world(host, world, error)) {
        return false;
    }
    if (host->hosting.directory == NULL) {
        return true;
    }
    cJSON *claim = claim_for(host, world);
    if (!add_regions(world, ep_given_or(host->arguments, "regions", ""),
                     ep_json_set(claim, "regions", cJSON_CreateArray()), error)) {
        cJSON_Delete(claim);
        return false;
    }
    cJSON *granted = ep_directory_call(host->hosting.directory, "claim", claim, error);
    if (granted == NULL) {
        return false;
    }
    ep_format(lease->cluster, sizeof lease->cluster, "%s", ep_json_get_text(granted, "cluster"));
    lease->block = (ep_id)ep_json_get_number(granted, "block");
    lease->is_founder = cJSON_IsTrue(ep_json_get(granted, "is_founder"));
    host->hosted.settings.epoch = (int64_t)ep_json_get_number(granted, "epoch");
    host->hosted.settings.warp = ep_json_get_number(granted, "rate");
    cJSON_Delete(granted);
    return true;
}

bool ep_join_cluster(ep_host *host, const ep_lease *lease, ep_error *error)
{
    if (host->hosting.directory == NULL || ep_is_node(host->hosted.world)) {
        return true;
    }
    ep_recorder recorder = ep_recorder_start(host->hosted.world);
    ep_node_command join = {.method = EP_NODE_JOIN,
                            .node = ep_given(host->arguments, "node"),
                            .cluster = lease->cluster,
                            .block = lease->block,
                            .is_founder = lease->is_founder};
    bool is_well = ep_record_node_command(&recorder, &join, &(ep_notice){0}, NULL, error);
    ep_commit commit = ep_recorder_seal(&recorder, true);
    is_well = is_well && ep_store_write(host->hosted.store, &commit, error);
    ep_commit_clear(&commit);
    return is_well;
}

void ep_release_lease(const ep_host *host)
{
    if (host->hosted.settings.epoch == 0 || host->hosted.world == NULL) {
        return;
    }
    cJSON *request = cJSON_CreateObject();
    ep_json_set_text(request, "node", ep_given(host->arguments, "node"));
    ep_json_set_number(request, "epoch", (double)host->hosted.settings.epoch);
    ep_json_set_number(request, "tick", (double)ep_world_tick(host->hosted.world));
    cJSON_Delete(ep_directory_call(host->hosting.directory, "release", request, &(ep_error){0}));
}
