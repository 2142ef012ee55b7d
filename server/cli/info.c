// epicycle info and bookmark: what a save holds, and naming moments of it.
#include "server/cli/archive.h"
#include "server/cli/quantities.h"
#include "server/cli/table.h"
#include "server/core/token.h"

#include <stdio.h>
#include <stdlib.h>

static cJSON *history_json(const ep_archive *archive)
{
    const ep_history *history = &archive->history;
    cJSON *json = cJSON_CreateObject();
    ep_json_set_number(json, "format", history->schema);
    ep_json_set_number(json, "generator", history->generator);
    ep_json_set_number(json, "tick_hz", history->tick_hz);
    cJSON *stretches = ep_json_set(json, "history", cJSON_CreateArray());
    EP_EACH (stretch, &history->stretches) {
        cJSON *row = cJSON_CreateObject();
        ep_json_set_number(row, "from", ep_archive_seconds(archive, stretch->first_tick));
        ep_json_set_number(row, "to", ep_archive_seconds(archive, stretch->last_tick));
        ep_json_set_number(row, "rules", (double)stretch->rules);
        cJSON_AddItemToArray(stretches, row);
    }
    cJSON *bookmarks = ep_json_set(json, "bookmarks", cJSON_CreateArray());
    EP_EACH (entry, &history->bookmarks.entries) {
        cJSON *row = cJSON_CreateObject();
        ep_json_set_number(row, "time", ep_archive_seconds(archive, entry->tick));
        ep_json_set_text(row, "bookmark", entry->bookmark);
        cJSON_AddItemToArray(bookmarks, row);
    }
    return json;
}

static void print_history(const ep_archive *archive, bool as_json)
{
    cJSON *json = history_json(archive);
    if (as_json) {
        char *text = ep_json_finish(json);
        puts(text);
        free(text);
        return;
    }
    printf("%s: format %d, generator %d, %d Hz\n\nhistory, in seconds:\n", archive->path, archive->history.schema,
           archive->history.generator, archive->history.tick_hz);
    ep_print_rows(ep_json_get(json, "history"));
    printf("%s", archive->history.bookmarks.entries.count > 0 ? "\n" : "");
    ep_print_rows(ep_json_get(json, "bookmarks"));
    cJSON_Delete(json);
}

static int info(const ep_arguments *arguments)
{
    ep_archive archive = {0};
    ep_error error;
    bool is_open = ep_archive_open(&archive, arguments->operands[0], EP_STORE_READ, &error);
    if (is_open) {
        print_history(&archive, ep_given(arguments, "json") != NULL);
    }
    ep_archive_close(&archive);
    return is_open ? 0 : ep_report(&error);
}

/// The moment is loaded first, which proves that the save has it.
static bool add_bookmark(const ep_archive *archive, const char *name, const char *at, ep_error *error)
{
    ep_moment moment;
    ep_world *world =
        ep_archive_moment(archive, at, "--at", &moment, error) ? ep_store_load(archive->store, moment, error) : NULL;
    moment.tick = world != NULL ? ep_world_tick(world) : 0;
    bool is_added = world != NULL && ep_store_bookmark(archive->store, name, &moment, error);
    ep_world_destroy(world);
    return is_added;
}

static int bookmark(const ep_arguments *arguments)
{
    const char *name = arguments->operands[1];
    if (!ep_is_plain_name(name)) {
        return ep_usage_error(arguments, "NAME needs 1 to %d bytes of plain text", EP_MAX_NAME_BYTES);
    }
    ep_archive archive = {0};
    ep_error error;
    bool is_well =
        ep_archive_open(&archive, arguments->operands[0], EP_STORE_WRITE, &error) &&
        (ep_given(arguments, "remove") != NULL ? ep_store_bookmark(archive.store, name, NULL, &error)
                                               : add_bookmark(&archive, name, ep_given(arguments, "at"), &error));
    ep_archive_close(&archive);
    return is_well ? 0 : ep_option_error(arguments, &error);
}

static const ep_option INFO_OPTIONS[] = {{"json", NULL, "Print JSON instead of tables."}, {0}};

const ep_subcommand ep_info_subcommand = {
    .name = "info",
    .synopsis = "FILE [--json]",
    .summary = "Lists a save's versions, the stretches of history that it keeps, and its bookmarks.",
    .example = "world.db",
    .least_operands = 1,
    .most_operands = 1,
    .options = {INFO_OPTIONS},
    .run = info,
};

static const ep_option BOOKMARK_OPTIONS[] = {
    {"at", "MOMENT", EP_MOMENT_HELP " By default, the end."},
    {"remove", NULL, "Remove it instead."},
    {0},
};

const ep_subcommand ep_bookmark_subcommand = {
    .name = "bookmark",
    .synopsis = "FILE NAME [--at MOMENT | --remove]",
    .summary = "Names a moment of a save that is not being served. For one that is, there is `epicycle ctl bookmark`.",
    .example = "world.db launch --at 90",
    .least_operands = 2,
    .most_operands = 2,
    .options = {BOOKMARK_OPTIONS},
    .run = bookmark,
};
