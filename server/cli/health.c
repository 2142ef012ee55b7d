// epicycle health: ask a server's probe, where there is no other HTTP client.
#include "proto/client/platform.h"
#include "server/cli/connect.h"
#include "server/cli/quantities.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    REPLY_SIZE = 2048
};

static bool fetch(const ep_sockets *sockets, const char *path, int64_t deadline, char reply[REPLY_SIZE],
                  ep_error *error)
{
    char request[96];
    ep_format(request, sizeof request, "GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", path);
    ep_socket_send(sockets->stream, request, strlen(request));
    for (ptrdiff_t size = 0; size >= 0 && strlen(reply) < REPLY_SIZE - 1;) {
        if (ep_milliseconds() > deadline) {
            return EP_FAIL(error, EP_IO_ERROR, "", "the server does not answer");
        }
        ep_sockets_wait(sockets, false, 100);
        size = ep_socket_receive(sockets->stream, reply + strlen(reply), REPLY_SIZE - 1 - strlen(reply));
    }
    return strstr(reply, "\r\n\r\n") != NULL || EP_FAIL(error, EP_IO_ERROR, "", "the answer is not HTTP");
}

static int check_health(const ep_arguments *arguments)
{
    char reply[REPLY_SIZE] = "";
    ep_destination destination;
    ep_endpoint server;
    ep_error error;
    double timeout = 5;
    if (!ep_find_destination(arguments, &destination, &error) ||
        !ep_duration_option(arguments, "timeout", &timeout, &error)) {
        return ep_option_error(arguments, &error);
    }
    ep_sockets sockets = {.stream = -1, .datagrams = -1};
    int timeout_ms = timeout < 1e6 ? (int)(1000 * timeout) : 1000000000;
    bool is_answered = ep_parse_endpoint(destination.address, &server, &error) &&
                       ep_sockets_connect(&sockets, &server, timeout_ms, &error) &&
                       fetch(&sockets, ep_given(arguments, "ready") != NULL ? "/readyz" : "/healthz",
                             ep_milliseconds() + timeout_ms, reply, &error);
    ep_sockets_close(&sockets);
    if (is_answered && strncmp(reply + strcspn(reply, " "), " 200", 4) == 0) {
        return puts("ok") < 0;
    }
    if (is_answered) {
        const char *body = strstr(reply, "\r\n\r\n") + 4;
        ep_error_set(&error, EP_IO_ERROR, "", "%.*s", (int)strcspn(body, "\n"), body);
    }
    return ep_report(&error);
}

static const ep_option OPTIONS[] = {
    {.name = "ready", .value = NULL, .help = "Ask /readyz instead."},
    {.name = "timeout", .value = "DURATION", .help = "By default, 5 s."},
    {0},
};

const ep_subcommand ep_health_subcommand = {
    .name = "health",
    .synopsis = "[--ready] [--server HOST:PORT]",
    .summary = "Asks a server's /healthz, and exits with 1 unless all is well. It needs no token, and no TLS.",
    .example = "--ready",
    .options = {OPTIONS, ep_connection_options},
    .run = check_health,
};
