// The server's life cycle, as told to an Agones sidecar over HTTP. Nothing here ever waits.
#pragma once

#include "server/io/adapter.h"

#include <libwebsockets.h>

#define EP_SIDECAR_PROTOCOL "agones"

typedef struct ep_sidecar ep_sidecar;

/// Release it with `free`, once libwebsockets has stopped.
ep_sidecar *ep_sidecar_create(ep_adapter *adapter);
/// Call it from the loop several times a second. True once the server is to stop.
bool ep_sidecar_service(ep_sidecar *sidecar);
int ep_on_sidecar(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size);
