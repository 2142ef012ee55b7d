#include "server/cli/progress.h"

#include "proto/client/platform.h"

#include <stdio.h>
#include <unistd.h>

/// Work that ends sooner than this shows nothing.
enum {
    INTERVAL_MS = 250
};

static int64_t next_at;
static bool is_shown;

void ep_show_progress(double part)
{
    int64_t now = ep_milliseconds();
    if (now < next_at) {
        return;
    }
    if (next_at != 0 && isatty(STDERR_FILENO)) {
        (void)fprintf(stderr, "\repicycle: %3.0f%%", 100 * part);
        is_shown = true;
    }
    next_at = now + INTERVAL_MS;
}

void ep_end_progress(void)
{
    if (is_shown) {
        (void)fprintf(stderr, "\r%14s\r", "");
    }
    is_shown = false;
}
