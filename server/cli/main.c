// The epicycle program: one subcommand a run.
#include "epicycle/version.h"
#include "server/cli/manual.h"
#include "server/cli/options.h"
#include "sim/base/error.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

const ep_subcommand *const ep_subcommands[] = {
    &ep_serve_subcommand,
    &ep_run_subcommand,
    &ep_replay_subcommand,
    &ep_check_subcommand,
    &ep_import_subcommand,
    &ep_token_subcommand,
    &ep_ctl_subcommand,
    &ep_health_subcommand,
    &ep_bots_subcommand,
    &ep_info_subcommand,
    &ep_bookmark_subcommand,
    &ep_backup_subcommand,
    &ep_fork_subcommand,
    &ep_recover_subcommand,
    &ep_merge_subcommand,
    &ep_diff_subcommand,
    &ep_export_subcommand,
    &ep_reference_subcommand,
    NULL,
};

static void print_usage(FILE *out)
{
    (void)fprintf(out, "Epicycle is a deterministic server for multiplayer space worlds.\n\nusage:\n");
    for (size_t i = 0; ep_subcommands[i] != NULL; i++) {
        (void)fprintf(out, "  epicycle %s %s\n", ep_subcommands[i]->name, ep_subcommands[i]->synopsis);
    }
    (void)fprintf(out, "\nWORLD is a world file, a bundled world's name or a save. Each subcommand has --help.\n");
}

static int dispatch(const char *program, char **words)
{
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (strcmp(words[0], "--manual") == 0) {
        ep_print_manual();
        return 0;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("epicycle %s\n", EP_VERSION);
        return 0;
    }
    ep_suggestion suggestion = {.word = words[0]};
    for (size_t i = 0; ep_subcommands[i] != NULL; i++) {
        if (strcmp(ep_subcommands[i]->name, words[0]) == 0) {
            return ep_run_subcommand_with(ep_subcommands[i], program, words + 1);
        }
        ep_suggest(&suggestion, ep_subcommands[i]->name);
    }
    ep_error error;
    ep_error_set(&error, EP_INVALID_PARAMS, "", "no subcommand \"%s\"%s", words[0], suggestion.hint);
    ep_report(&error);
    print_usage(stderr);
    return EP_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    ep_error error;
    if (argc < 2) {
        print_usage(stderr);
        return EP_EXIT_USAGE;
    }
    if (sodium_init() < 0) {
        ep_error_set(&error, EP_IO_ERROR, "", "libsodium cannot start");
        return ep_report(&error);
    }
    int status = dispatch(argv[0], argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        ep_error_set(&error, EP_IO_ERROR, "", "cannot write the output: %s", strerror(errno));
        return ep_report(&error);
    }
    return status;
}
