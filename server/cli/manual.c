#include "server/cli/manual.h"

#include "epicycle/version.h"
#include "server/cli/options.h"

#include <stdio.h>

/// Keeps the text's own lines, and lets none of it read as a request to troff.
static void print_text(const char *text)
{
    printf("\\&");
    for (; *text != '\0'; text++) {
        switch (*text) {
        case '\n':
            printf("\n.br\n\\&");
            break;
        case '\'':
            printf("\\(aq");
            break;
        default:
            printf(*text == '-' || *text == '\\' || *text == '`' ? "\\%c" : "%c", *text);
        }
    }
}

static void print_option(const ep_option *option)
{
    char variable[EP_VARIABLE_SIZE];
    ep_variable_name(option->name, variable);
    printf(".TP\n\\fB\\-\\-");
    print_text(option->name);
    printf("\\fR %s%s%s\n", option->value != NULL ? option->value : "", option->is_variable ? ", or $" : "",
           option->is_variable ? variable : "");
    print_text(option->help);
    printf("\n");
}

static void print_subcommand(const ep_subcommand *subcommand)
{
    printf(".SS \"epicycle %s ", subcommand->name);
    print_text(subcommand->synopsis);
    printf("\"\n");
    print_text(subcommand->summary);
    printf("\n");
    for (size_t i = 0; ep_option_at(subcommand, i) != NULL; i++) {
        print_option(ep_option_at(subcommand, i));
    }
    printf(".PP\nExample: epicycle %s ", subcommand->name);
    print_text(subcommand->example);
    printf("\n");
}

void ep_print_manual(void)
{
    printf(".TH EPICYCLE 1 \"\" \"Epicycle " EP_VERSION "\"\n.nh\n.ad l\n"
           ".SH NAME\nepicycle \\- a deterministic server for multiplayer space worlds\n"
           ".SH SYNOPSIS\n.B epicycle\n.IR SUBCOMMAND \" [\" ARGUMENTS ]\n.br\n.B epicycle\n\\-\\-help | \\-\\-version "
           "| \\-\\-manual\n"
           ".SH DESCRIPTION\nWORLD is a world file, the name of a bundled world (sol, demo or frames_in_anger), a "
           "save, or an exported moment. "
           "A DURATION is seconds or has a unit, as in 1.5h, 30d or 2y. A MOMENT is a world time or a bookmark.\n"
           ".SH SUBCOMMANDS\n");
    for (const ep_subcommand *const *subcommand = ep_subcommands; *subcommand != NULL; subcommand++) {
        print_subcommand(*subcommand);
    }
    printf(".SH ENVIRONMENT\nAn option that is left out is taken from the variable that is named with it. There are "
           "also:\n"
           ".TP\n.B EPICYCLE_SECRET\nThe key for tokens, of at least 32 bytes.\n"
           ".TP\n.B EPICYCLE_METRICS_TOKEN\nA bearer token for /metrics.\n"
           ".TP\n.B EPICYCLE_WORLD\nWORLD, for serve.\n"
           ".TP\n.B AGONES_SDK_HTTP_PORT\nReport to the Agones sidecar on this port.\n"
           ".SH EXIT STATUS\n0 for success, 1 for bad input or a failed check, and 2 for wrong usage.\n");
}
