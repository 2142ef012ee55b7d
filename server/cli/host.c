#include "server/cli/host.h"

#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/io/assets.h"
#include "server/io/workers.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const ep_option ep_hosting_options[] = {
    {.name = "listen",
     .value = "HOST:PORT",
     .help = "For TCP and UDP. By default, " EP_DEFAULT_ADDRESS ". Port 0 is any.",
     .is_variable = true},
    {.name = "advertise-port",
     .value = "PORT",
     .help = "The UDP port that clients are told, if it is mapped to another.",
     .is_variable = true},
    {.name = "tls-certificate",
     .value = "FILE",
     .help = "Require TLS on the stream, with this PEM chain.",
     .is_variable = true},
    {.name = "tls-key", .value = "FILE", .help = "Its private key.", .is_variable = true},
    {.name = "origins",
     .value = "LIST",
     .help = "Other sites whose pages may connect, between commas, or *.",
     .is_variable = true},
    {.name = "assets",
     .value = "FOLDER",
     .help = "Serve its models, textures and sounds to anyone, under /assets/.",
     .is_variable = true},
    {.name = "trusted-proxies",
     .value = "LIST",
     .help = "Addresses or networks whose X-Forwarded-For is believed, between commas.",
     .is_variable = true},
    {.name = "backlog",
     .value = "SIZE",
     .help = "The most memory that may wait for all clients together. By default, 256MiB.",
     .is_variable = true},
    {.name = "threads",
     .value = "N",
     .help = "The world's thread and its workers. By default, the cores that the process may use.",
     .is_variable = true},
    {.name = "metrics-token-file",
     .value = "FILE",
     .help = "A bearer token for /metrics. By default, EPICYCLE_METRICS_TOKEN.",
     .is_variable = true},
    {.name = "log-format", .value = "FORMAT", .help = "text, the default, or json.", .is_variable = true},
    {.name = "warp",
     .value = "RATE",
     .help = "The clock's rate at the start. By default 1, and 0 is paused.",
     .is_variable = true},
    {.name = "drain",
     .value = "DURATION",
     .help = "How long a stop waits for the players to leave. By default, 0.",
     .is_variable = true},
    {.name = "idle",
     .value = "DURATION",
     .help = "Stop after this long without a player. By default, never.",
     .is_variable = true},
    {0},
};

static bool read_port(const char *text, const char *name, uint16_t *port, ep_error *error)
{
    uint64_t number = 0;
    bool is_sound = text == NULL || (ep_parse_id(text, &number) && number <= UINT16_MAX);
    *port = (uint16_t)number;
    return is_sound || EP_INVALID(error, name, "it must be a number from 1 to 65535");
}

static bool read_endpoint(const ep_arguments *arguments, ep_endpoint *endpoint, ep_error *error)
{
    return ep_parse_endpoint(ep_given_or(arguments, "listen", EP_DEFAULT_ADDRESS), endpoint, error) ||
           EP_WITHIN(error, "--listen");
}

static bool read_backlog(const ep_arguments *arguments, size_t *most, ep_error *error)
{
    // One answer can be half of this.
    static const double LEAST = 2.0 * EP_MAX_BACKLOG_BYTES;
    const char *text = ep_given(arguments, "backlog");
    double bytes = EP_DEFAULT_TOTAL_BACKLOG_BYTES;
    if (text != NULL && !ep_parse_size(text, "--backlog", &bytes, error)) {
        return false;
    }
    *most = bytes > 0 && bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
    return (double)*most >= LEAST || EP_INVALID(error, "--backlog", "it must be at least %.0fMiB", LEAST / (1 << 20));
}

static bool read_threads(const ep_arguments *arguments, size_t *threads, ep_error *error)
{
    const char *text = ep_given(arguments, "threads");
    uint64_t count = ep_usable_cores() < EP_MAX_THREADS ? ep_usable_cores() : EP_MAX_THREADS;
    bool is_sound = text == NULL || (ep_parse_id(text, &count) && count <= EP_MAX_THREADS);
    *threads = count;
    return is_sound || EP_INVALID(error, "--threads", "it must be a number from 1 to %d", EP_MAX_THREADS);
}

