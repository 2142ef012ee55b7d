// The core on a libuv loop, with real sockets, signals and a thread for the store. No policy lives here.
#pragma once

#include "server/core/core.h"
#include "server/io/log.h"
#include "server/io/peers.h"
#include "server/io/ports.h"
#include "server/store/store.h"

#define EP_MAX_THREADS 64

/// What is served. The caller owns all of it.
typedef struct ep_hosted {
    ep_world *world;
    ep_store *store;
    ep_core_settings settings; ///< A `udp_port` of 0 is the one that Agones gives, or else the bound one.
} ep_hosted;

typedef struct ep_hosting {
    ep_ports ports;
    ep_logger log;
    const char *certificate, *key; ///< Files for TLS, or NULL.
    const char *origins;           ///< Those of other sites' pages that may connect, between commas, or NULL.
    const char *assets;            ///< The folder that /assets/ serves, or NULL.
    ep_proxy_list proxies;
    const char *jwks;          ///< The file of an identity provider's keys, or NULL. It is only watched here.
    const char *metrics_token; ///< Opens /metrics, as an admin's token does. It may be NULL.
    const char *directory;     ///< The URL of a cluster's PostgreSQL, or NULL.
    size_t threads;            ///< The world's and the workers. The store has its own besides.
    uint16_t agones_port;      ///< Or 0.
    double idle;               ///< Seconds without a player after which to stop, or 0 for never.
    /// Runs on another thread, while the probes already answer.
    bool (*load)(void *context, ep_error *error);
    /// Reads the keys for tokens again. If that fails, the old ones stay.
    bool (*reload)(void *context, ep_error *error);
    /// Runs once the server is ready for clients.
    void (*announce)(void *context);
    void *context;
} ep_hosting;

/// Serves `hosted`, once that is loaded, until SIGINT or SIGTERM, and then saves it. It takes over the ports' sockets.
/// SIGHUP, or a change to one of their files, reloads the certificate and the keys.
bool ep_serve(const ep_hosting *hosting, const ep_hosted *hosted, ep_error *error);
