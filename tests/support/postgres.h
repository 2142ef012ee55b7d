// A real PostgreSQL in the test's sandbox, and real nodes that use it.
#pragma once

#include "tests/support/program.h"

typedef struct database {
    pid_t process; ///< 0 while it is stopped.
    uint16_t port;
    char *url;
} database;

/// Enters a sandbox, gives all that run there one secret, and starts a database on a free port of the loopback address.
database *open_database(void);
/// SIGINT shuts it down, and SIGQUIT is a crash.
void stop_database(database *own, int signal_number);
void start_database(database *own);

/// The words that serve a world as this node, from NAME.db.
char *node_arguments(const database *own, const char *world, const char *name, const char *options);
server *start_node(const database *own, const char *world, const char *name, const char *options);
/// Asks again and again, until the result has `wanted` at `path`, as `printed` gives it. Returns that result.
cJSON *await_answer(ep_client *client, const char *method, const char *members, const char *path, const char *wanted);

/// The number in an environment variable, or else `usual`.
int count_from(const char *variable, int usual);
