// JSON-RPC through libwebsockets: over WebSocket at /ws, and as lines under TLS.
#include "server/io/web.h"
#include "sim/base/text.h"

#include <string.h>

enum {
    CHUNK = 1 << 16
};

static void send_message(void *context, const uint8_t *bytes, size_t size, bool has_more)
{
    (void)has_more;
    ep_web_link *link = context;
    ep_put_bytes(&link->waiting, bytes, size);
    lws_callback_on_writable(link->socket);
}

static void close_socket(void *context)
{
    lws_set_timeout(((ep_web_link *)context)->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
}

/// A WebSocket takes one line at a time, without its newline.
static int write_message(ep_adapter *adapter, ep_web_link *link)
{
    size_t left = link->waiting.count - link->sent;
    if (left == 0) {
        return 0;
    }
    const uint8_t *start = link->waiting.items + link->sent;
    size_t size = left < CHUNK ? left : CHUNK;
    size = link->is_raw ? size : (size_t)((const uint8_t *)memchr(start, '\n', left) - start) + 1;
    if (!ep_web_write(link->socket, start, size - !link->is_raw, link->is_raw ? LWS_WRITE_RAW : LWS_WRITE_TEXT)) {
        return -1;
    }
    link->sent += size;
    if (2 * link->sent >= link->waiting.count) {
        ep_bytes_drop(&link->waiting, link->sent);
        link->sent = 0;
    }
    if (link->waiting.count > 0) {
        lws_callback_on_writable(link->socket);
    }
    ep_tell(adapter, (ep_happening){EP_DRAINED, .connection = link->number, .size = size});
    return 0;
}

/// A message becomes one line. A carriage return is white space in JSON wherever a newline is, and nowhere else.
static void read_message(ep_adapter *adapter, const ep_web_link *link, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size && !link->is_raw; i++) {
        bytes[i] = bytes[i] == '\n' ? '\r' : bytes[i];
    }
    if (size > 0) {
        ep_tell(adapter, (ep_happening){EP_RECEIVED, .connection = link->number, .bytes = bytes, .size = size});
    }
    if (!link->is_raw && lws_is_final_fragment(link->socket)) {
        ep_tell(adapter,
                (ep_happening){EP_RECEIVED, .connection = link->number, .bytes = (const uint8_t *)"\n", .size = 1});
    }
}

static bool is_listed(const char *origins, const char *origin)
{
    for (const char *next = origins; next != NULL && *(next += strspn(next, ", ")) != '\0';
         next += strcspn(next, ", ")) {
        size_t length = strcspn(next, ", ");
        length -= next[length - 1] == '/';
        if ((length == 1 && *next == '*') || (strlen(origin) == length && strncasecmp(next, origin, length) == 0)) {
            return true;
        }
    }
    return false;
}

/// Only a browser sends an Origin. The server's own pages may always connect.
static bool is_welcome(const ep_adapter *adapter, struct lws *socket)
{
    char path[8] = "";
    char host[300] = "";
    char origin[300] = "";
    lws_hdr_copy(socket, path, sizeof path, WSI_TOKEN_GET_URI);
    lws_hdr_copy(socket, host, sizeof host, WSI_TOKEN_HOST);
    lws_hdr_copy(socket, origin, sizeof origin, WSI_TOKEN_ORIGIN);
    const char *site = strstr(origin, "://");
    bool is_own = lws_hdr_total_length(socket, WSI_TOKEN_ORIGIN) == 0 ||
                  (site != NULL && ep_text_equal_ignoring_case(site + 3, host));
    return strcmp(path, "/ws") == 0 && (is_own || is_listed(adapter->hosting->origins, origin)) &&
           (adapter->secure_site == NULL || lws_is_ssl(socket));
}

static int open_link(ep_adapter *adapter, struct lws *socket, ep_web_link *link, bool is_raw)
{
    static const ep_link_ops OPS = {send_message, close_socket};
    if (adapter->core == NULL || link == NULL) {
        return -1;
    }
    *link = (ep_web_link){socket, is_raw};
    ep_connection_add(adapter, (ep_connection){&OPS, link}, &link->number);
    return 0;
}

int ep_on_messages(ep_adapter *adapter, struct lws *socket, enum lws_callback_reasons reason, ep_web_link *link,
                   uint8_t *bytes, size_t size)
{
    if (reason == LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION) {
        return is_welcome(adapter, socket) ? 0 : -1;
    }
    if (reason == LWS_CALLBACK_ESTABLISHED || reason == LWS_CALLBACK_RAW_ADOPT) {
        return open_link(adapter, socket, link, reason == LWS_CALLBACK_RAW_ADOPT);
    }
    bool is_read = reason == LWS_CALLBACK_RECEIVE || reason == LWS_CALLBACK_RAW_RX;
    bool is_closed = reason == LWS_CALLBACK_CLOSED || reason == LWS_CALLBACK_RAW_CLOSE;
    bool is_writable = reason == LWS_CALLBACK_SERVER_WRITEABLE || reason == LWS_CALLBACK_RAW_WRITEABLE;
    // For any other reason the link may be gone: finishing an HTTP answer frees it.
    if (!(is_read || is_closed || is_writable) || link == NULL || link->socket == NULL) {
        return reason == LWS_CALLBACK_RAW_RX ? -1 : 0;
    }
    if (is_read) {
        read_message(adapter, link, bytes, size);
    } else if (is_closed) {
        ep_connection_remove(adapter, link->number);
        free(link->waiting.items);
        *link = (ep_web_link){0};
    }
    return is_writable ? write_message(adapter, link) : 0;
}
