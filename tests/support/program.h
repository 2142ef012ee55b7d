// The real program, run by a shell in a folder of the test's own.
#pragma once

#include <sys/types.h>

#include "epicycle/client.h"
#include "tests/support/expect.h"
#include "tests/support/values.h"

/// Seconds that a test waits for anything. It only stops a failure from hanging: no test is about speed.
#define PATIENCE 60

/// How many rounds a test of many makes: `all` if LONG_TESTS is set, as `tools/soak` does, and otherwise `few`.
int rounds(int few, int all);

/// Moves to a new, empty folder, which goes when the test ends, and puts `epicycle` on the path.
void enter_sandbox(void);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_file(const char *path, const char *contents);
char *read_file(const char *path);

void copy_file(const char *from, const char *to);

typedef struct outcome {
    int status;
    char *out, *err;
} outcome;

PRINTF(1) outcome shell(const char *format, ...);

/// The standard output of a command that must succeed.
PRINTF(1) char *output_of(const char *format, ...);

/// Requires a command to exit with `status`, print no result, and say `part` in its error.
void expect_failure(int status, const char *command, const char *part);

/// The last line of some output, parsed.
cJSON *last_line(const char *lines);

typedef struct server {
    pid_t process; ///< 0 once it has ended.
    char *address;
    char *greeting; ///< Its standard output.
} server;

/// Runs `epicycle serve` with these arguments on a free port of the loopback address, until it listens.
server *start_server(const char *arguments);

/// The same with these variables, as NAME=VALUE, and with no --listen but what those or the words give.
server *start_program(const char *variables, const char *words);
/// Waits until a file that something else is writing holds `part`, and returns all of it.
char *await_text(const char *path, const char *part);
/// Sends the signal, waits for the end, and returns the exit status, or 128 plus the signal that ended it.
int stop_server(server *host, int signal_number);

/// By the secret of world.db.
char *token_of(const char *role, const char *account);
ep_client *connect_with(ep_client_options options);
/// A client of the account "ada".
ep_client *connect_as(const server *host, const char *role, bool udp);

/// The result of a method that must succeed. The format gives the members of its params.
PRINTF(3) cJSON *ask(ep_client *client, const char *method, const char *format, ...);

/// Warps a paused world to a time, and pauses it again at or soon after that.
void run_until(ep_client *admin, double time);
/// The next message of this kind. It passes over others.
const ep_message *await_message(ep_client *client, ep_message_kind kind);

/// A socket of the test's own on a free port of the loopback address. It never blocks, and is closed with the test.
int bind_loopback(int type, uint16_t *port);
uint16_t port_of(const server *host);
/// A plain TCP socket to the server, which is closed when the test ends.
int open_socket(const server *host);
void send_text(int socket, const char *bytes);

/// Reads until the text so far holds `ending`, or if that is NULL until the server closes the connection.
char *receive_until(int socket, const char *ending);
