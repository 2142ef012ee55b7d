// The connections that libwebsockets carries, for the files that handle each kind.
#pragma once

#include "server/io/pages.h"
#include "sim/base/bytes.h"

#include <libwebsockets.h>

/// libwebsockets zeroes one of these for each connection.
typedef struct ep_web_link {
    struct lws *socket; ///< Set while the core knows of it.
    bool is_raw;        ///< JSON lines under TLS, rather than a WebSocket.
    size_t number;
    ep_bytes waiting;
    ep_page page;
    size_t sent; ///< Of the lines that wait, or of the page.
} ep_web_link;

/// libwebsockets needs room in front of whatever it writes, which this makes.
bool ep_web_write(struct lws *socket, const void *bytes, size_t size, enum lws_write_protocol kind);

// Each handles the reasons that concern it, and returns -1 to close the connection.
int ep_on_http(ep_adapter *adapter, struct lws *socket, enum lws_callback_reasons reason, ep_web_link *link,
               const char *path);
int ep_on_messages(ep_adapter *adapter, struct lws *socket, enum lws_callback_reasons reason, ep_web_link *link,
                   uint8_t *bytes, size_t size);
