// Runs the rows that are named, or all of them. docs/performance.md describes each.
#include <stdio.h>
#include <string.h>

#include "sim/base/memory.h"
#include "tools/bench/bench.h"

static const struct {
    const char *name;
    bench_row *run;
} ROWS[] = {
    {"ellipses", bench_ellipses},   {"hyperbolas", bench_hyperbolas},
    {"flight", bench_flight},       {"hover", bench_hover},
    {"autopilot", bench_autopilot}, {"cabins", bench_cabins},
    {"walkers", bench_walkers},     {"decks", bench_decks},
    {"views", bench_views},         {"workers", bench_workers},
    {"battle", bench_battle},       {"melee", bench_melee},
    {"idlers", bench_idlers},       {"year", bench_year},
    {"server", bench_server},       {"crowd", bench_crowd},
    {"unruly", bench_unruly},       {"batches", bench_batches},
    {"events", bench_events},       {"scripts", bench_scripts},
    {"transfers", bench_transfers}, {"shots", bench_shots},
    {"cluster", bench_cluster},
};

static bench_row *row_named(const char *name)
{
    for (size_t i = 0; i < EP_COUNT(ROWS); i++) {
        if (strcmp(ROWS[i].name, name) == 0) {
            return ROWS[i].run;
        }
    }
    bench_require(false, "there is no row \"%s\": docs/performance.md lists them", name);
    return NULL;
}

int main(int count, char **arguments)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++) {
        row_named(arguments[i])();
    }
    for (size_t i = 0; count == 1 && i < EP_COUNT(ROWS); i++) {
        ROWS[i].run();
    }
    return 0;
}
