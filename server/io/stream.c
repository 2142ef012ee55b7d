// Plain TCP connections, which carry JSON lines.
#include "server/io/adapter.h"
#include "sim/base/bytes.h"
#include "sim/base/text.h"

#include <string.h>

typedef struct ep_stream {
    uv_tcp_t socket;
    uv_write_t write;
    ep_adapter *adapter;
    size_t number;
    bool is_json, has_ended;
    bool is_adopted;           ///< By libwebsockets, which has its number now.
    ep_bytes writing, waiting; ///< What comes while a write is under way goes out together in the next.
    size_t written, piece;     ///< Of `writing`: what has left, and what is on its way.
    size_t unhurried;          ///< Its place in the adapter's list plus one, or 0.
} stream;

/// Most writes fit one of this size. To allocate and grow each took longer than to fill it.
enum {
    BUFFER_BYTES = 4096
};

static ep_bytes take_buffer(ep_adapter *adapter)
{
    bool has_spare = adapter->spare_buffers.count > 0;
    uint8_t *items =
        has_spare ? adapter->spare_buffers.items[--adapter->spare_buffers.count] : ep_allocate(BUFFER_BYTES);
    return (ep_bytes){.items = items, .capacity = BUFFER_BYTES};
}

static void put_buffer_by(ep_adapter *adapter, ep_bytes *buffer)
{
    if (buffer->capacity == BUFFER_BYTES) {
        EP_PUSH(&adapter->spare_buffers, buffer->items);
    } else {
        free(buffer->items);
    }
    *buffer = (ep_bytes){0};
}

static void on_closed(uv_handle_t *handle)
{
    stream *link = handle->data;
    if (link->unhurried != 0) {
        link->adapter->unhurried.items[link->unhurried - 1] = NULL;
    }
    if (!link->is_adopted) {
        ep_connection_remove(link->adapter, link->number);
    }
    free(link->writing.items);
    free(link->waiting.items);
    free(link);
}

static void close_stream(stream *link)
{
    if (!uv_is_closing((uv_handle_t *)&link->socket)) {
        uv_close((uv_handle_t *)&link->socket, on_closed);
    }
}

static void on_written(uv_write_t *request, int status);

static void write_waiting(stream *link)
{
    // A slow reader is seen to make progress, piece by piece.
    enum {
        LONGEST_PIECE = 128 << 10
    };
    if (link->piece > 0 || uv_is_closing((uv_handle_t *)&link->socket)) {
        return;
    }
    if (link->written == link->writing.count) {
        put_buffer_by(link->adapter, &link->writing);
        link->writing = link->waiting;
        link->waiting = (ep_bytes){0};
        link->written = 0;
    }
    size_t left = link->writing.count - link->written;
    if (left == 0) {
        return;
    }
    link->piece = left < LONGEST_PIECE ? left : LONGEST_PIECE;
    uv_buf_t buffer = uv_buf_init((char *)link->writing.items + link->written, (unsigned)link->piece);
    if (uv_write(&link->write, (uv_stream_t *)&link->socket, &buffer, 1, on_written) != 0) {
        close_stream(link);
    }
}

static void on_written(uv_write_t *request, int status)
{
    stream *link = request->handle->data;
    size_t size = link->piece;
    if (status != 0) {
        close_stream(link);
        return;
    }
    link->written += size;
    link->piece = 0;
    write_waiting(link);
    ep_deliver(link->adapter, (ep_io_event){.kind = EP_DRAINED, .connection = link->number, .size = size});
}

/// A write that a worker may make, since the world's thread waits for it.
typedef struct direct_write {
    stream *link;
    int socket;
    ssize_t sent;
} direct_write;

