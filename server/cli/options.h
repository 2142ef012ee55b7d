// Subcommands and their options, each declared once for parsing and for help.
#pragma once

#include "epicycle/types.h"

enum {
    EP_EXIT_FAILURE = 1,
    EP_EXIT_USAGE = 2
};

#define EP_DEFAULT_SAVE "world.db"

typedef struct ep_option {
    const char *name;
    const char *value; ///< What help calls its value, or NULL for a switch.
    const char *help;
} ep_option;

enum {
    EP_MOST_OPTIONS = 8
};

typedef struct ep_arguments {
    const struct ep_subcommand *subcommand;
    const char *program;                  ///< As it was called.
    const char *operands[2];              ///< NULL where left out.
    const char *options[EP_MOST_OPTIONS]; ///< By their place in the subcommand's table. NULL where left out.
} ep_arguments;

typedef struct ep_subcommand {
    const char *name, *synopsis, *summary, *example;
    int least_operands, most_operands;
    ep_option options[EP_MOST_OPTIONS];
    int (*run)(const ep_arguments *arguments);
} ep_subcommand;

extern const ep_subcommand ep_serve_subcommand, ep_run_subcommand, ep_replay_subcommand, ep_check_subcommand,
    ep_token_subcommand, ep_ctl_subcommand, ep_bots_subcommand, ep_reference_subcommand;

/// Parses the words after the subcommand's name, which end in NULL, runs it, and returns the exit status.
int ep_run_subcommand_with(const ep_subcommand *subcommand, const char *program, char **words);

static inline const char *ep_option_or(const ep_arguments *arguments, int index, const char *fallback)
{
    return arguments->options[index] != NULL ? arguments->options[index] : fallback;
}

// Each prints to standard error, and returns the exit status.
__attribute__((format(printf, 2, 3))) int ep_usage_error(const ep_arguments *arguments, const char *format, ...);
int ep_report(const ep_error *error);

/// Reads seconds, or a number with a unit: ms, s, m, min, h, d or y, which is 365.25 days.
bool ep_parse_duration(const char *text, double *seconds, ep_error *error);
