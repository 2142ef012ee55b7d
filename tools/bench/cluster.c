// Three real nodes and their PostgreSQL on loopback, with 1,000 crewed ships that go from each to the next.
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <libpq-fe.h>

#include "epicycle/client.h"
#include "proto/client/platform.h"
#include "sim/base/text.h"
#include "tools/bench/bench.h"
#include "tools/bench/host.h"

enum {
    NODES = 3,
    FIRST_PORT = 27777
};

/// A ship goes on `dwell` seconds after it has arrived.
static const char SCRIPT[] =
    "local NEXT = {Earth = 'Moon', Moon = 'Mars', Mars = 'Earth'}\n"
    "local function orbit(n) return {altitude = 1e6 + 2e4 * (n % 100), true_anomaly_deg = n // 100 * 30} end\n"
    "on('start', function() for n = 1, 1000 do\n"
    "  call('entity.spawn', {name = 's' .. n, class = 'shuttle', frame = 'Earth', orbit = orbit(n), data = {n = n, at "
    "= 'Earth'}})\n"
    "  call('entity.spawn', {class = 'character', frame = 's' .. n .. '/interior'})\n"
    "end end)\n"
    "action('go', function() for n = 1, 1000 do call('timer.set', {name = 's' .. n, after = n / 500}) end end)\n"
    "on('timer', function(timer)\n"
    "  local data = call('entity.get', {entity = timer.name}).data\n"
    "  call('entity.set', {entity = timer.name, merge = {at = NEXT[data.at]}})\n"
    "  call('entity.teleport', {entity = timer.name, frame = NEXT[data.at], orbit = orbit(data.n)})\n"
    "end)\n"
    "on('node_entered', function(event)\n"
    "  call('timer.set', {name = event.entity, after = call('data.get', {key = 'dwell'}).value})\n"
    "end)\n";

typedef struct cluster {
    bench_host nodes[NODES];
    ep_client *admins[NODES];
    PGconn *database;
} cluster;

/// Totals so far, over all nodes.
typedef struct reading {
    double wall, arrivals, exchanges, exchange_seconds, node_seconds, database_seconds, log_bytes;
} reading;

static void put_file(const char *folder, const char *name, const char *contents)
{
    FILE *file = fopen(ep_printable_of("%s/%s", folder, name).text, "w");
    bench_require(file != NULL && fputs(contents, file) >= 0 && fclose(file) == 0, "cannot write %s", name);
}

static double seconds_of_process(const char *id)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    bool is_read = clock_getcpuclockid((pid_t)strtol(id, NULL, 10), &clock) == 0 && clock_gettime(clock, &used) == 0;
    return is_read ? (double)used.tv_sec + 1e-9 * (double)used.tv_nsec : 0;
}

/// A worker that vacuums comes and goes, and is not counted.
static void read_database(PGconn *database, reading *now)
{
    PGresult *rows = PQexec(database, "SELECT pid, pg_current_wal_lsn() - '0/0' FROM pg_stat_activity "
                                      "WHERE pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker'");
    bench_require(PQntuples(rows) > 0, "the database does not answer: %s", PQerrorMessage(database));
    for (int i = 0; i < PQntuples(rows); i++) {
        now->database_seconds += seconds_of_process(PQgetvalue(rows, i, 0));
    }
    now->log_bytes = strtod(PQgetvalue(rows, 0, 1), NULL);
    PQclear(rows);
}

static reading read_cluster(const cluster *own)
{
    reading now = {0};
    for (int i = 0; i < NODES; i++) {
        char *metrics = bench_scrape(&own->nodes[i]);
        now.arrivals += bench_metric(metrics, "cluster_arrivals_total");
        now.exchanges += bench_metric(metrics, "cluster_exchange_seconds_count");
        now.exchange_seconds += bench_metric(metrics, "cluster_exchange_seconds_sum");
        now.node_seconds += bench_metric(metrics, "tick_seconds_sum");
        free(metrics);
    }
    read_database(own->database, &now);
    now.wall = (double)ep_milliseconds() / 1000;
    return now;
}

