// epicycle ctl: call one method of a running server.
#include "server/cli/connect.h"
#include "server/cli/ctl_aliases.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/cli/table.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct request {
    const char *method;
    char *params;
    bool prints_json;
} request;

static char *token_for(const ep_arguments *arguments, ep_error *error)
{
    if (ep_given(arguments, "token") != NULL) {
        return ep_text_copy(ep_given(arguments, "token"));
    }
    ep_signer signer;
    char *token = ep_signer_for(arguments, ep_save_path(arguments), false, &signer, error)
                      ? ep_token_for(signer, EP_ROLE_ADMIN, "operator", EP_BRIEF_TOKEN)
                      : NULL;
    free((char *)signer.secret);
    return token;
}

/// Takes each list out of `cluster`, and prints it after the rest.
static void print_cluster(cJSON *cluster)
{
    static const char *const TABLES[] = {"nodes", "regions", "transit", "departing", "stuck"};
    cJSON *lists[EP_COUNT(TABLES)];
    for (size_t i = 0; i < EP_COUNT(TABLES); i++) {
        lists[i] = cJSON_DetachItemFromObjectCaseSensitive(cluster, TABLES[i]);
    }
    ep_print_members(cluster);
    for (size_t i = 0; i < EP_COUNT(TABLES); i++) {
        if (cJSON_GetArraySize(lists[i]) > 0) {
            printf("\n%s:\n", TABLES[i]);
            ep_print_rows(lists[i]);
        }
        cJSON_Delete(lists[i]);
    }
}

static void print_readably(const char *text, bool is_event)
{
    ep_error error;
    cJSON *json = ep_json_parse(text, strlen(text), &error);
    const cJSON *list = ep_json_get(json, "connections");
    if (is_event && json != NULL) {
        ep_print_event_line(json);
    } else if (cJSON_IsArray(ep_json_get(json, "regions"))) {
        print_cluster(json);
    } else if (cJSON_IsArray(list)) {
        ep_print_rows(list);
    } else if (cJSON_IsObject(json) && json->child != NULL) {
        ep_print_members(json);
    } else {
        puts("done");
    }
    cJSON_Delete(json);
}

static void print_message(const request *asked, const ep_message *message)
{
    if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT) {
        printf("{\"tick\":%" PRId64 ",\"bytes\":%zu,\"udp\":%s}\n", message->tick, message->size,
               message->came_by_udp ? "true" : "false");
    } else if (message->json != NULL && asked->prints_json) {
        puts(message->json);
    } else if (message->kind == EP_MESSAGE_EVENT) {
        print_readably(message->json, true);
    }
}

/// Prints snapshots and events until the connection or the output ends.
static bool follow(ep_client *client, const request *asked, ep_error *error)
{
    while (fflush(stdout) == 0) {
        const ep_message *message = ep_client_poll(client, 1000);
        if (message->kind == EP_MESSAGE_CLOSED) {
            *error = message->error;
            return false;
        }
        print_message(asked, message);
    }
    return true;
}

static bool call(ep_client *client, const request *asked, ep_error *error)
{
    const char *result = strcmp(asked->method, "hello") == 0
                             ? ep_client_welcome(client)
                             : ep_client_call(client, asked->method, asked->params, error);
    bool goes_on = strcmp(asked->method, "watch") == 0 || strcmp(asked->method, "event.subscribe") == 0;
    if (result != NULL && asked->prints_json) {
        puts(result);
    } else if (result != NULL && !goes_on) {
        print_readably(result, false);
    }
    return result != NULL && (!goes_on || follow(client, asked, error));
}

static int connect_and_call(const ep_arguments *arguments, const request *asked)
{
    ep_destination destination;
    ep_error error;
    if (!ep_find_destination(arguments, &destination, &error)) {
        return ep_option_error(arguments, &error);
    }
    char *token = token_for(arguments, &error);
    destination.options.token = token;
    ep_client *client = token != NULL ? ep_client_connect(&destination.options, &error) : NULL;
    bool is_well = client != NULL && call(client, asked, &error);
    ep_client_close(client);
    free(token);
    if (!is_well && error.reason != EP_IO_ERROR) {
        ep_error_set(&error, error.reason, error.path, "%s (%s)", error.message, ep_reason_name(error.reason));
    }
    return is_well ? 0 : ep_report(&error);
}

/// The operand "-" stands for the standard input, since an argument has no room for a large class.
static cJSON *read_params(const char *operand, ep_error *error)
{
    if (strcmp(operand, "-") != 0) {
        return ep_json_parse(operand, strlen(operand), error);
    }
    ep_bytes text = {0};
    char piece[BUFSIZ];
    while (text.count <= EP_MAX_ADMIN_REQUEST_BYTES && !feof(stdin) && !ferror(stdin)) {
        ep_put_bytes(&text, piece, fread(piece, 1, sizeof piece, stdin));
    }
    EP_PUSH(&text, 0);
    cJSON *params = NULL;
    if (ferror(stdin)) {
        ep_error_set(error, EP_IO_ERROR, "", "cannot read the standard input");
    } else if (text.count > EP_MAX_ADMIN_REQUEST_BYTES) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "a request may be at most %d MiB", EP_MAX_ADMIN_REQUEST_BYTES >> 20);
    } else {
        params = ep_json_parse((const char *)text.items, text.count - 1, error);
    }
    free(text.items);
    return params;
}

static int control(const ep_arguments *arguments)
{
    const ep_alias *alias = ep_alias_named(arguments->operands[0]);
    const char *given = arguments->operands[1] != NULL ? arguments->operands[1] : "{}";
    ep_error error;
    if (ep_flag(arguments, "token") != NULL && ep_flag(arguments, "db") != NULL) {
        return ep_usage_error(arguments, "give only one of --token and --db");
    }
    if (alias == NULL && arguments->operands[2] != NULL) {
        return ep_usage_error(arguments, "unexpected \"%s\"", arguments->operands[2]);
    }
    cJSON *params =
        alias != NULL ? ep_alias_params(alias, arguments->operands + 1, &error) : read_params(given, &error);
    if (params == NULL) {
        ep_error_locate(&error, alias != NULL ? "" : "PARAMS");
        return alias != NULL ? ep_usage_error(arguments, "%s", error.message) : ep_report(&error);
    }
    request asked = {.method = alias != NULL ? alias->method : arguments->operands[0],
                     .params = ep_json_finish(params),
                     .prints_json = alias == NULL || ep_given(arguments, "json") != NULL};
    int status = connect_and_call(arguments, &asked);
    free(asked.params);
    return status;
}

static const ep_option OPTIONS[] = {
    {.name = "json", .value = NULL, .help = "Print JSON instead of a table."},
    {.name = "token",
     .value = "TOKEN",
     .help = "Connect with this token, rather than as an admin by the save's secret.",
     .is_variable = true},
    {0},
};

const ep_subcommand ep_ctl_subcommand = {
    .name = "ctl",
    .synopsis = "METHOD [PARAMS] [--server HOST:PORT] [--token TOKEN | --db FILE]",
    .summary = ep_aliases_summary,
    .example = "entity.get '{\"entity\": \"station\"}'",
    .least_operands = 1,
    .most_operands = 4,
    .options = {OPTIONS, ep_connection_options, ep_save_options, ep_signing_options},
    .run = control,
};
