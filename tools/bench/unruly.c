// The real server among 100,000 objects, with eight clients that take all that they can, and one that behaves.
#include <arpa/inet.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "epicycle/client.h"
#include "epicycle/limits.h"
#include "proto/client/platform.h"
#include "sim/base/keyed_sort.h"
#include "sim/base/text.h"
#include "tools/bench/bench.h"
#include "tools/bench/host.h"

enum {
    OBJECTS = 100000,
    CONNECTIONS = EP_MAX_CONNECTIONS_PER_ACCOUNT,
    PAUSE_MS = 5 ///< Between one round of an unruly client's requests and the next.
};

typedef struct habit {
    const char *method;
    const char *params; ///< NULL for 16 KB of data.
    int in_a_list;      ///< So many calls in one line, or 0 for a plain request.
    bool reconnects;
} habit;

static const habit HABITS[] = {
    {.method = "system.list", .params = "\"frame\": \"Sun\", \"radius\": 5e17, \"limit\": 10000", .in_a_list = 100},
    {.method = "entity.list", .params = "\"limit\": 10000"},
    {.method = "terrain.patch", .params = "\"body\": \"Moon\", \"spacing\": 9, \"side\": 65"},
    {.method = "watch", .params = "\"frame\": \"Earth\", \"map\": true, \"limit\": 10000, \"rate\": 1000"},
    {.method = "no.such.method", .params = "", .in_a_list = 100, .reconnects = true},
    {.method = "world.get", .params = "", .in_a_list = 100},
    {.method = "maneuver.add",
     .params = "\"entity\": \"bot-7\", \"trigger\": {\"time\": 1e6}, \"delta_v\": {\"normal\": 0.01}",
     .in_a_list = 100},
    {.method = "message.send"},
};

static char *line_for(const habit *vice)
{
    static char data[16100];
    ep_format(data, sizeof data, "\"data\": \"%16000s\"", "");
    const char *params = vice->params != NULL ? vice->params : data;
    char *line = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&line, &size);
    for (int i = 0; i == 0 || i < vice->in_a_list; i++) {
        (void)fputs(i > 0 ? "," : vice->in_a_list > 0 ? "[" : "", text);
        (void)fprintf(text, "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"%s\", \"params\": {%s}}", vice->method,
                      params);
    }
    (void)fputs(vice->in_a_list > 0 ? "]\n" : "\n", text);
    (void)fclose(text);
    return line;
}

/// Each comes from a loopback address of its own, as it would from a home of its own.
static int greet(const bench_host *host, const habit *vice, const char *token)
{
    struct sockaddr_in home = {.sin_family = AF_INET,
                               .sin_addr.s_addr = htonl(INADDR_LOOPBACK + 1 + (uint32_t)(vice - HABITS))};
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
                                  .sin_port = htons((uint16_t)strtol(strchr(host->address, ':') + 1, NULL, 10))};
    int link = socket(AF_INET, SOCK_STREAM, 0);
    bench_require(bind(link, (struct sockaddr *)&home, sizeof home) == 0 &&
                      connect(link, (struct sockaddr *)&address, sizeof address) == 0,
                  "cannot connect");
    dprintf(
        link,
        "{\"jsonrpc\": \"2.0\", \"id\": 0, \"method\": \"hello\", \"params\": {\"protocol\": 1, \"token\": \"%s\"}}\n",
        token);
    return link;
}

/// Sends whenever a socket has room, and throws away what comes back. It runs until it is killed.
static void misbehave(const bench_host *host, const habit *vice, const char *token)
{
    static char discarded[1 << 20];
    char *line = line_for(vice);
    size_t size = strlen(line);
    int links[CONNECTIONS];
    size_t sent[CONNECTIONS] = {0};
    for (int i = 0; i < CONNECTIONS; i++) {
        links[i] = greet(host, vice, token);
    }
    for (;; poll(NULL, 0, PAUSE_MS)) {
        for (int i = 0; i < CONNECTIONS; i++) {
            ssize_t written = send(links[i], line + sent[i], size - sent[i], MSG_DONTWAIT | MSG_NOSIGNAL);
            sent[i] = (sent[i] + (written > 0 ? (size_t)written : 0)) % size;
            ssize_t got = recv(links[i], discarded, sizeof discarded, MSG_DONTWAIT);
            if (got == 0 || (got > 0 && vice->reconnects)) {
                close(links[i]);
                links[i] = greet(host, vice, token);
                sent[i] = 0;
            }
        }
    }
}

