// epicycle token: sign a token.
#include "server/core/token.h"
#include "server/cli/options.h"
#include "server/cli/secret.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    ROLE,
    ACCOUNT,
    DB,
    NAME,
    FOR,
    AUDIENCE
};

static int make_token(const ep_arguments *arguments)
{
    const char *const *options = arguments->options;
    ep_claims claims = {0};
    ep_error error;
    if (!ep_role_named(options[ROLE], &claims.role)) {
        return ep_usage_error(arguments, "--role must be admin, player or spectator");
    }
    if (!ep_is_plain_name(options[ACCOUNT]) || (options[NAME] != NULL && !ep_is_plain_name(options[NAME]))) {
        return ep_usage_error(arguments, "--%s needs 1 to %d bytes of plain text",
                              ep_is_plain_name(options[ACCOUNT]) ? "name" : "account", EP_MAX_NAME_BYTES);
    }
    if (!ep_parse_duration(ep_option_or(arguments, FOR, "1d"), &claims.expiry, &error)) {
        return ep_usage_error(arguments, "--for: %s", error.message);
    }
    claims.expiry += (double)time(NULL);
    ep_format(claims.account, sizeof claims.account, "%s", options[ACCOUNT]);
    ep_format(claims.name, sizeof claims.name, "%s", ep_option_or(arguments, NAME, ""));
    char *secret = ep_secret_for(ep_option_or(arguments, DB, EP_DEFAULT_SAVE), true, &error);
    if (secret == NULL) {
        return ep_report(&error);
    }
    char *token = ep_token_make((ep_signer){secret, ep_audience(options[AUDIENCE])}, &claims);
    printf("%s\n", token);
    free(token);
    free(secret);
    return 0;
}

const ep_subcommand ep_token_subcommand = {
    .name = "token",
    .synopsis = "--role ROLE --account ID [--db FILE] [--name NAME] [--for DURATION] [--audience TEXT]",
    .summary = "Prints a token, signed with EPICYCLE_SECRET or else with the secret beside the save.",
    .example = "--role player --account pilot-1",
    .options =
        {
            [ROLE] = {"role", "ROLE", "admin, player or spectator."},
            [ACCOUNT] = {"account", "ID", "The stable id that an entity's owner refers to."},
            [DB] = {"db", "FILE", "The save whose secret to use. By default, " EP_DEFAULT_SAVE "."},
            [NAME] = {"name", "NAME", "A name for display."},
            [FOR] = {"for", "DURATION", "How long it can be used to connect. By default, 1d."},
            [AUDIENCE] = {"audience", "TEXT", "The server's audience, if it has one. Also EPICYCLE_AUDIENCE."},
        },
    .run = make_token,
};
