// A save that is open for a subcommand, and the moments that people name in it.
#pragma once

#include "server/store/store.h"

#define EP_MOMENT_HELP "A world time, rounded up to a whole tick, or a bookmark."

/// Empty when zeroed.
typedef struct ep_open_save {
    const char *path;
    ep_store *store;
    ep_save_summary history;
} ep_open_save;

/// Close it even if this fails.
bool ep_save_open(ep_open_save *opened, const char *path, ep_store_mode mode, ep_error *error);
void ep_save_close(ep_open_save *opened);

/// Prints the warning of a store that has been read, if it has one, and closes it. It may be NULL.
void ep_close_with_warning(ep_store *store);
/// A bookmark's name, or else a duration. NULL is the end. Text that is neither has the path `option`.
bool ep_save_moment(const ep_open_save *opened, const char *text, const char *option, ep_moment *moment,
                    ep_error *error);
/// The world at such a moment.
ep_world *ep_save_load(const ep_open_save *opened, const char *text, const char *option, ep_error *error);
double ep_save_seconds(const ep_open_save *opened, int64_t tick);
