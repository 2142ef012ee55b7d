// epicycle serve: host a world.
#include "server/cli/options.h"
#include "server/cli/secret.h"
#include "server/cli/source.h"
#include "server/io/server.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdio.h>

enum {
    DB,
    LISTEN,
    WARP,
    AUDIENCE,
    UDP_PORT
};

typedef struct host {
    const char *program;
    const char *name; ///< WORLD, or NULL.
    const char *path;
    ep_ports ports;
    ep_source source;
    ep_store *store;
    ep_world *world;
    bool is_resumed;
    char *secret;
    ep_batch recalled;
} host;

static bool resume(host *server, ep_error *error)
{
    uint64_t fingerprint;
    if (!ep_store_fingerprint(server->store, &fingerprint, error)) {
        return false;
    }
    if (server->name != NULL && fingerprint != server->source.fingerprint) {
        return EP_INVALID(error, "",
                          "%s holds a different world from %s. To resume it, leave WORLD out; to start afresh, give "
                          "another --db",
                          server->path, server->name);
    }
    server->world = ep_store_load(server->store, (ep_replay_options){0}, NULL, error);
    return server->world != NULL;
}

static bool load_world(host *server, ep_error *error)
{
    server->is_resumed = !ep_store_is_empty(server->store);
    if (server->is_resumed) {
        return resume(server, error);
    }
    if (server->name == NULL && !ep_source_open(&server->source, "demo", error)) {
        return false;
    }
    server->world = ep_source_load(&server->source, server->store, NULL, error);
    return server->world != NULL;
}

/// The steps that leave nothing behind come first, so that a refusal changes nothing.
static bool prepare(host *server, const ep_endpoint *endpoint, ep_error *error)
{
    if (!ep_check_secret_variable(error) ||
        (server->name != NULL && !ep_source_open(&server->source, server->name, error))) {
        return false;
    }
    server->store = ep_store_open(server->path, EP_STORE_WRITE, error);
    if (server->store == NULL || !ep_ports_bind(endpoint, &server->ports, error) || !load_world(server, error) ||
        !ep_store_recall(server->store, &server->recalled, error)) {
        return false;
    }
    server->secret = ep_secret_for(server->path, true, error);
    return server->secret != NULL;
}

static void announce(void *context)
{
    const host *server = context;
    const char *address = server->ports.address;
    (void)fprintf(stderr, "epicycle: %s %s at %.15g s, listening on %s\n", server->is_resumed ? "resumed" : "started",
                  server->path, ep_world_time(server->world), address);
    printf("Serving on %s, by TCP and UDP, and at ws://%s/ws\n"
           "  Ask it something:  %s ctl entity.list --server %s --db %s\n"
           "  Make a token:      %s token --role player --account pilot-1 --db %s\n"
           "  Save and stop:     Ctrl-C\n",
           address, address, server->program, address, server->path, server->program, server->path);
    (void)fflush(stdout);
}

static bool host_world(host *server, const ep_endpoint *endpoint, ep_core_settings settings, ep_error *error)
{
    bool is_ready = prepare(server, endpoint, error);
    ep_source_close(&server->source);
    if (!is_ready) {
        ep_ports_close(&server->ports);
        return false;
    }
    ep_allow_connections();
    settings.signer.secret = server->secret;
    settings.recalled = &server->recalled;
    settings.udp_port = settings.udp_port != 0 ? settings.udp_port : server->ports.number;
    return ep_serve(server->world, server->store, server->ports, &settings, announce, server, error);
}

static int serve(const ep_arguments *arguments)
{
    ep_error error;
    ep_endpoint endpoint;
    char *rest;
    ep_core_settings settings = {.signer.audience = ep_audience(arguments->options[AUDIENCE])};
    settings.warp = strtod(ep_option_or(arguments, WARP, "1"), &rest);
    if (*rest != '\0' || !(settings.warp >= 0 && settings.warp <= EP_MAX_WARP)) {
        return ep_usage_error(arguments, "--warp must be a number from 0 to %.0e", EP_MAX_WARP);
    }
    uint64_t port = 0;
    if (arguments->options[UDP_PORT] != NULL &&
        !(ep_parse_id(arguments->options[UDP_PORT], &port) && port <= UINT16_MAX)) {
        return ep_usage_error(arguments, "--advertise-port must be a number from 1 to 65535");
    }
    settings.udp_port = (uint16_t)port;
    if (!ep_parse_endpoint(ep_option_or(arguments, LISTEN, EP_DEFAULT_ADDRESS), &endpoint, &error)) {
        return ep_usage_error(arguments, "--listen: %s", error.message);
    }
    host server = {arguments->program, arguments->operands[0], ep_option_or(arguments, DB, EP_DEFAULT_SAVE), {-1, -1}};
    bool is_well = host_world(&server, &endpoint, settings, &error);
    ep_store_close(server.store);
    if (is_well) {
        (void)fprintf(stderr, "epicycle: saved %s at %.15g s\n", server.path, ep_world_time(server.world));
    }
    ep_world_destroy(server.world);
    ep_batch_clear(&server.recalled);
    free(server.secret);
    return is_well ? 0 : ep_report(&error);
}

const ep_subcommand ep_serve_subcommand = {
    .name = "serve",
    .synopsis = "[WORLD] [--db FILE] [--listen HOST:PORT] [OPTIONS]",
    .summary = "Resumes whatever FILE holds, or else starts WORLD, or else demo. SIGINT and SIGTERM save and stop it.",
    .example = "sol --db sol.db --listen 0.0.0.0:7777",
    .most_operands = 1,
    .options =
        {
            [DB] = {"db", "FILE", "The save. By default, " EP_DEFAULT_SAVE "."},
            [LISTEN] = {"listen", "HOST:PORT", "For TCP and UDP. By default, " EP_DEFAULT_ADDRESS ". Port 0 is any."},
            [WARP] = {"warp", "RATE", "The clock's rate at the start. By default 1, and 0 is paused."},
            [AUDIENCE] = {"audience", "TEXT", "Accept only tokens with this aud. Also EPICYCLE_AUDIENCE."},
            [UDP_PORT] = {"advertise-port", "PORT", "The UDP port that clients are told, if it is mapped to another."},
        },
    .run = serve,
};
