#include "server/session/udp.h"

#include "server/session/meter.h"

#include <sodium.h>
#include <string.h>

/// Seconds without a datagram after which a path is taken to be gone.
static const double PATH_LIFETIME = 5;

static uint64_t random_id(void)
{
    uint64_t bits;
    randombytes_buf(&bits, sizeof bits);
    return bits >> 1 | (uint64_t)1 << 62;
}

cJSON *ep_udp_offer(ep_context *context, ep_session *session)
{
    ep_channel *channel = &session->udp.channel;
    channel->connection = random_id() >> EP_NUMBER_BITS << EP_NUMBER_BITS | session->number;
    randombytes_buf(channel->send_key, EP_KEY_BYTES);
    randombytes_buf(channel->receive_key, EP_KEY_BYTES);
    ep_receiving_key key = {.connection = channel->connection};
    memcpy(key.key, channel->receive_key, EP_KEY_BYTES);
    ep_emit(context,
            (ep_effect){.kind = EP_KEY, .connection = session->number, .bytes = (uint8_t *)&key, .size = sizeof key});
    cJSON *offer = cJSON_CreateObject();
    ep_json_set_number(offer, "port", context->settings.udp_port);
    ep_json_set(offer, "connection", ep_json_id(channel->connection));
    ep_json_set(offer, "client_key", ep_json_base64(channel->receive_key, EP_KEY_BYTES));
    ep_json_set(offer, "server_key", ep_json_base64(channel->send_key, EP_KEY_BYTES));
    return offer;
}

static void send_to(ep_context *context, ep_address address, ep_datagram datagram)
{
    context->metrics.datagrams_out += datagram.size;
    ep_emit(context,
            (ep_effect){.kind = EP_SEND_DATAGRAM, .bytes = datagram.bytes, .size = datagram.size, .address = address});
}

static bool is_same(const ep_address *a, const ep_address *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static void answer_knock(ep_context *context, ep_udp_path *path, const ep_address *from, uint64_t token)
{
    bool is_challenged = path->challenge != 0 && is_same(from, &path->challenged);
    if (is_challenged && token == path->challenge) {
        path->proven = *from;
        path->heard = context->now;
    } else if (!is_same(from, &path->proven)) {
        path->challenge = is_challenged ? path->challenge : random_id();
        path->challenged = *from;
        send_to(context, *from, ep_channel_seal_token(&path->channel, EP_DATAGRAM_CHALLENGE, path->challenge));
    }
}

ep_session *ep_udp_addressee(const ep_context *context, const ep_io_event *datagram)
{
    return ep_session_at(context, ep_number_of_connection(ep_datagram_connection(datagram->bytes, datagram->size)));
}

bool ep_udp_is_for(const ep_session *session, const ep_io_event *datagram)
{
    return session != NULL && session->is_authenticated && session->udp.channel.connection != 0 &&
           session->udp.channel.connection == ep_datagram_connection(datagram->bytes, datagram->size);
}

ep_session *ep_udp_receive(ep_context *context, const ep_io_event *datagram, ep_datagram *payload)
{
    ep_session *session = ep_udp_addressee(context, datagram);
    if (!ep_udp_is_for(session, datagram)) {
        return NULL;
    }
    ep_channel *channel = &session->udp.channel;
    if (!(datagram->is_opened ? ep_channel_accept(channel, datagram->bytes, datagram->size, payload)
                              : ep_channel_open(channel, datagram->bytes, datagram->size, payload))) {
        return NULL;
    }
    if (is_same(&datagram->address, &session->udp.proven)) {
        session->udp.heard = context->now;
    }
    ep_reader in = {.next = payload->bytes, .left = payload->size};
    uint64_t kind = ep_get_uint(&in, 1);
    uint64_t token = ep_get_uint(&in, 8);
    if (kind == EP_DATAGRAM_KNOCK && !in.failed) {
        answer_knock(context, &session->udp, &datagram->address, token);
    }
    return session;
}

bool ep_udp_has_path(const ep_context *context, const ep_session *session)
{
    return context->now <= session->udp.heard + PATH_LIFETIME;
}
