// Where a client is: its address, or the one that a trusted proxy gives for it.
#pragma once

#include "server/core/core.h"

#include <netinet/in.h>

/// An IPv4 one is mapped into IPv6.
typedef struct ep_network {
    struct in6_addr address;
    int prefix; ///< Bits.
} ep_network;

#define EP_MAX_PROXIES 64

/// Empty when zeroed.
typedef struct ep_proxy_list {
    ep_network networks[EP_MAX_PROXIES];
    size_t count;
} ep_proxy_list;

/// Reads addresses and networks, such as 10.0.0.0/8, between commas. `text` may be NULL.
bool ep_parse_proxies(const char *text, ep_proxy_list *proxies, ep_error *error);

typedef struct ep_peer {
    /// An IPv4 address or an IPv6 /64, since one host has all of that. It is empty for localhost and for a trusted
    /// proxy, which may be anyone.
    char name[EP_PEER_SIZE];
    bool is_proxy;
} ep_peer;

ep_peer ep_peer_of_socket(const ep_proxy_list *proxies, int socket);

/// The last address of an X-Forwarded-For header that is no trusted proxy's. Those before it are the client's own word.
ep_peer ep_peer_behind_proxy(const ep_proxy_list *proxies, const char *forwarded_for);
