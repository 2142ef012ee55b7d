#include "server/io/peers.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <arpa/inet.h>

enum {
    ADDRESS_BITS = 128,
    IPV4_AT = 12, ///< Bytes into a mapped address.
    HOST_AT = 8
};

static struct in6_addr mapped(struct in_addr address)
{
    struct in6_addr result = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(result.s6_addr + IPV4_AT, &address, sizeof address);
    return result;
}

static bool parse_address(const char *start, size_t length, struct in6_addr *address)
{
    char text[INET6_ADDRSTRLEN + 1];
    struct in_addr older;
    ep_format(text, sizeof text, "%.*s", (int)length, start);
    if (inet_pton(AF_INET, text, &older) == 1) {
        *address = mapped(older);
        return true;
    }
    return inet_pton(AF_INET6, text, address) == 1;
}

static bool parse_network(const char *start, size_t length, ep_network *network)
{
    size_t slash = strcspn(start, "/, ");
    int skipped = memchr(start, ':', slash) == NULL ? 8 * IPV4_AT : 0;
    int64_t prefix = ADDRESS_BITS - skipped;
    if (slash < length && ep_parse_integer(start + slash + 1, &prefix) != start + length) {
        return false;
    }
    network->prefix = skipped + (int)prefix;
    return parse_address(start, slash, &network->address) && prefix >= 0 && prefix <= ADDRESS_BITS - skipped;
}

bool ep_parse_proxies(const char *text, ep_proxy_list *proxies, ep_error *error)
{
    for (const char *next = text; next != NULL && *(next += strspn(next, ", ")) != '\0'; next += strcspn(next, ", ")) {
        size_t length = strcspn(next, ", ");
        if (proxies->count == EP_MAX_PROXIES) {
            return EP_INVALID(error, "", "there may be at most %d; a network covers many", EP_MAX_PROXIES);
        }
        if (!parse_network(next, length, &proxies->networks[proxies->count++])) {
            return EP_INVALID(error, "", "\"%.*s\" is no address or network; write one such as 127.0.0.1 or 10.0.0.0/8",
                              (int)length, next);
        }
    }
    return true;
}

static bool is_in(const ep_network *network, const struct in6_addr *address)
{
    for (int bit = 0; bit < network->prefix; bit++) {
        if (((network->address.s6_addr[bit / 8] ^ address->s6_addr[bit / 8]) & 0x80 >> bit % 8) != 0) {
            return false;
        }
    }
    return true;
}

static ep_peer peer_at(const ep_proxy_list *proxies, struct in6_addr address)
{
    ep_peer peer = {0};
    for (size_t i = 0; i < proxies->count; i++) {
        peer.is_proxy |= is_in(&proxies->networks[i], &address);
    }
    bool is_older = IN6_IS_ADDR_V4MAPPED(&address);
    struct in6_addr localhost = mapped((struct in_addr){.s_addr = htonl(INADDR_LOOPBACK)});
    if (peer.is_proxy || IN6_ARE_ADDR_EQUAL(&address, &localhost) || IN6_IS_ADDR_LOOPBACK(&address)) {
        return peer;
    }
    if (is_older) {
        inet_ntop(AF_INET, address.s6_addr + IPV4_AT, peer.name, sizeof peer.name);
    } else {
        char text[INET6_ADDRSTRLEN];
        memset(address.s6_addr + HOST_AT, 0, sizeof address - HOST_AT);
        ep_format(peer.name, sizeof peer.name, "%s/64", inet_ntop(AF_INET6, &address, text, sizeof text));
    }
    return peer;
}

ep_peer ep_peer_of_socket(const ep_proxy_list *proxies, int socket)
{
    union {
        struct sockaddr any;
        struct sockaddr_in older;
        struct sockaddr_in6 newer;
    } address = {0};
    if (getpeername(socket, &address.any, &(socklen_t){sizeof address}) != 0) {
        return (ep_peer){0};
    }
    return peer_at(proxies,
                   address.any.sa_family == AF_INET ? mapped(address.older.sin_addr) : address.newer.sin6_addr);
}

/// Some proxies add the port: 192.0.2.1:4711, or [2001:db8::1]:4711.
static bool parse_forwarded(const char *start, size_t length, struct in6_addr *address)
{
    if (*start == '[') {
        return parse_address(start + 1, strcspn(start + 1, "], "), address);
    }
    return parse_address(start, length, address) || parse_address(start, strcspn(start, ":, "), address);
}

ep_peer ep_peer_behind_proxy(const ep_proxy_list *proxies, const char *forwarded_for)
{
    ep_peer peer = {.is_proxy = true};
    for (const char *end = forwarded_for + strlen(forwarded_for); peer.is_proxy && end > forwarded_for; end--) {
        const char *start = end;
        while (start > forwarded_for && strchr(", ", start[-1]) == NULL) {
            start--;
        }
        struct in6_addr address;
        if (start < end) {
            peer = parse_forwarded(start, (size_t)(end - start), &address) ? peer_at(proxies, address)
                                                                           : (ep_peer){.name = "unknown"};
            end = start + 1;
        }
    }
    return peer;
}
