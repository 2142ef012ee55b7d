// epicycle serve: host a world.
#include "server/cli/host.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/cli/source.h"
#include "sim/base/error.h"

/// WORLD, or NULL.
static const char *world_name(const ep_arguments *arguments)
{
    return arguments->operands[0] != NULL ? arguments->operands[0] : ep_variable("world");
}

static bool resume(ep_host *host, const ep_source *source, ep_error *error)
{
    const char *name = world_name(host->arguments);
    uint64_t fingerprint;
    if (!ep_store_fingerprint(host->hosted.store, &fingerprint, error)) {
        return false;
    }
    if (name != NULL && fingerprint != source->fingerprint) {
        return EP_INVALID(
            error, "",
            "%s holds a different world from %s. To resume it, leave WORLD out; to start afresh, give another --db",
            host->path, name);
    }
    host->verb = "resumed";
    host->hosted.world = ep_store_load(host->hosted.store, (ep_replay_options){0}, NULL, error);
    return host->hosted.world != NULL;
}

static bool load(ep_host *host, ep_error *error)
{
    const char *name = world_name(host->arguments);
    bool is_new = ep_store_is_empty(host->hosted.store);
    ep_source source = {0};
    bool is_well = (name == NULL && !is_new) || ep_source_open(&source, name != NULL ? name : "demo", error);
    if (is_well && is_new) {
        host->verb = "started";
        host->hosted.world = ep_source_load(&source, host->hosted.store, NULL, error);
    }
    is_well = is_well && (is_new ? host->hosted.world != NULL : resume(host, &source, error));
    ep_source_close(&source);
    return is_well;
}

static int serve(const ep_arguments *arguments)
{
    ep_error error;
    ep_host host = {.path = ep_save_path(arguments), .load = load};
    if (!ep_host_configure(&host, arguments, &error)) {
        return ep_option_error(arguments, &error);
    }
    host.hosted.store = ep_store_open(host.path, EP_STORE_WRITE, &error);
    return ep_host_run(&host, &error);
}

const ep_subcommand ep_serve_subcommand = {
    .name = "serve",
    .synopsis = "[WORLD] [--db FILE] [--listen HOST:PORT] [OPTIONS]",
    .summary = "Resumes whatever FILE holds, or else starts WORLD, or else EPICYCLE_WORLD, or else demo.\n"
               "SIGINT and SIGTERM save and stop it.",
    .example = "sol --db sol.db --listen 0.0.0.0:7777",
    .most_operands = 1,
    .options = {ep_save_options, ep_hosting_options, ep_signing_options},
    .run = serve,
};
