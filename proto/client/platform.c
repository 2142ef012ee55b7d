#include "proto/client/platform.h"

#include "sim/base/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/// The reason that connecting failed, or 0.
static int finish_connecting(int socket, const struct addrinfo *address, int timeout_ms)
{
    if (connect(socket, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    if (poll(&(struct pollfd){.fd = socket, .events = POLLOUT}, 1, timeout_ms) <= 0) {
        return ETIMEDOUT;
    }
    int problem = 0;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){sizeof problem});
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return problem;
}

bool ep_sockets_connect(ep_sockets *sockets, const ep_endpoint *server, int timeout_ms, ep_error *error)
{
    *sockets = (ep_sockets){.stream = -1, .datagrams = -1};
    struct addrinfo *addresses;
    int status = getaddrinfo(server->host, server->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status != 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot find the host \"%s\": %s", server->host, gai_strerror(status));
    }
    int problem = EHOSTUNREACH;
    for (const struct addrinfo *address = addresses; address != NULL && problem != 0; address = address->ai_next) {
        ep_sockets_close(sockets);
        sockets->stream = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        problem = sockets->stream < 0 ? errno : finish_connecting(sockets->stream, address, timeout_ms);
    }
    freeaddrinfo(addresses);
    return problem == 0 || EP_FAIL(error, EP_IO_ERROR, "", "cannot connect to %s:%s: %s", server->host, server->port,
                                   strerror(problem));
}

bool ep_sockets_add_datagrams(ep_sockets *sockets, uint16_t port)
{
    struct sockaddr_storage peer = {0};
    socklen_t size = sizeof peer;
    if (getpeername(sockets->stream, (struct sockaddr *)&peer, &size) != 0) {
        return false;
    }
    *(peer.ss_family == AF_INET6 ? &((struct sockaddr_in6 *)&peer)->sin6_port
                                 : &((struct sockaddr_in *)&peer)->sin_port) = htons(port);
    sockets->datagrams = socket(peer.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return sockets->datagrams >= 0 && connect(sockets->datagrams, (struct sockaddr *)&peer, size) == 0;
}

void ep_sockets_close(ep_sockets *sockets)
{
    if (sockets->stream >= 0) {
        close(sockets->stream);
    }
    if (sockets->datagrams >= 0) {
        close(sockets->datagrams);
    }
    *sockets = (ep_sockets){.stream = -1, .datagrams = -1};
}

void ep_sockets_wait(const ep_sockets *sockets, bool has_output, int timeout_ms)
{
    struct pollfd waits[] = {{.fd = sockets->stream, .events = (short)(POLLIN | (has_output ? POLLOUT : 0))},
                             {.fd = sockets->datagrams, .events = POLLIN}};
    poll(waits, 2, timeout_ms);
}

static ptrdiff_t outcome(ssize_t moved)
{
    return moved > 0 ? moved : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

ptrdiff_t ep_socket_send(int socket, const void *bytes, size_t size)
{
    return outcome(send(socket, bytes, size, MSG_NOSIGNAL));
}

ptrdiff_t ep_socket_receive(int socket, void *bytes, size_t size)
{
    return outcome(recv(socket, bytes, size, 0));
}

int64_t ep_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
