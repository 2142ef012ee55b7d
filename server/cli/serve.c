// epicycle serve: host a world.
#include "server/cli/host.h"
#include "server/cli/join.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/cli/update.h"
#include "server/cli/world_source.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#define DEFAULT_KEEP "20GB"

/// WORLD, or NULL.
static const char *world_name(const ep_arguments *arguments)
{
    return arguments->operands[0] != NULL ? arguments->operands[0] : ep_variable("world");
}

/// The same, but NULL if it is the save itself, which must never be opened a second time.
static const char *other_world(const ep_host *host)
{
    const char *name = world_name(host->arguments);
    return name != NULL && !ep_store_is_at(host->hosted.store, name) ? name : NULL;
}

/// Whether a save is of the demo as it was in 0.1.0, before it had a game, and WORLD names the demo.
static bool is_first_demo(const char *name, uint64_t fingerprint)
{
    static const uint64_t FIRST_DEMO = 0xd2c4c0c05aedcd65U;
    return fingerprint == FIRST_DEMO && (name == NULL || strcmp(name, "demo") == 0);
}

static bool resume(ep_host *host, const ep_world_source *source, ep_lease *lease, ep_error *error)
{
    ep_store *store = host->hosted.store;
    const char *name = other_world(host);
    uint64_t fingerprint;
    if (!ep_store_fingerprint(store, &fingerprint, error)) {
        return false;
    }
    bool is_same = name == NULL || fingerprint == source->fingerprint || is_first_demo(name, fingerprint);
    if (!is_same && (ep_given(host->arguments, "update") == NULL || source->kind != EP_SOURCE_FILE)) {
        return EP_INVALID(error, "",
                          "%s holds a different world from %s. To resume it, leave WORLD out; to apply an edited file "
                          "to it, add --update; to start afresh, give another --db",
                          host->path, name);
    }
    host->alias = "resumed";
    host->hosted.world = ep_store_resume(store, error);
    if (host->hosted.world != NULL && ep_store_backup_path(store) != NULL) {
        ep_log_info(host->hosting.log, "migrated %s to the latest format, and kept it as it was in %s", host->path,
                    ep_store_backup_path(store));
    }
    if (ep_store_warning(store) != NULL) {
        ep_log_info(host->hosting.log, "%s", ep_store_warning(store));
    }
    bool updates = source->kind == EP_SOURCE_FILE && ep_given(host->arguments, "update") != NULL;
    if (is_first_demo(name, fingerprint) && !updates) {
        ep_log_info(host->hosting.log, "%s holds the demo without its game; `serve demo --update` adds that",
                    host->path);
    }
    return host->hosted.world != NULL && ep_claim_lease(host, host->hosted.world, lease, error) &&
           (!updates || ep_update(host->hosted.world, store, &source->file, host->hosting.log, error));
}

/// A world that is refused must leave no save behind, so it is tried first if it could be.
static bool start(ep_host *host, ep_world_source *source, ep_lease *lease, ep_error *error)
{
    if (host->hosting.directory != NULL || source->kind != EP_SOURCE_FILE) {
        ep_world *trial = ep_source_load(source, NULL, NULL, error);
        bool is_accepted = trial != NULL && ep_claim_lease(host, trial, lease, error);
        ep_world_destroy(trial);
        if (!is_accepted) {
            return false;
        }
    }
    host->alias = "started";
    host->hosted.world = ep_source_load(source, host->hosted.store, NULL, error);
    return host->hosted.world != NULL;
}

static bool load(ep_host *host, ep_error *error)
{
    if (!ep_store_connect(host->hosted.store, error)) {
        return false;
    }
    const char *name = other_world(host);
    bool is_new = ep_store_is_empty(host->hosted.store);
    if (is_new && name != world_name(host->arguments)) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: there is no such save yet; leave WORLD out to start demo in it",
                       host->path);
    }
    ep_world_source source = {0};
    bool is_well = (name == NULL && !is_new) || ep_source_open(&source, name != NULL ? name : "demo", error);
    ep_lease lease = {0};
    is_well = is_well && (is_new ? start(host, &source, &lease, error) : resume(host, &source, &lease, error)) &&
              ep_join_cluster(host, &lease, error);
    ep_source_close(&source);
    return is_well;
}

static void state_retention(ep_host *host, double keep)
{
    ep_format(
        host->policy, sizeof host->policy,
        keep > 0 ? "once the save passes %s its oldest history is thinned, but never a bookmark or the present (--keep)"
                 : "%s of the history is kept (--keep)",
        ep_given_or(host->arguments, "keep", DEFAULT_KEEP));
}

static int serve(const ep_arguments *arguments)
{
    ep_error error;
    ep_host host = {.path = ep_save_path(arguments), .load = load, .finish = ep_release_lease};
    double keep;
    if (!ep_host_configure(&host, arguments, &error) || !ep_configure_cluster(&host, &error) ||
        !ep_parse_size(ep_given_or(arguments, "keep", DEFAULT_KEEP), "--keep", &keep, &error)) {
        return ep_option_error(arguments, &error);
    }
    if (ep_flag(arguments, "update") != NULL && world_name(arguments) == NULL) {
        return ep_usage_error(arguments, "--update needs a WORLD");
    }
    state_retention(&host, keep);
    // Connecting may migrate the save, so it waits until the probes answer.
    host.hosted.store = ep_store_claim(host.path, EP_STORE_WRITE, &error);
    if (host.hosted.store != NULL) {
        ep_store_keep(host.hosted.store, keep);
    }
    return ep_host_run(&host, &error);
}

static const ep_option OPTIONS[] = {
    {.name = "update", .value = NULL, .help = "Patch the save with what WORLD adds or retunes.", .is_variable = true},
    {.name = "keep",
     .value = "SIZE",
     .help = "Thin the oldest history to stay near this size. By default " DEFAULT_KEEP "; or all.",
     .is_variable = true},
    {0},
};

const ep_subcommand ep_serve_subcommand = {
    .name = "serve",
    .synopsis = "[WORLD] [--db FILE] [--listen HOST:PORT] [OPTIONS]",
    .summary = "Resumes whatever FILE holds, or else starts WORLD, or else EPICYCLE_WORLD, or else demo.\n"
               "SIGINT and SIGTERM save and stop it. SIGHUP reloads its certificate and keys.",
    .example = "sol --db sol.db --listen 0.0.0.0:7777",
    .most_operands = 1,
    .options = {ep_save_options, OPTIONS, ep_hosting_options, ep_signing_options, ep_provider_options,
                ep_cluster_options},
    .run = serve,
};
