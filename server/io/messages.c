// JSON-RPC through libwebsockets: over WebSocket at /ws, and as lines under TLS.
#include "server/io/web.h"
#include "sim/base/assert.h"
#include "sim/base/text.h"

#include <string.h>

enum {
    CHUNK = 1 << 16
};

static void send_message(void *context, const uint8_t *bytes, size_t size, ep_urgency urgency)
{
    (void)urgency;
    ep_web_link *link = context;
    ep_put_bytes(&link->waiting, bytes, size);
    lws_callback_on_writable(link->socket);
}

static void pause_reading(void *context, bool is_paused)
{
    const ep_web_link *link = context;
    lws_rx_flow_control(link->socket, !is_paused);
}

/// A WebSocket gets a second in which to take its Close frame.
static void close_socket(void *context, const char *why)
{
    ep_web_link *link = context;
    link->is_closing = true;
    if (link->kind != EP_WEB_SOCKET) {
        lws_set_timeout(link->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
        return;
    }
    if (why != NULL) {
        ep_format(link->why, sizeof link->why, "%s", why);
        free(link->waiting.items);
        link->waiting = (ep_bytes){0};
        link->sent = 0;
    }
    lws_rx_flow_control(link->socket, 1);
    lws_set_timeout(link->socket, PENDING_TIMEOUT_CLOSE_SEND, 1);
    lws_callback_on_writable(link->socket);
}

const ep_link_ops ep_web_link_ops = {.send = send_message, .pause = pause_reading, .close = close_socket};

/// The frame is written here, since Debian's libwebsockets, on libuv, closes the socket before it sends its own.
static int send_close_frame(ep_web_link *link)
{
    enum {
        FINAL_CLOSE = 0x88
    };
    enum lws_close_status status = LWS_CLOSE_STATUS_NORMAL;
    if (link->why[0] != '\0') {
        status = LWS_CLOSE_STATUS_POLICY_VIOLATION;
    } else if (link->adapter->has_stopped) {
        status = LWS_CLOSE_STATUS_GOINGAWAY;
    }
    static_assert(2 + sizeof link->why <= 125, "a control frame holds 125 bytes");
    size_t length = strlen(link->why);
    uint8_t frame[4 + sizeof link->why] = {FINAL_CLOSE, (uint8_t)(2 + length), (uint8_t)(status >> 8), (uint8_t)status};
    memcpy(frame + 4, link->why, length);
    (void)ep_web_write(link->socket, frame, 4 + length, LWS_WRITE_RAW);
    ep_web_remove(link);
    return -1;
}

/// A WebSocket takes one line at a time, without its newline, and a long one in fragments.
static int write_message(ep_web_link *link)
{
    size_t left = link->waiting.count - link->sent;
    if (left == 0) {
        return link->is_closing && link->kind == EP_WEB_SOCKET ? send_close_frame(link) : 0;
    }
    const uint8_t *start = link->waiting.items + link->sent;
    size_t size = left < CHUNK ? left : CHUNK;
    enum lws_write_protocol kind = LWS_WRITE_RAW;
    const uint8_t *newline = link->kind == EP_WEB_SOCKET ? memchr(start, '\n', size) : NULL;
    if (link->kind == EP_WEB_SOCKET) {
        if (newline != NULL) {
            size = (size_t)(newline - start) + 1;
        }
        kind = (enum lws_write_protocol)lws_write_ws_flags(LWS_WRITE_TEXT, !link->is_mid_line, newline != NULL);
        link->is_mid_line = newline == NULL;
    }
    if (!ep_web_write(link->socket, start, size - (newline != NULL), kind)) {
        return -1;
    }
    link->sent += size;
    if (link->sent == link->waiting.count) {
        free(link->waiting.items);
        link->waiting = (ep_bytes){0};
        link->sent = 0;
    } else if (2 * link->sent >= link->waiting.count) {
        ep_bytes_drop(&link->waiting, link->sent);
        link->sent = 0;
    }
    if (link->waiting.count > 0 || link->is_closing) {
        lws_callback_on_writable(link->socket);
    }
    ep_deliver(link->adapter, (ep_io_event){.kind = EP_DRAINED, .connection = link->number, .size = size});
    return 0;
}

/// A message becomes one line. A carriage return is white space in JSON wherever a newline is, and nowhere else.
static void read_message(const ep_web_link *link, uint8_t *bytes, size_t size)
{
    ep_io_event received = {.kind = EP_RECEIVED, .connection = link->number, .bytes = bytes, .size = size};
    for (size_t i = 0; i < size && link->kind == EP_WEB_SOCKET; i++) {
        if (bytes[i] == '\n') {
            bytes[i] = '\r';
        }
    }
    if (size > 0) {
        ep_deliver(link->adapter, received);
    }
    if (link->kind == EP_WEB_SOCKET && lws_is_final_fragment(link->socket)) {
        received.bytes = (const uint8_t *)"\n";
        received.size = 1;
        ep_deliver(link->adapter, received);
    }
}

int ep_on_messages(ep_web_link *link, enum lws_callback_reasons reason, uint8_t *bytes, size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
    case LWS_CALLBACK_RAW_ADOPT:
        link->kind = reason == LWS_CALLBACK_ESTABLISHED ? EP_WEB_SOCKET : EP_WEB_LINES;
        return link->adapter->core != NULL && !link->is_closing ? 0 : -1;
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_RAW_RX:
        read_message(link, bytes, size);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_RAW_WRITEABLE:
        return write_message(link);
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_RAW_CLOSE:
        ep_web_remove(link);
        return 0;
    default:
        return 0;
    }
}
