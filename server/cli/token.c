// epicycle token: sign a token.
#include "server/accounts/token.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int make_token(const ep_arguments *arguments)
{
    ep_claims claims = {0};
    ep_error error;
    if (!ep_role_named(ep_given(arguments, "role"), &claims.role)) {
        return ep_usage_error(arguments, "--role must be admin, player or spectator");
    }
    if (!ep_is_plain_name(ep_given(arguments, "account")) ||
        (ep_given(arguments, "name") != NULL && !ep_is_plain_name(ep_given(arguments, "name")))) {
        return ep_usage_error(arguments, "--%s needs 1 to %d bytes of plain text",
                              ep_is_plain_name(ep_given(arguments, "account")) ? "name" : "account", EP_MAX_NAME_BYTES);
    }
    if (!ep_parse_duration(ep_given_or(arguments, "for", "1d"), &claims.expiry, &error)) {
        return ep_usage_error(arguments, "--for: %s", error.message);
    }
    claims.expiry += (double)time(NULL);
    ep_format(claims.account, sizeof claims.account, "%s", ep_given(arguments, "account"));
    ep_format(claims.name, sizeof claims.name, "%s", ep_given_or(arguments, "name", ""));
    ep_signer signer;
    char *token = ep_signer_for(arguments, ep_save_path(arguments), true, &signer, &error)
                      ? ep_token_make(signer, &claims)
                      : NULL;
    int status = token != NULL ? puts(token) < 0 : ep_report(&error);
    free(token);
    free((char *)signer.secret);
    return status;
}

static const ep_option OPTIONS[] = {
    {.name = "role", .value = "ROLE", .help = "admin, player or spectator."},
    {.name = "account", .value = "ID", .help = "The stable id that an entity's owner refers to."},
    {.name = "name", .value = "NAME", .help = "A name for display."},
    {.name = "for", .value = "DURATION", .help = "How long it can be used to connect. By default, 1d."},
    {0},
};

const ep_subcommand ep_token_subcommand = {
    .name = "token",
    .synopsis = "--role ROLE --account ID [--db FILE] [--name NAME] [--for DURATION] [--audience TEXT]",
    .summary = "Prints a token, signed with EPICYCLE_SECRET or else with the secret beside the save.",
    .example = "--role player --account pilot-1",
    .options = {OPTIONS, ep_save_options, ep_signing_options},
    .run = make_token,
};
