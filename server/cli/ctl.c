// epicycle ctl: call one method of a running server.
#include "epicycle/client.h"
#include "proto/json/value.h"
#include "proto/wire/endpoint.h"
#include "server/cli/options.h"
#include "server/cli/secret.h"
#include "server/core/token.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    SERVER,
    TOKEN,
    DB,
    AUDIENCE
};
/// Seconds. Long enough for a server whose clock is somewhat ahead.
enum {
    TOKEN_LIFETIME = 600
};

static char *token_for(const ep_arguments *arguments, ep_error *error)
{
    if (arguments->options[TOKEN] != NULL) {
        return ep_text_copy(arguments->options[TOKEN]);
    }
    char *secret = ep_secret_for(ep_option_or(arguments, DB, EP_DEFAULT_SAVE), false, error);
    ep_claims claims = {.role = EP_ROLE_ADMIN, .account = "operator", .expiry = (double)time(NULL) + TOKEN_LIFETIME};
    char *token =
        secret != NULL ? ep_token_make((ep_signer){secret, ep_audience(arguments->options[AUDIENCE])}, &claims) : NULL;
    free(secret);
    return token;
}

static void print_message(const ep_message *message)
{
    if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT) {
        printf("{\"tick\":%" PRId64 ",\"bytes\":%zu,\"udp\":%s}\n", message->tick, message->size,
               message->came_by_udp ? "true" : "false");
    } else if (message->json != NULL) {
        printf("%s\n", message->json);
    }
}

/// Prints snapshots and events until the connection or the output ends.
static bool follow(ep_client *client, ep_error *error)
{
    while (fflush(stdout) == 0) {
        const ep_message *message = ep_client_poll(client, 1000);
        if (message->kind == EP_MESSAGE_CLOSED) {
            *error = message->error;
            return false;
        }
        print_message(message);
    }
    return true;
}

static bool call(ep_client *client, const char *method, const char *params, ep_error *error)
{
    const char *result =
        strcmp(method, "hello") == 0 ? ep_client_welcome(client) : ep_client_call(client, method, params, error);
    if (result != NULL) {
        printf("%s\n", result);
    }
    return result != NULL &&
           ((strcmp(method, "watch") != 0 && strcmp(method, "event.subscribe") != 0) || follow(client, error));
}

static bool check_params(const char *params, ep_error *error)
{
    cJSON *json = params != NULL ? ep_json_parse(params, strlen(params), error) : cJSON_CreateObject();
    bool is_json = json != NULL;
    cJSON_Delete(json);
    return is_json || EP_WITHIN(error, "PARAMS");
}

static int control(const ep_arguments *arguments)
{
    ep_client_options options = {.server = ep_option_or(arguments, SERVER, EP_DEFAULT_ADDRESS), .udp = true};
    ep_endpoint endpoint;
    ep_error error;
    if (arguments->options[TOKEN] != NULL && arguments->options[DB] != NULL) {
        return ep_usage_error(arguments, "give only one of --token and --db");
    }
    if (!ep_parse_endpoint(options.server, &endpoint, &error)) {
        return ep_usage_error(arguments, "--server: %s", error.message);
    }
    char *token = check_params(arguments->operands[1], &error) ? token_for(arguments, &error) : NULL;
    options.token = token;
    ep_client *client = token != NULL ? ep_client_connect(&options, &error) : NULL;
    bool is_well = client != NULL && call(client, arguments->operands[0], arguments->operands[1], &error);
    ep_client_close(client);
    free(token);
    if (!is_well && error.reason != EP_IO_ERROR) {
        ep_error_set(&error, error.reason, error.path, "%s (%s)", error.message, ep_reason_name(error.reason));
    }
    return is_well ? 0 : ep_report(&error);
}

const ep_subcommand ep_ctl_subcommand = {
    .name = "ctl",
    .synopsis = "METHOD [PARAMS] [--server HOST:PORT] [--token TOKEN | --db FILE] [--audience TEXT]",
    .summary = "Calls a method with PARAMS in JSON, and prints the result. A watch or a subscription goes on.\n"
               "`epicycle reference methods` lists the methods.",
    .example = "entity.get '{\"entity\": \"station\"}'",
    .least_operands = 1,
    .most_operands = 2,
    .options =
        {
            [SERVER] = {"server", "HOST:PORT", "By default, " EP_DEFAULT_ADDRESS "."},
            [TOKEN] = {"token", "TOKEN", "Connect with this token."},
            [DB] = {"db", "FILE", "Connect as an admin, by this save's secret. By default, " EP_DEFAULT_SAVE "."},
            [AUDIENCE] = {"audience", "TEXT", "The server's audience, if it has one. Also EPICYCLE_AUDIENCE."},
        },
    .run = control,
};
