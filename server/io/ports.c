#include "server/io/ports.h"

#include "epicycle/limits.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/// A free TCP port may be taken for UDP, so port 0 gets a few tries.
enum {
    ATTEMPTS = 20
};

static void close_ports(ep_ports *ports)
{
    if (ports->listener >= 0) {
        close(ports->listener);
    }
    if (ports->datagrams >= 0) {
        close(ports->datagrams);
    }
    ports->listener = ports->datagrams = -1;
}

static void describe(ep_ports *ports, const struct sockaddr *address, socklen_t size)
{
    char host[64] = "";
    char port[8] = "";
    getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    ports->number = (uint16_t)strtoul(port, NULL, 10);
    ep_format(ports->address, sizeof ports->address, address->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

/// The address :: is to take in IPv4 too, whatever the system's default is.
static int open_socket(int family, int type)
{
    int made = socket(family, type | SOCK_CLOEXEC, 0);
    if (made >= 0 && family == AF_INET6) {
        setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    }
    return made;
}

/// The protocol that could not be bound, with `errno` set, or NULL.
static const char *bind_both(const struct addrinfo *wanted, ep_ports *ports)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    ports->listener = open_socket(wanted->ai_family, SOCK_STREAM);
    // Lets a restarted server have its port back at once. For UDP it would let two servers share one.
    if (ports->listener < 0 || setsockopt(ports->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(ports->listener, wanted->ai_addr, wanted->ai_addrlen) != 0 || listen(ports->listener, SOMAXCONN) != 0 ||
        getsockname(ports->listener, (struct sockaddr *)&bound, &size) != 0) {
        return "TCP";
    }
    describe(ports, (struct sockaddr *)&bound, size);
    ports->datagrams = open_socket(wanted->ai_family, SOCK_DGRAM);
    return ports->datagrams < 0 || bind(ports->datagrams, (struct sockaddr *)&bound, size) != 0 ? "UDP" : NULL;
}

/// A name with both kinds of address, such as localhost, means the IPv4 one that most clients will try.
static const struct addrinfo *preferred(const struct addrinfo *addresses)
{
    const struct addrinfo *address = addresses;
    while (address->ai_family != AF_INET && address->ai_next != NULL) {
        address = address->ai_next;
    }
    return address->ai_family == AF_INET ? address : addresses;
}

bool ep_ports_bind(const ep_endpoint *endpoint, ep_ports *ports, ep_error *error)
{
    *ports = (ep_ports){.listener = -1, .datagrams = -1};
    struct addrinfo *addresses;
    int status =
        getaddrinfo(endpoint->host, endpoint->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status != 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "cannot listen on \"%s\": %s", endpoint->host, gai_strerror(status));
    }
    const char *failed = "";
    int cause = 0;
    for (int i = 0; failed != NULL && i < (strcmp(endpoint->port, "0") == 0 ? ATTEMPTS : 1); i++) {
        close_ports(ports);
        failed = bind_both(preferred(addresses), ports);
        cause = errno;
    }
    freeaddrinfo(addresses);
    if (failed != NULL) {
        close_ports(ports);
    }
    if (failed != NULL && cause == EAFNOSUPPORT && strcmp(endpoint->host, "::") == 0) {
        ep_endpoint older = {.host = "0.0.0.0"};
        memcpy(older.port, endpoint->port, sizeof older.port);
        return ep_ports_bind(&older, ports, error);
    }
    return failed == NULL ||
           EP_FAIL(error, EP_IO_ERROR, "", "cannot listen on %s:%s by %s: %s%s", endpoint->host, endpoint->port, failed,
                   strerror(cause), cause == EADDRINUSE ? "; choose another port with --listen" : "");
}

size_t ep_allow_connections(void)
{
    // For the save, the loop, and sockets that are being handed over or closed.
    enum {
        OTHER_FILES = 256
    };
    struct rlimit files = {0};
    rlim_t wanted = 2 * (rlim_t)EP_MAX_CONNECTIONS;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < wanted) {
        files.rlim_cur = files.rlim_max < wanted ? files.rlim_max : wanted;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    size_t most = EP_MAX_CONNECTIONS + EP_SPARE_CONNECTIONS;
    size_t least = 2 * (size_t)EP_SPARE_CONNECTIONS;
    if (files.rlim_cur >= most + OTHER_FILES) {
        return most;
    }
    return files.rlim_cur > least + OTHER_FILES ? files.rlim_cur - OTHER_FILES : least;
}