bool ep_host_configure(ep_host *host, const ep_arguments *arguments, ep_error *error)
{
    const char *format = ep_given_or(arguments, "log-format", "text");
    ep_core_settings *settings = &host->hosted.settings;
    ep_hosting *hosting = &host->hosting;
    host->arguments = arguments;
    settings->warp = 1;
    settings->signer = &host->signer;
    *hosting = (ep_hosting){
        .ports = {.listener = -1, .datagrams = -1},
        .log = {.is_json = strcmp(format, "json") == 0},
        .certificate = ep_given(arguments, "tls-certificate"),
        .key = ep_given(arguments, "tls-key"),
        .origins = ep_given(arguments, "origins"),
        .assets = ep_given(arguments, "assets"),
        .jwks = ep_given(arguments, "jwks"),
    };
    if (!hosting->log.is_json && strcmp(format, "text") != 0) {
        return EP_INVALID(error, "--log-format", "it must be text or json");
    }
    if ((hosting->certificate == NULL) != (hosting->key == NULL)) {
        return EP_INVALID(error, "--tls-certificate", "it and --tls-key go together");
    }
    if (hosting->assets != NULL && !ep_check_asset_folder(hosting->assets, error)) {
        return EP_WITHIN(error, "--assets");
    }
    return read_endpoint(arguments, &(ep_endpoint){0}, error) &&
           ep_configure_provider(arguments, &host->signer.provider, error) &&
           (ep_parse_proxies(ep_given(arguments, "trusted-proxies"), &hosting->proxies, error) ||
            EP_WITHIN(error, "--trusted-proxies")) &&
           read_backlog(arguments, &settings->most_backlog, error) &&
           read_threads(arguments, &hosting->threads, error) &&
           read_port(ep_given(arguments, "advertise-port"), "--advertise-port", &settings->udp_port, error) &&
           read_port(getenv("AGONES_SDK_HTTP_PORT"), "AGONES_SDK_HTTP_PORT", &hosting->agones_port, error) &&
           ep_number_option(arguments, "warp", EP_MAX_WARP, &settings->warp, error) &&
           ep_duration_option(arguments, "drain", &settings->drain, error) &&
           ep_duration_option(arguments, "idle", &hosting->idle, error);
}

/// Reads the secret, which it may have to make, and takes it in place of the one before.
static bool load_secret(ep_host *host, bool may_create, ep_error *error)
{
    ep_signer fresh;
    bool is_read = ep_signer_for(host->arguments, host->path, may_create, &fresh, error);
    free((char *)(is_read ? host->signer.secret : fresh.secret));
    if (is_read) {
        host->signer.secret = fresh.secret;
        host->signer.audience = fresh.audience;
    }
    return is_read;
}

static bool load_provider(ep_host *host, ep_error *error)
{
    ep_jwks *keys;
    bool is_read = ep_load_provider_keys(host->arguments, &keys, error);
    if (is_read) {
        ep_jwks_free(host->signer.provider.keys);
        host->signer.provider.keys = keys;
    }
    return is_read;
}

static bool load_metrics_token(ep_host *host, ep_error *error)
{
    char *token;
    bool is_read = ep_given_secret(host->arguments, "metrics-token", &token, error);
    free(is_read ? (char *)host->hosting.metrics_token : token);
    if (is_read) {
        host->hosting.metrics_token = token;
    }
    return is_read;
}

/// Each that can be read is taken up, even if another cannot.
static bool reload(void *context, ep_error *error)
{
    ep_error other;
    bool is_well = load_provider(context, error);
    is_well &= load_secret(context, false, is_well ? error : &other);
    is_well &= load_metrics_token(context, is_well ? error : &other);
    return is_well;
}

static bool load(void *context, ep_error *error)
{
    ep_host *host = context;
    host->hosted.settings.recalled = &host->recalled;
    return host->load(host, error) && ep_store_recall(host->hosted.store, &host->recalled, error) &&
           load_secret(host, true, error);
}

