#include "server/cli/archive.h"

#include "server/cli/progress.h"
#include "server/cli/quantities.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <string.h>

bool ep_archive_open(ep_archive *archive, const char *path, ep_store_mode mode, ep_error *error)
{
    archive->path = path;
    archive->store = ep_store_open(path, mode, error);
    if (archive->store == NULL) {
        return false;
    }
    ep_store_show_progress(archive->store, ep_show_progress);
    return (!ep_store_is_empty(archive->store) || EP_FAIL(error, EP_BAD_SAVE, "", "%s: there is no such save", path)) &&
           ep_store_history(archive->store, &archive->history, error);
}

void ep_close_with_warning(ep_store *store)
{
    if (store != NULL && ep_store_warning(store) != NULL) {
        (void)fprintf(stderr, "epicycle: warning: %s\n", ep_store_warning(store));
    }
    ep_store_close(store);
}

void ep_archive_close(ep_archive *archive)
{
    ep_end_progress();
    ep_history_free(&archive->history);
    ep_close_with_warning(archive->store);
    *archive = (ep_archive){0};
}

bool ep_archive_moment(const ep_archive *archive, const char *text, const char *option, ep_moment *moment,
                       ep_error *error)
{
    *moment = EP_THE_END;
    if (text == NULL) {
        return true;
    }
    ep_suggestion suggestion = {.word = text};
    EP_EACH (entry, &archive->history.bookmarks.entries) {
        if (strcmp(entry->bookmark, text) == 0) {
            *moment = (ep_moment){entry->tick, entry->seq};
            return true;
        }
        ep_suggest(&suggestion, entry->bookmark);
    }
    double seconds;
    if (!ep_parse_duration(text, &seconds, error)) {
        return EP_INVALID(error, option, "%s, or name a bookmark%s", error->message, suggestion.hint);
    }
    moment->tick = ep_instant_ceiling(ep_instant_from_seconds(seconds, archive->history.tick_hz));
    return true;
}

ep_world *ep_archive_load(const ep_archive *archive, const char *text, const char *option, ep_error *error)
{
    ep_moment moment;
    ep_world *world =
        ep_archive_moment(archive, text, option, &moment, error) ? ep_store_load(archive->store, moment, error) : NULL;
    ep_end_progress();
    return world;
}

double ep_archive_seconds(const ep_archive *archive, int64_t tick)
{
    return ep_instant_seconds(ep_at_tick(tick), archive->history.tick_hz);
}
