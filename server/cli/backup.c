// epicycle backup, fork and recover: each makes a new save from another, which it leaves as it is.
#include "server/cli/open_save.h"
#include "server/cli/options.h"
#include "server/cli/progress.h"
#include "server/cli/world_source.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void print_outcome(const ep_arguments *arguments, ep_world *world, const char *remark)
{
    printf("%s: at %.15g s, tick %" PRId64 ", hash %016" PRIx64 "%s\n", arguments->operands[1], ep_world_time(world),
           ep_world_tick(world), ep_world_hash(world), remark);
}

static int back_up(const ep_arguments *arguments)
{
    ep_open_save opened = {0};
    ep_error error;
    ep_store *copy = ep_save_open(&opened, arguments->operands[0], EP_STORE_READ, &error)
                         ? ep_store_open(arguments->operands[1], EP_STORE_CREATE, &error)
                         : NULL;
    bool is_copied = copy != NULL && ep_store_copy(copy, opened.store, &error);
    ep_world *world = is_copied ? ep_store_load(copy, EP_THE_END, &error) : NULL;
    ep_save_close(&opened);
    ep_store_close(copy);
    if (is_copied && world == NULL) {
        // A backup that does not load must not be left to be trusted.
        unlink(arguments->operands[1]);
    }
    if (world == NULL) {
        return ep_report(&error);
    }
    print_outcome(arguments, world, "");
    ep_world_destroy(world);
    return 0;
}

/// It takes `world`, which may be NULL, and clears `recalled`.
static bool save_as_new(const ep_arguments *arguments, ep_store *source, ep_world *world, ep_commit *recalled,
                        const char *remark, ep_error *error)
{
    uint64_t fingerprint;
    ep_store *copy = world != NULL && ep_store_fingerprint(source, &fingerprint, error)
                         ? ep_store_open(arguments->operands[1], EP_STORE_CREATE, error)
                         : NULL;
    ep_recorder recorder = copy != NULL ? ep_recorder_start(world) : (ep_recorder){0};
    bool is_saved = copy != NULL && ep_start_save(copy, &recorder, fingerprint, recalled, error);
    ep_end_progress();
    if (is_saved) {
        print_outcome(arguments, world, remark);
    }
    ep_store_close(copy);
    ep_commit_clear(recalled);
    ep_world_destroy(world);
    return is_saved;
}

static int fork_save(const ep_arguments *arguments)
{
    const char *at = ep_given(arguments, "at");
    ep_open_save opened = {0};
    ep_error error;
    ep_moment moment;
    ep_commit recalled = {0};
    bool is_well = ep_save_open(&opened, arguments->operands[0], EP_STORE_READ, &error) &&
                   ep_save_moment(&opened, at, "--at", &moment, &error) &&
                   save_as_new(arguments, opened.store, ep_store_branch(opened.store, moment, &recalled, &error),
                               &recalled, "", &error);
    ep_save_close(&opened);
    return is_well ? 0 : ep_option_error(arguments, &error);
}

static int recover(const ep_arguments *arguments)
{
    ep_error error;
    bool is_whole = false;
    ep_store *store = ep_store_open(arguments->operands[0], EP_STORE_READ, &error);
    ep_commit recalled = {0};
    ep_world *world = store != NULL ? ep_store_salvage(store, &is_whole, &recalled, &error) : NULL;
    bool is_well = save_as_new(arguments, store, world, &recalled,
                               is_whole ? ", which is the very end" : "; whatever came later may be lost", &error);
    ep_close_with_warning(store);
    return is_well ? 0 : ep_report(&error);
}

const ep_subcommand ep_backup_subcommand = {
    .name = "backup",
    .synopsis = "FILE NEW",
    .summary = "Copies a save whole and as of one moment, even while it is served, and checks that the copy loads.",
    .example = "world.db monday.db",
    .least_operands = 2,
    .most_operands = 2,
    .run = back_up,
};

static const ep_option FORK_OPTIONS[] = {
    {.name = "at", .value = "MOMENT", .help = EP_MOMENT_HELP " By default, the end."}, {0}};

const ep_subcommand ep_fork_subcommand = {
    .name = "fork",
    .synopsis = "FILE NEW [--at MOMENT]",
    .summary = "Makes a save whose history starts at a moment of another, with the events, keys and bans of then.",
    .example = "world.db what-if.db --at 2d",
    .least_operands = 2,
    .most_operands = 2,
    .options = {FORK_OPTIONS},
    .run = fork_save,
};

const ep_subcommand ep_recover_subcommand = {
    .name = "recover",
    .synopsis = "FILE NEW",
    .summary = "Makes a save whose history starts at the last state that a damaged one still proves.",
    .example = "world.db recovered.db",
    .least_operands = 2,
    .most_operands = 2,
    .run = recover,
};
