// The core on a libuv loop, with real sockets, signals and a thread for the store. No policy lives here.
#pragma once

#include "server/core/core.h"
#include "server/io/ports.h"
#include "server/store/store.h"

/// Serves `world` until SIGINT or SIGTERM, and then saves it. It takes over the sockets of `ports`, and calls
/// `announce` once it is ready for both clients and signals.
bool ep_serve(ep_world *world, ep_store *store, ep_ports ports, const ep_core_settings *settings,
              void (*announce)(void *context), void *context, ep_error *error);
