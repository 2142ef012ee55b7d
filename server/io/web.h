// The connections that libwebsockets carries, for the files that handle each kind.
#pragma once

#include "server/io/pages.h"
#include "sim/base/bytes.h"

#include <libwebsockets.h>

#define EP_LONGEST_HEADERS 16384

typedef enum ep_web_kind {
    EP_WEB_HTTP, ///< Also before it has said what it wants.
    EP_WEB_SOCKET,
    EP_WEB_LINES, ///< JSON lines under TLS.
} ep_web_kind;

/// It lasts from a socket's adoption until libwebsockets has destroyed that.
typedef struct ep_web_link {
    ep_adapter *adapter;
    struct lws *socket;
    ep_web_kind kind;
    size_t number;
    bool is_from_proxy;
    bool is_closing, is_mid_line;
    bool is_removed; ///< The core knows it no more, and its number may be another's.
    char why[64];    ///< For the Close frame.
    ep_bytes waiting;
    ep_page page;
    size_t sent; ///< Of the lines that wait, or of the page.
} ep_web_link;

extern const ep_link_ops ep_web_link_ops;

/// libwebsockets needs room in front of whatever it writes, which this makes.
bool ep_web_write(struct lws *socket, const void *bytes, size_t size, enum lws_write_protocol kind);

/// Tells the core that the connection is gone, unless it knows.
void ep_web_remove(ep_web_link *link);

// Each handles the reasons that concern it, and returns -1 to close the connection.
int ep_on_http(ep_web_link *link, enum lws_callback_reasons reason, char *text);
int ep_on_messages(ep_web_link *link, enum lws_callback_reasons reason, uint8_t *bytes, size_t size);
