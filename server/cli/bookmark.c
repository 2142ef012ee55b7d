// epicycle bookmark: name a moment of a save.
#include "server/accounts/token.h"
#include "server/cli/open_save.h"
#include "server/cli/options.h"

/// The moment is loaded first, which proves that the save has it.
static bool add_bookmark(const ep_open_save *opened, const char *name, const char *at, ep_error *error)
{
    ep_moment moment;
    ep_world *world =
        ep_save_moment(opened, at, "--at", &moment, error) ? ep_store_load(opened->store, moment, error) : NULL;
    moment.tick = world != NULL ? ep_world_tick(world) : 0;
    bool is_added = world != NULL && ep_store_bookmark(opened->store, name, &moment, error);
    ep_world_destroy(world);
    return is_added;
}

static int bookmark(const ep_arguments *arguments)
{
    const char *name = arguments->operands[1];
    if (!ep_is_plain_name(name)) {
        return ep_usage_error(arguments, "NAME needs 1 to %d bytes of plain text", EP_MAX_NAME_BYTES);
    }
    ep_open_save opened = {0};
    ep_error error;
    bool is_well =
        ep_save_open(&opened, arguments->operands[0], EP_STORE_WRITE, &error) &&
        (ep_given(arguments, "remove") != NULL ? ep_store_bookmark(opened.store, name, NULL, &error)
                                               : add_bookmark(&opened, name, ep_given(arguments, "at"), &error));
    ep_save_close(&opened);
    return is_well ? 0 : ep_option_error(arguments, &error);
}

static const ep_option OPTIONS[] = {
    {.name = "at", .value = "MOMENT", .help = EP_MOMENT_HELP " By default, the end."},
    {.name = "remove", .value = NULL, .help = "Remove it instead."},
    {0},
};

const ep_subcommand ep_bookmark_subcommand = {
    .name = "bookmark",
    .synopsis = "FILE NAME [--at MOMENT | --remove]",
    .summary = "Names a moment of a save that is not being served. For one that is, there is `epicycle ctl bookmark`.",
    .example = "world.db launch --at 90",
    .least_operands = 2,
    .most_operands = 2,
    .options = {OPTIONS},
    .run = bookmark,
};
