// SQLite's way to the disk, with a count of what it does and a fault at will.
#pragma once

#include <stdbool.h>

typedef struct disk {
    long reads, changes; ///< So far. A change is a write, a sync, a truncation or a deletion.
    long fails_at;       ///< The change that fails, counted from 1, or 0.
    bool stays_broken;   ///< So do all after it, as if the process had died.
    bool is_torn;        ///< A write that fails has written half, and any other change all.
} disk;

/// Puts itself under every database that is opened from now on.
disk *use_test_disk(void);

/// Runs SQL on a save, with the server's own functions, and returns the first column of its last row, or 0.
double run_sql(const char *path, const char *sql);
