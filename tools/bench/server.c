// The real server, with 1,000 bots on loopback and a save, and then the verified replay of that save.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/client/platform.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/math/elementary.h"
#include "tools/bench/bench.h"
#include "tools/bench/child.h"
#include "tools/bench/witness.h"

enum {
    BOTS = 1000,
    OBJECTS = 100000,
    SETTLING_SECONDS = 60 ///< For the bots to be told of all that they see.
};

static const char SAVE[] = "build/bench/world.db";
static const char WORLD[] = "build/bench/world.json";

typedef void placer(FILE *file, ep_random *random, int number);

static void put_orbit(FILE *file, ep_random *random)
{
    double altitude = ep_random_between(random, 4e5, 2e6);
    double tilt = ep_degrees(acos(ep_random_between(random, -1, 1)));
    double node = ep_random_between(random, 0, 360);
    (void)fprintf(file,
                  "\"frame\": \"Earth\", \"orbit\": {\"altitude\": %.0f, \"inclination_deg\": %f, "
                  "\"ascending_node_deg\": %f, \"true_anomaly_deg\": %f}",
                  altitude, tilt, node, ep_random_between(random, 0, 360));
}

/// In rows of 32, 5 m apart, on natural ground.
static void put_walker(FILE *file, double latitude, int number)
{
    (void)fprintf(
        file,
        "\"class\": \"character\", \"surface\": {\"body\": \"Earth\", \"latitude_deg\": %.7f, \"longitude_deg\": %.7f}",
        latitude + 4.5e-5 * (number % 32), 20 + 4.5e-5 * floor(number / 32.0));
}

/// Half fly shuttles of their own in low orbits. Half walk, in ten places.
static void place_apart(FILE *file, ep_random *random, int number)
{
    if (number % 2 == 0) {
        (void)fprintf(file, "\"class\": \"shuttle\", ");
        put_orbit(file, random);
    } else {
        put_walker(file, number / 2 % 10, number / 20);
    }
}

static void place_together(FILE *file, ep_random *random, int number)
{
    (void)random;
    put_walker(file, 0, number);
}

/// One player more than there are bots, who is the witness.
static void write_world(placer *place)
{
    ep_random random = {8};
    FILE *file = fopen(WORLD, "w");
    bench_require(file != NULL, "cannot write %s", WORLD);
    (void)fprintf(file, "{\"commands\": [\n");
    for (int i = 0; i <= BOTS + OBJECTS; i++) {
        (void)fprintf(file, "{\"method\": \"entity.spawn\", \"params\": {");
        if (i <= BOTS) {
            // The witness, who is bot 0, is in the middle.
            (void)fprintf(file, "\"name\": \"bot-%d\", \"owner\": \"bot-%d\", ", i, i);
            place(file, &random, (i + 527) % (BOTS + 1));
        } else {
            put_orbit(file, &random);
        }
        (void)fprintf(file, "}}%s\n", i < BOTS + OBJECTS ? "," : "]}");
    }
    bench_require(fclose(file) == 0, "cannot write %s", WORLD);
}

/// What the server says of itself at one moment.
typedef struct reading {
    double wall, time, ticks, quick_ticks, work, sent, packets, lost, saved, resident;
} reading;

static double resident_bytes(pid_t process)
{
    char path[64];
    char line[128] = "";
    ep_format(path, sizeof path, "/proc/%d/statm", (int)process);
    FILE *file = fopen(path, "r");
    bench_require(file != NULL && fgets(line, sizeof line, file) != NULL && fclose(file) == 0, "cannot read %s", path);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static double metric(bench_child scrape, const char *name)
{
    const char *line = bench_await(scrape, name);
    return line[0] == '#' ? metric(scrape, name) : strtod(strrchr(line, ' '), NULL);
}

static reading read_server(pid_t process, const char *address, const char *token)
{
    char url[128];
    ep_format(url, sizeof url, "http://%s/metrics", address);
    bench_child scrape =
        bench_start((const char *[]){"curl", "-fsS", "--noproxy", "*", "--oauth2-bearer", token, url, NULL});
    reading now = {.resident = resident_bytes(process)};
    now.quick_ticks = metric(scrape, "tick_seconds_bucket{le=\"0.0078125\"}");
    now.wall = (double)ep_milliseconds() / 1000;
    now.work = metric(scrape, "tick_seconds_sum");
    now.ticks = metric(scrape, "tick_seconds_count");
    now.time = metric(scrape, "world_time_seconds");
    now.sent = metric(scrape, "sent_bytes_total{transport=\"stream\"}");
    now.sent += metric(scrape, "sent_bytes_total{transport=\"udp\"}");
    now.packets = metric(scrape, "packets_sent_total");
    now.lost = metric(scrape, "packets_lost_total");
    now.saved = metric(scrape, "save_bytes");
    bench_finish(scrape);
    return now;
}

static void print_readings(reading first, reading middle, reading last)
{
    double seconds = last.wall - first.wall;
    double ticks = 64 * (last.time - first.time);
    bench_figure("ticks a second", "%.2f", ticks / seconds);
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
    bench_child check = bench_start((const char *[]){PROGRAM, "replay", SAVE, "--verify", NULL});
    bench_await(check, "verified to");
    bench_finish(check);
    bench_compare("its verified replay", "its own wall time",
                  (bench_times){(double)(ep_milliseconds() - start) / 1000, served});
}

static char *token_for(const char *role, const char *account)
{
    bench_child maker =
        bench_start((const char *[]){PROGRAM, "token", "--role", role, "--account", account, "--db", SAVE, NULL});
    char *token = ep_text_copy(bench_await(maker, "."));
    bench_finish(maker);
    return token;
}

static void watch_server(pid_t process, const char *address, double seconds)
{
    char *admin = token_for("admin", "bench");
    char *player = token_for("player", "bot-0");
    bench_witness *witness = bench_witness_join(address, player, "bot-0");
    bench_witness_watch(witness, SETTLING_SECONDS, false);
    reading first = read_server(process, address, admin);
    bench_witness_watch(witness, seconds / 2, true);
    reading middle = read_server(process, address, admin);
    bench_witness_watch(witness, seconds / 2, true);
    print_readings(first, middle, read_server(process, address, admin));
    bench_witness_leave(witness);
    free(admin);
    free(player);
}

static void run(const char *title, placer *place)
{
    const char *given = getenv("BENCH_SECONDS");
    double seconds = given != NULL ? strtod(given, NULL) : 300;
    char address[64];
    char duration[32];
    printf("%s, for %g s\n", title, seconds);
    write_world(place);
    bench_finish(
        bench_start((const char *[]){"rm", "-f", SAVE, "build/bench/world.db-wal", "build/bench/world.db-shm", NULL}));
    bench_child server =
        bench_start((const char *[]){PROGRAM, "serve", WORLD, "--db", SAVE, "--listen", "127.0.0.1:0", NULL});
    ep_format(address, sizeof address, "%s", strstr(bench_await(server, "listening on "), "127."));
    int64_t start = ep_milliseconds();
    ep_format(duration, sizeof duration, "%g", SETTLING_SECONDS + seconds + 3);
    bench_child bots = bench_start(
        (const char *[]){PROGRAM, "bots", "1000", "--for", duration, "--server", address, "--db", SAVE, NULL});
    bench_await(bots, "have joined");
    watch_server(server.process, address, seconds);
    bench_figure("the bots say", "%s", bench_await(bots, "bots for"));
    bench_finish(bots);
    kill(server.process, SIGTERM);
    double served = (double)(ep_milliseconds() - start) / 1000;
    bench_finish(server);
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