static void write_directly(void *data, size_t index, size_t lane)
{
    (void)lane;
    direct_write *job = (direct_write *)data + index;
    job->sent = send(job->socket, job->link->waiting.items, job->link->waiting.count, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/// Takes streams off the list until `most` are ready for a write of their own. Returns how many are.
static size_t take_unhurried(ep_adapter *adapter, direct_write *jobs, size_t most)
{
    size_t count = 0;
    for (; count < most && adapter->next_unhurried < adapter->unhurried.count; adapter->next_unhurried++) {
        stream *link = adapter->unhurried.items[adapter->next_unhurried];
        if (link == NULL) {
            continue;
        }
        link->unhurried = 0;
        // A write that is under way takes the rest along when it is done.
        if (link->piece == 0 && link->waiting.count > 0 && !uv_is_closing((uv_handle_t *)&link->socket)) {
            jobs[count] = (direct_write){.link = link};
            uv_fileno((uv_handle_t *)&link->socket, &jobs[count++].socket);
        }
    }
    if (2 * adapter->next_unhurried >= adapter->unhurried.count) {
        EP_DROP_FIRST(&adapter->unhurried, adapter->next_unhurried);
        adapter->next_unhurried = 0;
        for (size_t i = 0; i < adapter->unhurried.count; i++) {
            if (adapter->unhurried.items[i] != NULL) {
                adapter->unhurried.items[i]->unhurried = i + 1;
            }
        }
    }
    if (adapter->unhurried.count == 0) {
        uv_idle_stop(&adapter->writer);
    }
    return count;
}

static void write_unhurried(uv_idle_t *writer)
{
    enum {
        MOST_IN_A_TURN = 256
    };
    ep_adapter *adapter = writer->data;
    direct_write jobs[MOST_IN_A_TURN];
    size_t count = take_unhurried(adapter, jobs, MOST_IN_A_TURN);
    if (adapter->workers != NULL) {
        ep_workers_for_each(adapter->workers, count, write_directly, jobs);
    }
    for (size_t i = 0; i < count; i++) {
        if (adapter->workers == NULL) {
            write_directly(jobs, i, 0);
        }
        stream *link = jobs[i].link;
        size_t sent = jobs[i].sent > 0 ? (size_t)jobs[i].sent : 0;
        ep_bytes_drop(&link->waiting, sent);
        if (link->waiting.count == 0) {
            put_buffer_by(adapter, &link->waiting);
        }
        // libuv waits for room for the rest, or finds what is wrong.
        write_waiting(link);
        ep_deliver(
            adapter,
            (ep_io_event){.kind = EP_DRAINED, .connection = link->number, .size = sent, .has_more = i + 1 < count});
    }
}

/// Notices leave in one write, or the datagram that follows them would overtake all but the first.
static void send_bytes(void *context, const uint8_t *bytes, size_t size, ep_urgency urgency)
{
    stream *link = context;
    ep_adapter *adapter = link->adapter;
    if (link->waiting.items == NULL) {
        link->waiting = take_buffer(adapter);
    }
    ep_put_bytes(&link->waiting, bytes, size);
    if (urgency == EP_NOW) {
        write_waiting(link);
    } else if (urgency == EP_SOON && link->unhurried == 0) {
        EP_PUSH(&adapter->unhurried, link);
        link->unhurried = adapter->unhurried.count;
        uv_idle_start(&adapter->writer, write_unhurried);
    }
}

/// Until the stream is known to be JSON it gets no room, so that libuv reports its bytes without taking them.
static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    stream *link = handle->data;
    *buffer = uv_buf_init(link->adapter->buffer, link->is_json ? sizeof link->adapter->buffer : 0);
}

/// Answers without reading the request, and closes. Whatever was sent is taken first, or the answer would be lost.
static void turn_away(stream *link, int socket, const char *reason, const char *message)
{
    char line[256];
    ep_format(line, sizeof line,
              "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32000,\"message\":\"%s\",\"data\":{\"reason\":\"%"
              "s\"}}}\n",
              message, reason);
    recv(socket, link->adapter->buffer, sizeof link->adapter->buffer, MSG_DONTWAIT);
    send(socket, line, strlen(line), MSG_DONTWAIT);
    close_stream(link);
}

static void choose_protocol(stream *link)
{
    enum {
        TLS_HANDSHAKE = 22
    };
    ep_adapter *adapter = link->adapter;
    int socket = -1;
    char first = 0;
    uv_fileno((uv_handle_t *)&link->socket, &socket);
    recv(socket, &first, 1, MSG_PEEK | MSG_DONTWAIT);
    // HTTP starts with the capitals of a method. Anything else is read as JSON, where a mistake gets a clear answer.
    if ((first >= 'A' && first <= 'Z') || first == TLS_HANDSHAKE) {
        link->is_adopted = ep_web_adopt(adapter, link->number, socket, first == TLS_HANDSHAKE);
        close_stream(link);
    } else if (adapter->secure_site != NULL) {
        turn_away(link, socket, "forbidden", "this server needs TLS");
    } else if (adapter->core == NULL) {
        turn_away(link, socket, "wrong_state", "the world is loading; try again");
    } else {
        link->is_json = true;
    }
}

static void on_read(uv_stream_t *handle, ssize_t size, const uv_buf_t *buffer)
{
    stream *link = handle->data;
    if (size > 0) {
        ep_deliver(link->adapter, (ep_io_event){.kind = EP_RECEIVED,
                                                .connection = link->number,
                                                .bytes = (uint8_t *)buffer->base,
                                                .size = (size_t)size});
    } else if (size == UV_ENOBUFS) {
        choose_protocol(link);
    } else if (size == UV_EOF) {
        link->has_ended = true;
        ep_deliver(link->adapter, (ep_io_event){.kind = EP_ENDED, .connection = link->number});
    } else if (size < 0) {
        close_stream(link);
    }
}

static void pause_stream(void *context, bool is_paused)
{
    stream *link = context;
    if (is_paused) {
        uv_read_stop((uv_stream_t *)&link->socket);
    } else if (!link->has_ended) {
        uv_read_start((uv_stream_t *)&link->socket, lend_buffer, on_read);
    }
}

static void close_at_once(void *context, const char *why)
{
    (void)why;
    stream *link = context;
    if (link->unhurried != 0) {
        write_waiting(link);
    }
    close_stream(link);
}

void ep_stream_accept(ep_adapter *adapter)
{
    static const ep_link_ops OPS = {.send = send_bytes, .pause = pause_stream, .close = close_at_once};
    enum {
        KEEPALIVE_SECONDS = 60
    };
    stream *link = EP_NEW(stream);
    link->adapter = adapter;
    uv_tcp_init(&adapter->loop, &link->socket);
    link->socket.data = link;
    bool is_open = uv_accept((uv_stream_t *)&adapter->listener, (uv_stream_t *)&link->socket) == 0 &&
                   uv_read_start((uv_stream_t *)&link->socket, lend_buffer, on_read) == 0;
    uv_tcp_nodelay(&link->socket, 1);
    uv_tcp_keepalive(&link->socket, 1, KEEPALIVE_SECONDS);
    int socket = -1;
    uv_fileno((uv_handle_t *)&link->socket, &socket);
    ep_connection_add(
        adapter,
        (ep_connection){.ops = &OPS, .link = link, .peer = ep_peer_of_socket(&adapter->hosting->proxies, socket)},
        &link->number);
    if (!is_open) {
        close_stream(link);
    }
}