/// A token is shown only on a terminal. Anywhere else the output may be a log.
static void print_link(const ep_host *host)
{
    enum {
        A_DAY = 86400
    };
    const ep_ports *ports = &host->hosting.ports;
    char site[128];
    bool is_everywhere =
        ep_text_after(ports->address, "0.0.0.0:") != NULL || ep_text_after(ports->address, "[::]:") != NULL;
    ep_format(site, sizeof site, "%s://%s%s", host->hosting.certificate != NULL ? "https" : "http",
              is_everywhere ? "localhost" : "", is_everywhere ? strrchr(ports->address, ':') : ports->address);
    if (isatty(STDOUT_FILENO)) {
        char *token = ep_token_for(host->signer, EP_ROLE_ADMIN, "operator", A_DAY);
        printf("  Open the viewer:   %s/#token=%s\n", site, token);
        free(token);
    } else {
        printf("  Open the viewer:   %s/#token=TOKEN, with a token made as below\n", site);
    }
}

static void announce(void *context)
{
    const ep_host *host = context;
    const ep_hosting *hosting = &host->hosting;
    const char *program = host->arguments->program;
    ep_log_info(hosting->log, "%s %s at %.15g s, listening on %s", host->alias, host->path,
                ep_world_time(host->hosted.world), hosting->ports.address);
    if (host->policy[0] != '\0') {
        ep_log_info(hosting->log, "%s", host->policy);
    }
    if (hosting->log.is_json) {
        ep_log_info(hosting->log, "`epicycle token` makes a token, and /#token=TOKEN opens the viewer with it");
        return;
    }
    printf("Serving on %s, by %s and UDP\n", hosting->ports.address, hosting->certificate != NULL ? "TLS" : "TCP");
    print_link(host);
    const char *audience = host->signer.audience;
    ep_printable signing =
        ep_printable_of("%s%s", audience != NULL ? " --audience " : "", audience != NULL ? audience : "");
    printf("  Make a token:      %s token --role player --account pilot-1 --db %s%s\n"
           "  Ask it something:  %s ctl status --server %s --db %s%s%s%s\n"
           "  Stop:              Ctrl-C\n",
           program, host->path, signing.text, program, hosting->ports.address, host->path, signing.text,
           hosting->certificate != NULL ? " --tls-trust " : "",
           hosting->certificate != NULL ? hosting->certificate : "");
    (void)fflush(stdout);
}

int ep_host_run(ep_host *host, ep_error *error)
{
    ep_hosting *hosting = &host->hosting;
    ep_endpoint endpoint;
    bool is_well = host->hosted.store != NULL && ep_check_given_key(host->arguments, error) &&
                   load_metrics_token(host, error) && load_provider(host, error) &&
                   read_endpoint(host->arguments, &endpoint, error) && ep_ports_bind(&endpoint, &hosting->ports, error);
    hosting->reload = reload;
    hosting->load = load;
    hosting->announce = announce;
    hosting->context = host;
    host->hosted.settings.most_connections = ep_allow_connections();
    is_well = is_well && ep_serve(hosting, &host->hosted, error);
    ep_store_close(host->hosted.store);
    if (host->finish != NULL) {
        host->finish(host);
    }
    int status = 0;
    if (!is_well) {
        status = ep_is_usage_error(error) ? EP_EXIT_USAGE : EP_EXIT_FAILURE;
        ep_error_locate(error, "");
        ep_log_error(hosting->log, "%s", error->message);
    } else if (host->hosted.settings.playback_buffer == NULL) {
        ep_log_info(hosting->log, "saved %s at %.15g s", host->path, ep_world_time(host->hosted.world));
    }
    ep_world_destroy(host->hosted.world);
    ep_commit_clear(&host->recalled);
    free((char *)host->signer.secret);
    ep_jwks_free(host->signer.provider.keys);
    free((char *)hosting->metrics_token);
    return status;
}
