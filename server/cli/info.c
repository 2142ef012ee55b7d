// epicycle info: what a save holds.
#include "server/cli/open_save.h"
#include "server/cli/options.h"
#include "server/cli/table.h"

#include <stdio.h>

static cJSON *history_json(const ep_open_save *opened)
{
    const ep_save_summary *history = &opened->history;
    cJSON *json = cJSON_CreateObject();
    ep_json_set_number(json, "format", history->format);
    ep_json_set_number(json, "generator", history->generator);
    ep_json_set_number(json, "tick_hz", history->tick_hz);
    cJSON *stretches = ep_json_set(json, "history", cJSON_CreateArray());
    EP_EACH (stretch, &history->stretches) {
        cJSON *row = cJSON_CreateObject();
        ep_json_set_number(row, "from", ep_save_seconds(opened, stretch->first_tick));
        ep_json_set_number(row, "to", ep_save_seconds(opened, stretch->last_tick));
        ep_json_set_number(row, "rules", (double)stretch->rules);
        cJSON_AddItemToArray(stretches, row);
    }
    cJSON *bookmarks = ep_json_set(json, "bookmarks", cJSON_CreateArray());
    EP_EACH (entry, &history->bookmarks.entries) {
        cJSON *row = cJSON_CreateObject();
        ep_json_set_number(row, "time", ep_save_seconds(opened, entry->tick));
        ep_json_set_text(row, "bookmark", entry->bookmark);
        cJSON_AddItemToArray(bookmarks, row);
    }
    return json;
}

static void print_history(const ep_open_save *opened, bool as_json)
{
    cJSON *json = history_json(opened);
    if (as_json) {
        ep_print_json(json, "\n");
        return;
    }
    printf("%s: format %d, generator %d, %d Hz\n\nhistory, in seconds:\n", opened->path, opened->history.format,
           opened->history.generator, opened->history.tick_hz);
    ep_print_rows(ep_json_get(json, "history"));
    printf("%s", opened->history.bookmarks.entries.count > 0 ? "\n" : "");
    ep_print_rows(ep_json_get(json, "bookmarks"));
    cJSON_Delete(json);
}

static int info(const ep_arguments *arguments)
{
    ep_open_save opened = {0};
    ep_error error;
    bool is_open = ep_save_open(&opened, arguments->operands[0], EP_STORE_READ, &error);
    if (is_open) {
        print_history(&opened, ep_given(arguments, "json") != NULL);
    }
    ep_save_close(&opened);
    return is_open ? 0 : ep_report(&error);
}

static const ep_option OPTIONS[] = {{.name = "json", .value = NULL, .help = "Print JSON instead of tables."}, {0}};

const ep_subcommand ep_info_subcommand = {
    .name = "info",
    .synopsis = "FILE [--json]",
    .summary = "Lists a save's versions, the stretches of history that it keeps, and its bookmarks.",
    .example = "world.db",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS},
    .run = info,
};
