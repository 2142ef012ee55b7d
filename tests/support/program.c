#include "tests/support/program.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/bytes.h"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int rounds(int few, int all)
{
    return getenv("LONG_TESTS") != NULL ? all : few;
}

void enter_sandbox(void)
{
    char *folder = text("%s/epicycle-test-XXXXXX", getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp");
    EXPECT(mkdtemp(folder) != NULL && chdir(folder) == 0);
    keep(folder, remove_folder);
    setenv("PATH", text("%s:%s", dirname(text("%s", PROGRAM)), getenv("PATH")), true);
    for (char **variable = environ; *variable != NULL;) {
        if (strncmp(*variable, "EPICYCLE_", 9) == 0 || strncmp(*variable, "AGONES_", 7) == 0) {
            unsetenv(text("%.*s", (int)strcspn(*variable, "="), *variable));
            variable = environ;
        } else {
            variable++;
        }
    }
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *out = fopen(path, "wb");
    REQUIRE(out != NULL && fwrite(bytes, 1, size, out) == size && fclose(out) == 0, "cannot write %s", path);
}

void write_file(const char *path, const char *contents)
{
    write_bytes(path, contents, strlen(contents));
}

char *receive_until(int socket, const char *ending)
{
    ep_bytes all = {0};
    char block[4096];
    ssize_t size = 1;
    while (size > 0 &&
           (ending == NULL || all.count == 0 || memmem(all.items, all.count, ending, strlen(ending)) == NULL)) {
        REQUIRE(poll(&(struct pollfd){socket, POLLIN}, 1, 1000 * PATIENCE) == 1, "nothing came after %zu bytes",
                all.count);
        size = read(socket, block, sizeof block);
        ep_put_bytes(&all, block, size > 0 ? (size_t)size : 0);
    }
    ep_put_bytes(&all, "", 1);
    return keep(all.items, free);
}

char *read_file(const char *path)
{
    int file = open(path, O_RDONLY);
    REQUIRE(file >= 0, "cannot read %s", path);
    char *contents = receive_until(file, NULL);
    close(file);
    return contents;
}

void copy_file(const char *from, const char *to)
{
    int in = open(from, O_RDONLY);
    int out = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    char block[1 << 16];
    REQUIRE(in >= 0 && out >= 0, "cannot copy %s to %s", from, to);
    for (ssize_t size; (size = read(in, block, sizeof block)) > 0;) {
        EXPECT(write(out, block, (size_t)size) == size);
    }
    close(in);
    close(out);
}

/// The shell ends with the test's process, whatever becomes of that.
static pid_t launch(const char *command, int out, const char *err_path)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(out, STDOUT_FILENO);
        dup2(open(err_path, O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    close(out);
    EXPECT(child > 0);
    return child;
}

static int status_of(pid_t child)
{
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static outcome shell_from(const char *format, va_list values, const char **command)
{
    int ends[2];
    *command = text_from(format, values);
    EXPECT(pipe2(ends, O_CLOEXEC) == 0);
    pid_t child = launch(*command, ends[1], ".stderr");
    outcome result = {.out = receive_until(ends[0], NULL)};
    close(ends[0]);
    result.status = status_of(child);
    result.err = read_file(".stderr");
    return result;
}

outcome shell(const char *format, ...)
{
    const char *command;
    va_list values;
    va_start(values, format);
    outcome result = shell_from(format, values, &command);
    va_end(values);
    return result;
}

char *output_of(const char *format, ...)
{
    const char *command;
    va_list values;
    va_start(values, format);
    outcome result = shell_from(format, values, &command);
    va_end(values);
    REQUIRE(result.status == 0, "%s exited with %d: %s%s", command, result.status, result.out, result.err);
    return result.out;
}

void expect_failure(int status, const char *command, const char *part)
{
    in_case("%s", command);
    outcome result = shell("%s", command);
    EXPECT_CONTAINS(result.err, part);
    EXPECT_EQUAL(result.status, status);
    EXPECT_TEXT(result.out, "");
}

cJSON *last_line(const char *lines)
{
    const char *newline = memrchr(lines, '\n', strlen(lines) - (lines[0] != '\0'));
    return parsed(newline != NULL ? newline + 1 : lines);
}

int stop_server(server *host, int signal_number)
{
    kill(host->process, signal_number);
    int status = status_of(host->process);
    host->process = 0;
    return status;
}

/// A server that cannot stop cleanly, such as for a sanitizer's finding, ends the test with a crash.
static void release_server(void *thing)
{
    server *host = thing;
    if (host->process != 0 && stop_server(host, SIGTERM) != 0) {
        (void)fprintf(stderr, "the server did not stop cleanly: %s\n", read_file(".server"));
        abort();
    }
    free(host);
}

char *await_text(const char *path, const char *part)
{
    for (time_t deadline = time(NULL) + PATIENCE;; usleep(5000)) {
        char *contents = access(path, F_OK) == 0 ? read_file(path) : "";
        if (strstr(contents, part) != NULL) {
            return contents;
        }
        REQUIRE(time(NULL) < deadline, "%s never said \"%s\": %s", path, part, contents);
    }
}

server *start_program(const char *variables, const char *words)
{
    static const char LISTENING[] = "listening on ";
    int ends[2];
    EXPECT(pipe2(ends, O_CLOEXEC) == 0);
    server *host = keep(EP_NEW(server), release_server);
    unlink(".server");
    host->process = launch(text("%s exec epicycle %s", variables, words), ends[1], ".server");
    host->greeting = strstr(variables, "LOG_FORMAT=json") == NULL ? receive_until(ends[0], "Ctrl-C\n") : NULL;
    REQUIRE(host->greeting == NULL || strstr(host->greeting, "Ctrl-C") != NULL, "the server did not start: %s",
            read_file(".server"));
    const char *address = strstr(await_text(".server", LISTENING), LISTENING) + strlen(LISTENING);
    close(ends[0]);
    host->address = text("%.*s", (int)strcspn(address, "\"\n"), address);
    return host;
}

server *start_server(const char *arguments)
{
    return start_program("", text("serve --listen 127.0.0.1:0 %s", arguments));
}

static void close_client(void *client)
{
    ep_client_close(client);
}

char *token_of(const char *role, const char *account)
{
    char *token = output_of("epicycle token --role %s --account %s", role, account);
    return strsep(&token, "\n");
}

ep_client *connect_with(ep_client_options options)
{
    ep_error error;
    options.timeout_ms = 1000 * PATIENCE;
    ep_client *client = ep_client_connect(&options, &error);
    REQUIRE(client != NULL, "%s", error.message);
    return keep(client, close_client);
}

ep_client *connect_as(const server *host, const char *role, bool udp)
{
    return connect_with((ep_client_options){host->address, token_of(role, "ada"), udp});
}

cJSON *ask(ep_client *client, const char *method, const char *format, ...)
{
    ep_error error;
    va_list values;
    va_start(values, format);
    const char *result = ep_client_call(client, method, text("{%s}", json_text_from(format, values)), &error);
    va_end(values);
    REQUIRE(result != NULL, "%s: %s", method, error.message);
    return parsed(result);
}

void run_until(ep_client *admin, double time)
{
    ask(admin, "warp.set", "'rate': 1e4, 'until': %.17g", time);
    while (number_at(ask(admin, "world.get", " "), "time") < time) {
        usleep(500);
    }
    ask(admin, "warp.set", "'rate': 0");
}

const ep_message *await_message(ep_client *client, ep_message_kind kind)
{
    for (time_t deadline = time(NULL) + PATIENCE; time(NULL) < deadline;) {
        const ep_message *message = ep_client_poll(client, 100);
        if (message->kind == kind) {
            return message;
        }
        REQUIRE(message->kind != EP_MESSAGE_CLOSED, "%s", message->error.message);
    }
    fail_at(PLACE, "no message of kind %d came", kind);
}

static void close_socket(void *socket)
{
    close(*(int *)socket);
    free(socket);
}

int bind_loopback(int type, uint16_t *port)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int *bound = keep(EP_NEW(int), close_socket);
    *bound = socket(AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    EXPECT(bind(*bound, (struct sockaddr *)&address, sizeof address) == 0);
    EXPECT(getsockname(*bound, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    *port = ntohs(address.sin_port);
    return *bound;
}

uint16_t port_of(const server *host)
{
    return (uint16_t)strtol(strrchr(host->address, ':') + 1, NULL, 10);
}

int open_socket(const server *host)
{
    struct sockaddr_in address = {AF_INET, htons(port_of(host)), {htonl(INADDR_LOOPBACK)}};
    int *link = keep(EP_NEW(int), close_socket);
    *link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    EXPECT(connect(*link, (struct sockaddr *)&address, sizeof address) == 0);
    return *link;
}

void send_text(int socket, const char *bytes)
{
    EXPECT_EQUAL(send(socket, bytes, strlen(bytes), MSG_NOSIGNAL), strlen(bytes));
}