static void measure(const cluster *own, const char *load)
{
    enum {
        SETTLING_SECONDS = 3
    };
    sleep(SETTLING_SECONDS);
    reading first = read_cluster(own);
    sleep((unsigned)bench_seconds(20));
    reading last = read_cluster(own);
    double node_seconds = NODES * (last.wall - first.wall);
    double exchanges = last.exchanges - first.exchanges;
    bench_figure(ep_printable_of("cluster, %s: hand-offs a second", load).text, "%.0f",
                 NODES * (last.arrivals - first.arrivals) / node_seconds);
    bench_figure("  each node's transactions a second", "%.1f, of %.1f ms", exchanges / node_seconds,
                 1e3 * (last.exchange_seconds - first.exchange_seconds) / exchanges);
    bench_figure("  the database's processor, for each node", "%.2f%% of a core",
                 100 * (last.database_seconds - first.database_seconds) / node_seconds);
    bench_figure("  its write-ahead log, for each node", "%.1f kB a second",
                 1e-3 * (last.log_bytes - first.log_bytes) / node_seconds);
    bench_figure("  each node's own loop", "%.1f%% of a core",
                 100 * (last.node_seconds - first.node_seconds) / node_seconds);
}

static void call(ep_client *admin, const char *method, const char *params)
{
    ep_error error;
    bench_require(ep_client_call(admin, method, params, &error) != NULL, "%s: %s", method, error.message);
}

static void set_dwell(const cluster *own, double seconds)
{
    for (int i = 0; i < NODES; i++) {
        call(own->admins[i], "data.set", ep_printable_of("{\"key\": \"dwell\", \"value\": %g}", seconds).text);
    }
}

static cluster connect_to(const char *folder)
{
    cluster own = {0};
    ep_error error;
    setenv("EPICYCLE_SECRET_FILE", ep_printable_of("%s/secret", folder).text, true);
    for (int i = 0; i < NODES; i++) {
        bench_host *node = &own.nodes[i];
        ep_format(node->address, sizeof node->address, "127.0.0.1:%d", FIRST_PORT + i);
        node->admin_token = bench_token("admin", "bench");
        own.admins[i] =
            ep_client_connect(&(ep_client_options){.server = node->address, .token = node->admin_token}, &error);
        bench_require(own.admins[i] != NULL, "%s", error.message);
    }
    unsetenv("EPICYCLE_SECRET_FILE");
    bench_child reader = bench_start((const char *[]){"cat", ep_printable_of("%s/password", folder).text, NULL});
    own.database = PQconnectdb(ep_printable_of("host=127.0.0.1 port=%d user=epicycle dbname=postgres password=%s",
                                               FIRST_PORT + NODES, bench_await(reader, ""))
                                   .text);
    bench_finish(reader);
    return own;
}

void bench_cluster(void)
{
    // Under root the database runs as another user, who has to get to its folder.
    char folder[] = "/var/tmp/epicycle-bench-XXXXXX";
    bench_require(mkdtemp(folder) != NULL && chmod(folder, 0711) == 0, "cannot make a folder");
    put_file(folder, "game.lua", SCRIPT);
    put_file(folder, "world.json", "{\"script\": \"game.lua\"}");
    bench_child tool = bench_start((const char *[]){"env", ep_printable_of("EPICYCLE=%s", bench_program()).text,
                                                    ep_printable_of("PORT=%d", FIRST_PORT).text, "tools/cluster",
                                                    ep_printable_of("%s/world.json", folder).text, folder, NULL});
    bench_await(tool, "Ctrl-C");
    cluster own = connect_to(folder);
    measure(&own, "idle");
    set_dwell(&own, 1.9);
    call(own.admins[0], "action.call", "{\"name\": \"go\"}");
    measure(&own, "steady");
    set_dwell(&own, 0);
    measure(&own, "flat out");
    for (int i = 0; i < NODES; i++) {
        ep_client_close(own.admins[i]);
        free(own.nodes[i].admin_token);
    }
    PQfinish(own.database);
    kill(tool.process, SIGTERM);
    bench_finish(tool);
    bench_finish(bench_start((const char *[]){"rm", "-r", folder, NULL}));
}