static pid_t start_unruly(const bench_host *host, size_t number)
{
    char account[32];
    ep_format(account, sizeof account, "bot-%zu", number + 1);
    char *token = bench_token("player", account);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)signal(SIGPIPE, SIG_IGN);
        misbehave(host, &HABITS[number], token);
    }
    bench_require(process > 0, "cannot start a process");
    free(token);
    return process;
}

static void place_in_orbit(FILE *file, ep_random *random, int number)
{
    (void)number;
    (void)fprintf(file, "\"class\": \"shuttle\", ");
    bench_put_orbit(file, random);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/// It keeps a watch, and asks for its own ship 50 times a second. The game's controller reads beside it.
static void behave(ep_client *client, ep_client *controller, const char *when, double seconds)
{
    ep_keyed_list waits = {0};
    double snapshots = 0;
    int64_t tick = -1;
    double start = seconds_now();
    double asked_at = 0;
    uint64_t awaited = 0;
    while (seconds_now() < start + seconds || awaited != 0) {
        if (awaited == 0 && seconds_now() > asked_at + 0.02) {
            asked_at = seconds_now();
            awaited = ep_client_send(client, "entity.get", "{\"entity\": \"bot-0\"}", &(ep_error){0});
        }
        const ep_message *message = ep_client_poll(client, 2);
        bench_require(message->kind != EP_MESSAGE_CLOSED && message->kind != EP_MESSAGE_ERROR, "%s",
                      message->error.message);
        if (message->kind == EP_MESSAGE_RESULT && message->request == awaited) {
            EP_PUSH(&waits, (ep_keyed_id){seconds_now() - asked_at, waits.count});
            awaited = 0;
        } else if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT && message->tick != tick) {
            tick = message->tick;
            snapshots++;
        }
        bench_require(ep_client_poll(controller, 0)->kind != EP_MESSAGE_CLOSED, "the controller was dropped");
    }
    ep_keyed_sort(&waits);
    bench_figure(when, "%.1f snapshots a second; of %zu queries, half in %.1f ms, 99%% in %.1f and all in %.1f",
                 snapshots / (seconds_now() - start), waits.count, 1e3 * waits.items[waits.count / 2].key,
                 1e3 * waits.items[waits.count * 99 / 100].key, 1e3 * waits.items[waits.count - 1].key);
    ep_keyed_list_free(&waits);
}

static ep_client *join(const bench_host *host, const char *token)
{
    ep_error error;
    ep_client *client =
        ep_client_connect(&(ep_client_options){.server = host->address, .token = token, .udp = true}, &error);
    bench_require(client != NULL, "%s", error.message);
    return client;
}

static double charged_seconds(const bench_host *host)
{
    char *metrics = bench_scrape(host);
    double seconds = bench_metric(metrics, "charged_seconds_total");
    free(metrics);
    return seconds;
}

void bench_unruly(void)
{
    double seconds = bench_seconds(60);
    printf("a client that behaves, among 100,000 objects, for %g s\n", seconds);
    bench_write_world("", 1 + EP_COUNT(HABITS), place_in_orbit, OBJECTS);
    bench_host host = bench_start_host();
    char *token = bench_token("player", "bot-0");
    ep_client *client = join(&host, token);
    ep_client *controller = join(&host, host.admin_token);
    ep_error error;
    bench_require(ep_client_call(client, "watch", "{\"entity\": \"bot-0\", \"encoding\": \"binary\"}", &error) != NULL,
                  "%s", error.message);
    behave(client, controller, "alone", seconds / 6);

    pid_t unruly[EP_COUNT(HABITS)];
    double charged = charged_seconds(&host);
    double processor = bench_processor_seconds(&host);
    double start = seconds_now();
    for (size_t i = 0; i < EP_COUNT(HABITS); i++) {
        unruly[i] = start_unruly(&host, i);
    }
    behave(client, controller, "beside eight unruly clients", seconds);
    bench_figure("the server's processor time, and what it charged", "%.0f%% and %.0f%% of a core",
                 100 * (bench_processor_seconds(&host) - processor) / (seconds_now() - start),
                 100 * (charged_seconds(&host) - charged) / (seconds_now() - start));
    bench_figure("resident", "%.0f MiB", bench_resident_bytes(&host) / 0x1p20);
    for (size_t i = 0; i < EP_COUNT(HABITS); i++) {
        kill(unruly[i], SIGKILL);
        waitpid(unruly[i], NULL, 0);
    }
    ep_client_close(client);
    ep_client_close(controller);
    free(token);
    bench_stop_host(&host);
}
