#include "proto/client/link.h"

#include "proto/json/value.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

enum {
    READ_BYTES = 1 << 16,
    LONGEST_LINE = 256 << 20,
    /// Knocks keep the path open, and tell the server that datagrams may still be sent along it.
    KNOCK_MS = 500,
    /// Reports go on the stream once datagrams have not come for this long.
    UDP_SILENCE_MS = 1000,
    MOST_DATAGRAMS = 256
};

void ep_server_link_close(ep_server_link *link)
{
    ep_sockets_close(&link->sockets);
    ep_tls_destroy(link->tls);
    free(link->sealed.items);
    free(link->output.items);
    free(link->input.items);
    *link = (ep_server_link){.sockets = EP_NO_SOCKETS};
}

static ep_bytes *outgoing(ep_server_link *link)
{
    if (link->tls != NULL) {
        ep_tls_seal(link->tls, &link->output, &link->sealed);
    }
    return link->tls != NULL ? &link->sealed : &link->output;
}

/// A failure is left for the next read to find, after whatever the server had still to say.
static void write_stream(ep_server_link *link)
{
    ep_bytes *bytes = outgoing(link);
    if (bytes->count > 0) {
        ptrdiff_t sent =
            link->sockets.stream >= 0 ? ep_socket_send(link->sockets.stream, bytes->items, bytes->count) : -1;
        ep_bytes_drop(bytes, sent >= 0 ? (size_t)sent : bytes->count);
    }
}

void ep_server_link_send(ep_server_link *link, uint64_t number, const char *method, cJSON *params)
{
    cJSON *request = cJSON_CreateObject();
    ep_json_set_text(request, "jsonrpc", "2.0");
    if (number != 0) {
        ep_json_set_number(request, "id", (double)number);
    }
    ep_json_set_text(request, "method", method);
    ep_json_set(request, "params", params);
    ep_json_append(&link->output, "", request);
    ep_put_bytes(&link->output, "\n", 1);
    write_stream(link);
}

void ep_server_link_report(ep_server_link *link, ep_replica *replica)
{
    ep_bytes bytes = {0};
    if (!ep_replica_report(replica, &bytes)) {
        return;
    }
    if (link->heard_by_udp != 0 && ep_milliseconds() < link->heard_by_udp + UDP_SILENCE_MS) {
        ep_datagram sealed = ep_channel_seal(&link->channel, &bytes);
        ep_socket_send(link->sockets.datagrams, sealed.bytes, sealed.size);
    } else {
        cJSON *params = cJSON_CreateObject();
        ep_json_set(params, "data", ep_json_base64(bytes.items, bytes.count));
        ep_server_link_send(link, 0, "report", params);
    }
    free(bytes.items);
}

void ep_server_link_wait(ep_server_link *link, int timeout_ms)
{
    ep_sockets_wait(&link->sockets, outgoing(link)->count > 0, timeout_ms);
}

bool ep_server_link_pump(ep_server_link *link, ep_error *error)
{
    write_stream(link);
    ep_bytes_drop(&link->input, link->taken);
    link->scanned -= link->taken;
    link->taken = 0;

    uint8_t block[READ_BYTES];
    ptrdiff_t size = ep_socket_receive(link->sockets.stream, block, sizeof block);
    if (size < 0) {
        bool is_early = link->tls != NULL && link->output.count > 0 && link->heard_at == 0;
        return EP_FAIL(error, EP_IO_ERROR, "", "the server closed the connection%s",
                       is_early ? ": it has no TLS, or is too busy" : "");
    }
    if (link->input.count > LONGEST_LINE) {
        return EP_FAIL(error, EP_IO_ERROR, "", "the server sent an endless line");
    }
    size_t before = link->input.count;
    bool goes_on = true;
    if (link->tls == NULL) {
        ep_put_bytes(&link->input, block, (size_t)size);
    } else if (size > 0) {
        goes_on = ep_tls_open(link->tls, block, (size_t)size, &link->input, error);
    }
    if (link->input.count > before) {
        link->heard_at = ep_milliseconds();
    }
    return goes_on;
}

bool ep_server_link_next_line(ep_server_link *link, ep_span *line)
{
    const char *text = (const char *)link->input.items;
    size_t left = link->input.count - link->scanned;
    const char *end = left > 0 ? memchr(text + link->scanned, '\n', left) : NULL;
    if (end == NULL) {
        link->scanned = link->input.count;
        return false;
    }
    *line = (ep_span){text + link->taken, end};
    link->taken = link->scanned = (size_t)(end - text) + 1;
    return true;
}

static void knock(ep_server_link *link)
{
    ep_datagram sealed = ep_channel_seal_token(&link->channel, EP_DATAGRAM_KNOCK, link->challenge);
    ep_socket_send(link->sockets.datagrams, sealed.bytes, sealed.size);
    link->next_knock = ep_milliseconds() + KNOCK_MS;
}

static bool read_key(const cJSON *offer, const char *name, uint8_t key[EP_KEY_BYTES])
{
    ep_bytes bytes = {0};
    bool is_sound = ep_read_base64(ep_json_get_text(offer, name), &bytes) && bytes.count == EP_KEY_BYTES;
    if (is_sound) {
        memcpy(key, bytes.items, EP_KEY_BYTES);
    }
    free(bytes.items);
    return is_sound;
}

bool ep_read_udp_offer(const cJSON *offer, ep_channel *channel, uint16_t *port)
{
    const char *connection = ep_json_get_text(offer, "connection");
    double number = ep_json_get_number(offer, "port");
    *port = (uint16_t)(number >= 1 && number <= UINT16_MAX ? number : 0);
    return connection != NULL && ep_parse_id(connection, &channel->connection) && *port != 0 &&
           read_key(offer, "client_key", channel->send_key) && read_key(offer, "server_key", channel->receive_key);
}

void ep_server_link_open_datagrams(ep_server_link *link, const cJSON *welcome)
{
    uint16_t port;
    if (ep_read_udp_offer(ep_json_get(welcome, "udp"), &link->channel, &port) &&
        ep_sockets_add_datagrams(&link->sockets, port)) {
        knock(link);
    }
}

static void take_datagram(ep_server_link *link, ep_inbox *inbox, ep_reader payload)
{
    uint64_t kind = ep_get_uint(&payload, 1);
    if (kind == EP_DATAGRAM_CHALLENGE) {
        link->challenge = ep_get_uint(&payload, 8);
        knock(link);
    } else if (kind == EP_DATAGRAM_SNAPSHOT) {
        link->heard_by_udp = ep_milliseconds();
        ep_inbox_add_snapshot(inbox, payload.next - 1, payload.left + 1, true);
    }
}

void ep_server_link_exchange_datagrams(ep_server_link *link, ep_inbox *inbox)
{
    if (link->sockets.datagrams < 0) {
        return;
    }
    if (ep_milliseconds() >= link->next_knock) {
        knock(link);
    }
    uint8_t bytes[EP_MAX_DATAGRAM_BYTES];
    ep_datagram payload;
    for (int i = 0; i < MOST_DATAGRAMS; i++) {
        ptrdiff_t size = ep_socket_receive(link->sockets.datagrams, bytes, sizeof bytes);
        if (size <= 0) {
            return;
        }
        if (ep_channel_open(&link->channel, bytes, (size_t)size, &payload)) {
            take_datagram(link, inbox, (ep_reader){.next = payload.bytes, .left = payload.size});
        }
    }
}
