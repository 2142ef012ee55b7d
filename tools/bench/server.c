// The real server, with 1,000 bots on loopback and a save, and then the verified replay of that save.
#include <math.h>
#include <stdlib.h>

#include "proto/client/platform.h"
#include "sim/base/text.h"
#include "tools/bench/bench.h"
#include "tools/bench/host.h"
#include "tools/bench/staleness_probe.h"

enum {
    BOTS = 1000,
    OBJECTS = 100000,
    SETTLING_SECONDS = 60 ///< For the bots to be told of all that they see.
};

/// In rows of 32, 5 m apart, on natural ground.
static void put_walker(FILE *file, double latitude, int number)
{
    (void)fprintf(
        file,
        "\"class\": \"character\", \"surface\": {\"body\": \"Earth\", \"latitude_deg\": %.7f, \"longitude_deg\": %.7f}",
        latitude + 4.5e-5 * (number % 32), 20 + 4.5e-5 * floor(number / 32.0));
}

/// The probe, who is bot 0, is in the middle.
static int from_the_middle(int number)
{
    return (number + 527) % (BOTS + 1);
}

/// Half fly shuttles of their own in low orbits. Half walk, in ten places.
static void place_apart(FILE *file, ep_random *random, int number)
{
    number = from_the_middle(number);
    if (number % 2 == 0) {
        (void)fprintf(file, "\"class\": \"shuttle\", ");
        bench_put_orbit(file, random);
    } else {
        put_walker(file, number / 2 % 10, number / 20);
    }
}

static void place_together(FILE *file, ep_random *random, int number)
{
    (void)random;
    put_walker(file, 0, from_the_middle(number));
}

/// What the server says of itself at one moment.
typedef struct reading {
    double wall, time, ticks, quick_ticks, work, sent, packets, lost, saved, resident, processor;
} reading;

static reading read_server(const bench_host *host)
{
    char *metrics = bench_scrape(host);
    reading now = {
        .wall = (double)ep_milliseconds() / 1000,
        .time = bench_metric(metrics, "world_time_seconds"),
        .ticks = bench_metric(metrics, "tick_seconds_count"),
        .quick_ticks = bench_metric(metrics, "tick_seconds_bucket{le=\"0.0078125\"}"),
        .work = bench_metric(metrics, "tick_seconds_sum"),
        .sent = bench_metric(metrics, "sent_bytes_total{transport=\"stream\"}") +
                bench_metric(metrics, "sent_bytes_total{transport=\"udp\"}"),
        .packets = bench_metric(metrics, "packets_sent_total"),
        .lost = bench_metric(metrics, "packets_lost_total"),
        .saved = bench_metric(metrics, "save_bytes"),
        .resident = bench_resident_bytes(host),
        .processor = bench_processor_seconds(host),
    };
    free(metrics);
    return now;
}

static void print_readings(reading first, reading middle, reading last)
{
    double seconds = last.wall - first.wall;
    double ticks = 64 * (last.time - first.time);
    bench_figure("ticks a second", "%.2f", ticks / seconds);
    bench_figure("processor time for each player and second", "%.0f us",
                 1e6 * (last.processor - first.processor) / seconds / BOTS);
    bench_figure("mean work of a tick", "%.2f ms", 1000 * (last.work - first.work) / ticks);
    // Ticks that were run together, to catch up, count as slow.
    bench_figure("ticks within 7.8 ms", "%.1f%%", 100 * (last.quick_ticks - first.quick_ticks) / ticks);
    bench_figure("to each client", "%.0f kbit/s in %.1f packets a second, %.2f%% lost",
                 8e-3 * (last.sent - first.sent) / seconds / BOTS, (last.packets - first.packets) / seconds / BOTS,
                 100 * (last.lost - first.lost) / (last.packets - first.packets));
    bench_figure("resident at the start, middle and end", "%.0f, %.0f and %.0f MiB", first.resident / 0x1p20,
                 middle.resident / 0x1p20, last.resident / 0x1p20);
    bench_figure("growth of the save", "%.1f GB a day", (last.saved - first.saved) / seconds * 86400 / 1e9);
}

static void replay(double served)
{
    int64_t start = ep_milliseconds();
    bench_child check = bench_start((const char *[]){bench_program(), "replay", BENCH_SAVE, "--verify", NULL});
    bench_await(check, "verified to");
    bench_finish(check);
    bench_compare("its verified replay", "its own wall time",
                  (bench_times){(double)(ep_milliseconds() - start) / 1000, served});
}

static void watch_server(const bench_host *host, double seconds)
{
    char *player = bench_token("player", "bot-0");
    bench_probe *probe = bench_probe_join(host->address, player, "bot-0");
    bench_probe_watch(probe, SETTLING_SECONDS, false);
    reading first = read_server(host);
    bench_probe_watch(probe, seconds / 2, true);
    reading middle = read_server(host);
    bench_probe_watch(probe, seconds / 2, true);
    print_readings(first, middle, read_server(host));
    bench_probe_leave(probe);
    free(player);
}

static void run(const char *title, bench_placer *place)
{
    double seconds = bench_seconds(300);
    char duration[32];
    printf("%s, for %g s\n", title, seconds);
    // One player more than there are bots, who is the probe.
    bench_write_world("", BOTS + 1, place, OBJECTS);
    bench_host host = bench_start_host();
    int64_t start = ep_milliseconds();
    ep_format(duration, sizeof duration, "%g", SETTLING_SECONDS + seconds + 3);
    bench_child bots = bench_start((const char *[]){bench_program(), "bots", "1000", "--for", duration, "--server",
                                                    host.address, "--db", BENCH_SAVE, NULL});
    bench_await(bots, "have joined");
    watch_server(&host, seconds);
    bench_figure("the bots say", "%s", bench_await(bots, "bots for"));
    bench_finish(bots);
    double served = (double)(ep_milliseconds() - start) / 1000;
    bench_stop_host(&host);
    replay(served);
}

void bench_server(void)
{
    run("the server, with 1,000 bots that walk and fly among 100,000 objects", place_apart);
}

void bench_crowd(void)
{
    run("the same, with all of them walking in one frame", place_together);
}
