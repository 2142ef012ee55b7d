// Subcommands and their options, each declared once for parsing, the environment, help and the manual.
#pragma once

#include "epicycle/types.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    EP_EXIT_FAILURE = 1,
    EP_EXIT_USAGE = 2
};

typedef struct ep_option {
    const char *name;  ///< NULL ends a list.
    const char *value; ///< What help calls its value, or NULL for a switch.
    const char *help;
    bool is_variable; ///< Where --two-words is left out, EPICYCLE_TWO_WORDS stands in for it.
} ep_option;

enum {
    EP_MOST_OPTIONS = 40,
    EP_MOST_OPERANDS = 4,
    EP_VARIABLE_SIZE = 48
};

typedef struct ep_arguments {
    const struct ep_subcommand *subcommand;
    const char *program;                    ///< As it was called.
    const char *operands[EP_MOST_OPERANDS]; ///< NULL where left out.
    const char *flags[EP_MOST_OPTIONS];     ///< By their option's index.
} ep_arguments;

typedef struct ep_subcommand {
    const char *name, *synopsis, *summary, *example;
    int least_operands, most_operands;
    const ep_option *options[7]; ///< Lists, some of which several subcommands share. NULL ends them.
    int (*run)(const ep_arguments *arguments);
} ep_subcommand;

/// It ends in NULL.
extern const ep_subcommand *const ep_subcommands[];
extern const ep_subcommand ep_serve_subcommand, ep_run_subcommand, ep_replay_subcommand, ep_check_subcommand,
    ep_token_subcommand, ep_ctl_subcommand, ep_health_subcommand, ep_bots_subcommand, ep_reference_subcommand,
    ep_info_subcommand, ep_bookmark_subcommand, ep_backup_subcommand, ep_fork_subcommand, ep_recover_subcommand,
    ep_diff_subcommand, ep_export_subcommand, ep_import_subcommand, ep_merge_subcommand;

/// Parses the words after the subcommand's name, which end in NULL, runs it, and returns the exit status.
int ep_run_subcommand_with(const ep_subcommand *subcommand, const char *program, char **words);

/// NULL past the end.
const ep_option *ep_option_at(const ep_subcommand *subcommand, size_t index);
void ep_variable_name(const char *option, char name[EP_VARIABLE_SIZE]);
/// The variable of an option with this name, or NULL if it is unset or empty.
const char *ep_variable(const char *option);
/// An option's value on the command line, or NULL. A switch's is empty.
const char *ep_flag(const ep_arguments *arguments, const char *name);
/// The same, or else from its variable if it has one.
const char *ep_given(const ep_arguments *arguments, const char *name);

static inline const char *ep_given_or(const ep_arguments *arguments, const char *name, const char *fallback)
{
    return ep_given(arguments, name) != NULL ? ep_given(arguments, name) : fallback;
}

// Each prints to standard error, and returns the exit status.
__attribute__((format(printf, 2, 3))) int ep_usage_error(const ep_arguments *arguments, const char *format, ...);
int ep_report(const ep_error *error);
/// Whether its path is an option, or a variable.
bool ep_is_usage_error(const ep_error *error);

/// Reports an error, as wrong usage if it is that.
int ep_option_error(const ep_arguments *arguments, const ep_error *error);
