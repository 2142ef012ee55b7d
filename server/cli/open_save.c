#include "server/cli/open_save.h"

#include "server/cli/progress.h"
#include "server/cli/quantities.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <string.h>

bool ep_save_open(ep_open_save *opened, const char *path, ep_store_mode mode, ep_error *error)
{
    opened->path = path;
    opened->store = ep_store_open(path, mode, error);
    if (opened->store == NULL) {
        return false;
    }
    ep_store_show_progress(opened->store, ep_show_progress);
    return (!ep_store_is_empty(opened->store) || EP_FAIL(error, EP_BAD_SAVE, "", "%s: there is no such save", path)) &&
           ep_store_summarize(opened->store, &opened->history, error);
}

void ep_close_with_warning(ep_store *store)
{
    if (store != NULL && ep_store_warning(store) != NULL) {
        (void)fprintf(stderr, "epicycle: warning: %s\n", ep_store_warning(store));
    }
    ep_store_close(store);
}

void ep_save_close(ep_open_save *opened)
{
    ep_end_progress();
    ep_save_summary_free(&opened->history);
    ep_close_with_warning(opened->store);
    *opened = (ep_open_save){0};
}

bool ep_save_moment(const ep_open_save *opened, const char *text, const char *option, ep_moment *moment,
                    ep_error *error)
{
    *moment = EP_THE_END;
    if (text == NULL) {
        return true;
    }
    ep_suggestion suggestion = {.word = text};
    EP_EACH (entry, &opened->history.bookmarks.entries) {
        if (strcmp(entry->bookmark, text) == 0) {
            *moment = (ep_moment){.tick = entry->tick, .seq = entry->seq};
            return true;
        }
        ep_suggest(&suggestion, entry->bookmark);
    }
    double seconds;
    if (!ep_parse_duration(text, &seconds, error)) {
        return EP_INVALID(error, option, "%s, or name a bookmark%s", error->message, suggestion.hint);
    }
    moment->tick = ep_instant_ceiling(ep_instant_from_seconds(seconds, opened->history.tick_hz));
    return true;
}

ep_world *ep_save_load(const ep_open_save *opened, const char *text, const char *option, ep_error *error)
{
    ep_moment moment;
    ep_world *world =
        ep_save_moment(opened, text, option, &moment, error) ? ep_store_load(opened->store, moment, error) : NULL;
    ep_end_progress();
    return world;
}

double ep_save_seconds(const ep_open_save *opened, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), opened->history.tick_hz);
}
