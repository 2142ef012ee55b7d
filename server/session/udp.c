#include "server/session/udp.h"

#include "server/replication/priority.h"
#include "server/session/meter.h"

#include <sodium.h>
#include <string.h>

/// Seconds without a knock after which a path is taken to be gone.
static const double PATH_LIFETIME = 5;
/// A connection's id holds the session's number in its low bits, and is random above them.
enum {
    NUMBER_BITS = 20
};

static uint64_t random_id(void)
{
    uint64_t bits;
    randombytes_buf(&bits, sizeof bits);
    return bits >> 1 | (uint64_t)1 << 62;
}

cJSON *ep_udp_offer(const ep_core *core, ep_session *session)
{
    ep_channel *channel = &session->udp.channel;
    channel->connection = random_id() >> NUMBER_BITS << NUMBER_BITS | session->number;
    randombytes_buf(channel->send_key, EP_KEY_BYTES);
    randombytes_buf(channel->receive_key, EP_KEY_BYTES);
    cJSON *offer = cJSON_CreateObject();
    ep_json_set_number(offer, "port", core->settings.udp_port);
    ep_json_set(offer, "connection", ep_json_id(channel->connection));
    ep_json_set(offer, "client_key", ep_json_base64(channel->receive_key, EP_KEY_BYTES));
    ep_json_set(offer, "server_key", ep_json_base64(channel->send_key, EP_KEY_BYTES));
    return offer;
}

static void send_to(ep_core *core, ep_address address, ep_datagram datagram)
{
    ep_emit(core, (ep_effect){EP_SEND_DATAGRAM, .bytes = datagram.bytes, .size = datagram.size, .address = address});
}

static bool is_same(const ep_address *a, const ep_address *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static void answer_knock(ep_core *core, ep_udp_path *path, const ep_address *from, uint64_t token)
{
    bool is_challenged = path->challenge != 0 && is_same(from, &path->challenged);
    if (is_challenged && token == path->challenge) {
        path->proven = *from;
        path->heard = core->now;
    } else if (is_same(from, &path->proven)) {
        path->heard = core->now;
    } else {
        path->challenge = is_challenged ? path->challenge : random_id();
        path->challenged = *from;
        send_to(core, *from, ep_channel_seal_token(&path->channel, EP_DATAGRAM_CHALLENGE, path->challenge));
    }
}

void ep_udp_receive(ep_core *core, const ep_io_event *datagram)
{
    uint64_t connection = ep_datagram_connection(datagram->bytes, datagram->size);
    ep_session *session = ep_session_at(core, connection & ((1U << NUMBER_BITS) - 1));
    ep_datagram payload;
    if (session == NULL || !session->is_authenticated || session->udp.channel.connection != connection ||
        !ep_channel_open(&session->udp.channel, datagram->bytes, datagram->size, &payload)) {
        return;
    }
    ep_reader in = {payload.bytes, payload.size};
    uint64_t kind = ep_get_uint(&in, 1);
    double counted = ep_work_counted(core);
    ep_count_work(core, EP_COST_OF_REPORT);
    if (kind == EP_DATAGRAM_REPORT && ep_session_clear_at(session, EP_DEEP_IN_DEBT) <= core->now) {
        ep_receive_report(core, session, in);
    }
    ep_charge_since(core, session, counted);
    uint64_t token = ep_get_uint(&in, 8);
    if (kind == EP_DATAGRAM_KNOCK && !in.failed) {
        answer_knock(core, &session->udp, &datagram->address, token);
    }
}

bool ep_udp_send(ep_core *core, ep_session *session, const ep_bytes *payload)
{
    ep_udp_path *path = &session->udp;
    bool has_path = core->now <= path->heard + PATH_LIFETIME;
    if (has_path) {
        send_to(core, path->proven, ep_channel_seal(&path->channel, payload));
    }
    return has_path;
}
