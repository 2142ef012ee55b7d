// HTTP through libwebsockets: the health routes, and JSON-RPC over WebSocket at /ws.
#include "server/io/adapter.h"
#include "sim/base/bytes.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <libwebsockets.h>
#include <string.h>

/// libwebsockets zeroes one of these for each connection.
typedef struct web_link {
    struct lws *socket; ///< Set while it is a WebSocket that the core knows of.
    size_t number;
    ep_bytes waiting; ///< Lines, each to go as one message.
    size_t sent;
    char body[sizeof(ep_error)];
} web_link;

static void send_message(void *context, const uint8_t *bytes, size_t size)
{
    web_link *link = context;
    ep_put_bytes(&link->waiting, bytes, size);
    lws_callback_on_writable(link->socket);
}

static void close_socket(void *context)
{
    lws_set_timeout(((web_link *)context)->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
}

/// libwebsockets needs room in front of whatever it writes.
static bool write_padded(struct lws *socket, const void *bytes, size_t size, enum lws_write_protocol kind)
{
    uint8_t *padded = ep_allocate(LWS_PRE + size);
    memcpy(padded + LWS_PRE, bytes, size);
    bool is_written = lws_write(socket, padded + LWS_PRE, size, kind) >= 0;
    free(padded);
    return is_written;
}

static int write_message(ep_adapter *adapter, web_link *link)
{
    if (link->sent == link->waiting.count) {
        return 0;
    }
    const uint8_t *line = link->waiting.items + link->sent;
    size_t length = (size_t)((const uint8_t *)memchr(line, '\n', link->waiting.count - link->sent) - line);
    if (!write_padded(link->socket, line, length, LWS_WRITE_TEXT)) {
        return -1;
    }
    link->sent += length + 1;
    if (2 * link->sent >= link->waiting.count) {
        ep_bytes_drop(&link->waiting, link->sent);
        link->sent = 0;
    }
    if (link->waiting.count > 0) {
        lws_callback_on_writable(link->socket);
    }
    ep_tell(adapter, (ep_happening){EP_DRAINED, .connection = link->number, .size = length + 1});
    return 0;
}

/// A message becomes one line. A carriage return is white space in JSON wherever a newline is, and nowhere else.
static void read_message(ep_adapter *adapter, const web_link *link, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = bytes[i] == '\n' ? '\r' : bytes[i];
    }
    if (size > 0) {
        ep_tell(adapter, (ep_happening){EP_RECEIVED, .connection = link->number, .bytes = bytes, .size = size});
    }
    if (lws_is_final_fragment(link->socket)) {
        ep_tell(adapter,
                (ep_happening){EP_RECEIVED, .connection = link->number, .bytes = (const uint8_t *)"\n", .size = 1});
    }
}

static unsigned page_at(const ep_adapter *adapter, const char *path, web_link *link)
{
    const ep_error *fault = strcmp(path, "/readyz") == 0 ? ep_core_fault(adapter->core) : NULL;
    bool is_probe = strcmp(path, "/healthz") == 0 || strcmp(path, "/readyz") == 0;
    ep_format(link->body, sizeof link->body, "%s\n",
              fault != NULL ? fault->message
              : is_probe
                  ? "ok"
                  : "This is an Epicycle server. It speaks JSON-RPC over TCP on this port, and over WebSocket at /ws.");
    return fault != NULL                        ? HTTP_STATUS_SERVICE_UNAVAILABLE
           : is_probe || strcmp(path, "/") == 0 ? HTTP_STATUS_OK
                                                : HTTP_STATUS_NOT_FOUND;
}

static int start_page(const ep_adapter *adapter, struct lws *socket, web_link *link, const char *path)
{
    uint8_t headers[LWS_PRE + 512];
    uint8_t *next = headers + LWS_PRE;
    uint8_t *end = headers + sizeof headers;
    unsigned status = page_at(adapter, path, link);
    if (lws_add_http_common_headers(socket, status, "text/plain; charset=utf-8", strlen(link->body), &next, end) != 0 ||
        lws_finalize_write_http_header(socket, headers + LWS_PRE, &next, end) != 0) {
        return -1;
    }
    lws_callback_on_writable(socket);
    return 0;
}

static int finish_page(struct lws *socket, const web_link *link)
{
    bool is_head = lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI) > 0;
    return write_padded(socket, link->body, is_head ? 0 : strlen(link->body), LWS_WRITE_HTTP_FINAL) &&
                   lws_http_transaction_completed(socket) == 0
               ? 0
               : -1;
}

static bool is_at_ws(struct lws *socket)
{
    char path[8];
    return lws_hdr_copy(socket, path, sizeof path, WSI_TOKEN_GET_URI) > 0 && strcmp(path, "/ws") == 0;
}

static int on_web(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    static const ep_link_ops OPS = {send_message, close_socket};
    if (socket == NULL) {
        return 0;
    }
    ep_adapter *adapter = lws_context_user(lws_get_context(socket));
    web_link *link = user;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return start_page(adapter, socket, link, in);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return finish_page(socket, link);
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION:
        return is_at_ws(socket) ? 0 : -1;
    case LWS_CALLBACK_ESTABLISHED:
        link->socket = socket;
        ep_connection_add(adapter, (ep_connection){&OPS, link}, &link->number);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        read_message(adapter, link, in, size);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_message(adapter, link);
    case LWS_CALLBACK_CLOSED:
        if (link != NULL && link->socket != NULL) {
            ep_connection_remove(adapter, link->number);
            free(link->waiting.items);
            *link = (web_link){0};
        }
        return 0;
    default:
        return 0;
    }
}

bool ep_web_start(ep_adapter *adapter, ep_error *error)
{
    static const struct lws_protocols PROTOCOLS[] = {
        {"epicycle", on_web, sizeof(web_link), 4096, .tx_packet_size = 1 << 16}, {0}};
    void *loops[] = {&adapter->loop};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = PROTOCOLS,
        .options =
            LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = loops,
        .user = adapter,
        .pcontext = &adapter->web,
        .fd_limit_per_thread = 2 * EP_MAX_CONNECTIONS,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(0, NULL);
    adapter->web = lws_create_context(&info);
    adapter->site = adapter->web != NULL ? lws_create_vhost(adapter->web, &info) : NULL;
    return adapter->site != NULL ||
           EP_FAIL(error, EP_IO_ERROR, "", "libwebsockets cannot start on libuv; is libwebsockets-evlib-uv installed?");
}

void ep_web_adopt(ep_adapter *adapter, int socket)
{
    if (socket >= 0) {
        lws_adopt_socket_vhost(adapter->site, socket);
    }
}

void ep_web_stop(ep_adapter *adapter)
{
    if (adapter->web != NULL) {
        lws_context_destroy(adapter->web);
    }
}
