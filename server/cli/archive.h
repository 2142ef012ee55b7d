// A save that is open for a subcommand, and the moments that people name in it.
#pragma once

#include "server/store/store.h"

#define EP_MOMENT_HELP "A world time, rounded up to a whole tick, or a bookmark."

/// Empty when zeroed.
typedef struct ep_archive {
    const char *path;
    ep_store *store;
    ep_history history;
} ep_archive;

/// Close it even if this fails.
bool ep_archive_open(ep_archive *archive, const char *path, ep_store_mode mode, ep_error *error);
void ep_archive_close(ep_archive *archive);

/// Prints the warning of a store that has been read, if it has one, and closes it. It may be NULL.
void ep_close_with_warning(ep_store *store);
/// A bookmark's name, or else a duration. NULL is the end. Text that is neither has the path `option`.
bool ep_archive_moment(const ep_archive *archive, const char *text, const char *option, ep_moment *moment,
                       ep_error *error);
/// The world at such a moment.
ep_world *ep_archive_load(const ep_archive *archive, const char *text, const char *option, ep_error *error);
double ep_archive_seconds(const ep_archive *archive, int64_t tick);
