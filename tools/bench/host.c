#include "tools/bench/host.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/text.h"
#include "sim/math/elementary.h"
#include "tools/bench/bench.h"

const char *bench_program(void)
{
    const char *given = getenv("BENCH_SERVER");
    return given != NULL ? given : PROGRAM;
}

double bench_seconds(double usual)
{
    const char *given = getenv("BENCH_SECONDS");
    return given != NULL ? strtod(given, NULL) : usual;
}

void bench_put_orbit(FILE *file, ep_random *random)
{
    double altitude = ep_random_between(random, 4e5, 2e6);
    double tilt = ep_degrees(acos(ep_random_between(random, -1, 1)));
    double node = ep_random_between(random, 0, 360);
    (void)fprintf(file,
                  "\"frame\": \"Earth\", \"orbit\": {\"altitude\": %.0f, \"inclination_deg\": %f, "
                  "\"ascending_node_deg\": %f, \"true_anomaly_deg\": %f}",
                  altitude, tilt, node, ep_random_between(random, 0, 360));
}

void bench_write_world(const char *members, int players, bench_placer *place, int objects)
{
    ep_random random = {.seed = 8};
    FILE *file = fopen(BENCH_WORLD, "w");
    bench_require(file != NULL, "cannot write %s", BENCH_WORLD);
    (void)fprintf(file, "{%s\"commands\": [\n", members);
    for (int i = 0; i < players + objects; i++) {
        (void)fprintf(file, "{\"method\": \"entity.spawn\", \"params\": {");
        if (i < players) {
            (void)fprintf(file, "\"name\": \"bot-%d\", \"owner\": \"bot-%d\", ", i, i);
            place(file, &random, i);
        } else {
            bench_put_orbit(file, &random);
        }
        (void)fprintf(file, "}}%s\n", i + 1 < players + objects ? "," : "]}");
    }
    bench_require(fclose(file) == 0, "cannot write %s", BENCH_WORLD);
}

char *bench_token(const char *role, const char *account)
{
    bench_child maker = bench_start(
        (const char *[]){bench_program(), "token", "--role", role, "--account", account, "--db", BENCH_SAVE, NULL});
    char *token = ep_text_copy(bench_await(maker, "."));
    bench_finish(maker);
    return token;
}

bench_host bench_start_host(void)
{
    bench_finish(bench_start((const char *[]){"rm", "-f", BENCH_SAVE, BENCH_SAVE "-wal", BENCH_SAVE "-shm", NULL}));
    bench_host host = {.child = bench_start((const char *[]){bench_program(), "serve", BENCH_WORLD, "--db", BENCH_SAVE,
                                                             "--listen", "127.0.0.1:0", NULL})};
    ep_format(host.address, sizeof host.address, "%s", strstr(bench_await(host.child, "listening on "), "127."));
    host.log_reader = bench_keep_output(host.child, "build/bench/server.log");
    host.admin_token = bench_token("admin", "bench");
    return host;
}

void bench_stop_host(bench_host *host)
{
    kill(host->child.process, SIGTERM);
    bench_finish(host->child);
    waitpid(host->log_reader, NULL, 0);
    free(host->admin_token);
}

char *bench_scrape(const bench_host *host)
{
    char url[128];
    ep_format(url, sizeof url, "http://%s/metrics", host->address);
    bench_child curl = bench_start(
        (const char *[]){"curl", "-fsS", "--noproxy", "*", "--oauth2-bearer", host->admin_token, url, NULL});
    char *metrics = NULL;
    size_t size = 0;
    bench_require(getdelim(&metrics, &size, '\0', curl.output) > 0, "the server gave no metrics");
    bench_finish(curl);
    return metrics;
}

double bench_metric(const char *metrics, const char *name)
{
    char start[128];
    ep_format(start, sizeof start, "\nepicycle_%s ", name);
    const char *line = strstr(metrics, start);
    return line != NULL ? strtod(line + strlen(start), NULL) : NAN;
}

double bench_resident_bytes(const bench_host *host)
{
    char path[64];
    char line[128] = "";
    ep_format(path, sizeof path, "/proc/%d/statm", (int)host->child.process);
    FILE *file = fopen(path, "r");
    bench_require(file != NULL && fgets(line, sizeof line, file) != NULL && fclose(file) == 0, "cannot read %s", path);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

double bench_processor_seconds(const bench_host *host)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    bench_require(clock_getcpuclockid(host->child.process, &clock) == 0 && clock_gettime(clock, &used) == 0,
                  "cannot read the server's clock");
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

double bench_thread_seconds(const bench_host *host, bool are_workers)
{
    char pattern[64];
    glob_t found;
    ep_format(pattern, sizeof pattern, "/proc/%d/task/*/stat", (int)host->child.process);
    bench_require(glob(pattern, 0, NULL, &found) == 0, "cannot read %s", pattern);
    double ticks = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[512] = "";
        FILE *file = fopen(found.gl_pathv[i], "r");
        bench_require(file != NULL && fgets(line, sizeof line, file) != NULL && fclose(file) == 0, "cannot read %s",
                      found.gl_pathv[i]);
        // The user's time and the system's are the twelfth and thirteenth fields after the name.
        char *field = strrchr(line, ')');
        for (int skipped = 0; field != NULL && skipped < 12; skipped++) {
            field = strchr(field + 1, ' ');
        }
        bool is_wanted = are_workers ? strstr(line, "(worker)") != NULL : strtol(line, NULL, 10) == host->child.process;
        if (is_wanted && field != NULL) {
            ticks += strtod(field, &field);
            ticks += strtod(field, NULL);
        }
    }
    globfree(&found);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}
