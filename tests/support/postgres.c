#include "tests/support/postgres.h"

#include <libpq-fe.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/memory.h"
#include "tests/support/expect.h"

static uint16_t free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT(probe >= 0 && bind(probe, (struct sockaddr *)&address, size) == 0 &&
           getsockname(probe, (struct sockaddr *)&address, &size) == 0);
    close(probe);
    return ntohs(address.sin_port);
}

void start_database(database *own)
{
    const char *command = text("exec " SOURCE_ROOT "/tools/postgres postgres %d >>postgres.log 2>&1", own->port);
    own->process = fork();
    if (own->process == 0) {
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    for (time_t deadline = time(NULL) + PATIENCE; PQping(own->url) != PQPING_OK; usleep(20000)) {
        REQUIRE(time(NULL) < deadline && waitpid(own->process, NULL, WNOHANG) == 0, "PostgreSQL did not start: %s",
                read_file("postgres.log"));
    }
}

void stop_database(database *own, int signal_number)
{
    kill(own->process, signal_number);
    waitpid(own->process, NULL, 0);
    own->process = 0;
}

static void close_database(void *thing)
{
    database *own = thing;
    if (own->process > 0) {
        stop_database(own, SIGQUIT);
    }
    free(own);
}

database *open_database(void)
{
    enter_sandbox();
    // Under root the database runs as another user, who has to get to its folder.
    EXPECT(chmod(".", 0711) == 0);
    char *secret = output_of("openssl rand -hex 32 | tr -d '\\n'");
    setenv("EPICYCLE_SECRET", secret, true);
    setenv("PGPASSWORD", secret, true);
    uint16_t port = free_port();
    char *url = text("postgresql://epicycle@127.0.0.1:%d/postgres", port);
    database *own = keep(EP_NEW(database), close_database);
    *own = (database){.port = port, .url = url};
    start_database(own);
    return own;
}

char *node_arguments(const database *own, const char *world, const char *name, const char *options)
{
    return text("%s --db %s.db --threads 1 --cluster %s --node %s %s", world, name, own->url, name, options);
}

server *start_node(const database *own, const char *world, const char *name, const char *options)
{
    return start_server(node_arguments(own, world, name, options));
}

cJSON *await_answer(ep_client *client, const char *method, const char *members, const char *path, const char *wanted)
{
    const char *params = json_text("{%s}", members);
    for (time_t deadline = time(NULL) + PATIENCE;; usleep(10000)) {
        ep_error error;
        const char *answer = ep_client_call(client, method, params, &error);
        cJSON *result = answer != NULL ? parsed(answer) : NULL;
        if (json_at(result, path) != NULL && strcmp(printed(json_at(result, path)), json_text("%s", wanted)) == 0) {
            return result;
        }
        REQUIRE(time(NULL) < deadline, "%s never had %s at %s: %s", method, wanted, path,
                answer != NULL ? answer : error.message);
    }
}

int count_from(const char *variable, int usual)
{
    const char *given = getenv(variable);
    return given != NULL ? (int)strtol(given, NULL, 10) : usual;
}
