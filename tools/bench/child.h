// Another program that a row runs, and talks to through its standard streams.
#pragma once

#include <stdio.h>
#include <sys/resource.h>
#include <sys/types.h>

typedef struct bench_child {
    pid_t process;
    FILE *input, *output; ///< Its output includes its errors.
} bench_child;

/// `words` ends in NULL, and starts with a program on the PATH.
bench_child bench_start(const char *const *words);

/// Its next line that has `part` in it, or else the end of the run. It lasts until the next call.
const char *bench_await(bench_child child, const char *part);

/// Starts a process that adds the rest of its output to a file, so that it never waits on a full pipe.
pid_t bench_keep_output(bench_child child, const char *path);

/// Closes its input, requires it to succeed, and returns what it used.
struct rusage bench_finish(bench_child child);
