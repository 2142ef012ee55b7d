#include "tools/bench/bench.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "proto/json/codec.h"
#include "proto/json/world_file.h"
#include "sim/world/commands.h"

enum {
    MOST_TURNS = 64,
    LONGEST_JSON = 8192
};

static int compare_seconds(const void *left, const void *right)
{
    return EP_ORDER(*(const double *)left, *(const double *)right);
}

static double median(double *seconds, int count)
{
    qsort(seconds, (size_t)count, sizeof *seconds, compare_seconds);
    return seconds[count / 2];
}

bench_times bench_race(int turns, bench_side *ours, bench_side *theirs, void *context)
{
    double own[MOST_TURNS + 1];
    double peer[MOST_TURNS + 1];
    bench_require(turns <= MOST_TURNS, "too many turns");
    for (int turn = 0; turn <= turns; turn++) {
        own[turn] = ours(context);
        peer[turn] = theirs(context);
    }
    return (bench_times){median(own + 1, turns), median(peer + 1, turns)};
}

double bench_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double bench_heap(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void print_time(double seconds)
{
    if (seconds < 1e-5) {
        printf("%8.1f ns", seconds * 1e9);
    } else if (seconds < 5e-4) {
        printf("%8.1f us", seconds * 1e6);
    } else if (seconds < 5) {
        printf("%8.2f ms", seconds * 1e3);
    } else {
        printf("%8.1f s ", seconds);
    }
}

void bench_compare(const char *workload, const char *peer, bench_times times)
{
    printf("%-52s", workload);
    print_time(times.ours);
    printf("   %-24s", peer);
    print_time(times.theirs);
    printf(" %7.3gx\n", times.theirs / times.ours);
}

void bench_figure(const char *what, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("  %-50s", what);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
}

void bench_require(bool holds, const char *format, ...)
{
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        (void)vfprintf(stderr, format, arguments);
        (void)fputc('\n', stderr);
        va_end(arguments);
        exit(1);
    }
}

__attribute__((format(printf, 2, 0))) static size_t write_object(char *json, const char *format, va_list arguments)
{
    int length = vsnprintf(json + 1, LONGEST_JSON - 1, format, arguments);
    bench_require(length < LONGEST_JSON - 2, "the JSON is too long");
    json[0] = '{';
    memcpy(json + 1 + length, "}", 2);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return (size_t)length + 2;
}

ep_world *bench_world(const char *format, ...)
{
    char json[LONGEST_JSON];
    va_list arguments;
    va_start(arguments, format);
    size_t size = write_object(json, format, arguments);
    va_end(arguments);
    return bench_read_world(json, size);
}

ep_world *bench_read_world(const char *json, size_t size)
{
    ep_error error;
    ep_world_file file = {0};
    bool is_read = ep_world_file_read(&file, "bench", json, size, EP_WITH_BUNDLED, &error);
    ep_world *world = is_read ? ep_world_file_create(&file, &error) : NULL;
    bench_require(world != NULL, "%s", error.message);
    ep_world_file_free(&file);
    return world;
}

ep_id bench_apply(ep_world *world, const char *method, const char *format, ...)
{
    char json[LONGEST_JSON];
    va_list arguments;
    va_start(arguments, format);
    write_object(json, format, arguments);
    va_end(arguments);
    ep_error error;
    ep_command command = {0};
    ep_arena arena = {0};
    ep_id made = 0;
    bool is_applied =
        ep_read_command(method, json, &command, &arena, &error) && ep_world_apply(world, &command, &made, &error);
    bench_require(is_applied, "%s %s: %s: %s", method, json, error.path, error.message);

    ep_arena_free(&arena);
    return made;
}

ep_entity_info bench_entity(ep_world *world, ep_id id)
{
    ep_entity_info info;
    ep_error error;
    bench_require(ep_world_get_entity(world, id, NULL, &info, &error), "%s", error.message);
    return info;
}

void bench_advance(ep_world *world, int64_t ticks)
{
    size_t events;
    ep_world_advance(world, ep_world_tick(world) + ticks, SIZE_MAX);
    ep_world_take_events(world, &events);
}
