#include "proto/wire/datagram.h"

#include "sim/base/assert.h"

#include <sodium.h>
#include <string.h>

enum {
    HEADER_BYTES = 16,
    WINDOW = 64
};
static_assert(EP_SEAL_BYTES == HEADER_BYTES + crypto_aead_chacha20poly1305_ietf_ABYTES, "the header and the tag");

/// The last twelve bytes of the header, which end in the sequence number.
static const uint8_t *nonce_of(const uint8_t *header)
{
    return header + HEADER_BYTES - crypto_aead_chacha20poly1305_ietf_NPUBBYTES;
}

void ep_channel_seal_into(ep_channel *channel, const ep_bytes *payload, ep_datagram *sealed)
{
    assert(payload->count + EP_SEAL_BYTES <= EP_MAX_DATAGRAM_BYTES);
    sealed->size = payload->count + EP_SEAL_BYTES;
    ep_bytes header = {.items = sealed->bytes, .capacity = HEADER_BYTES};
    ep_put_uint(&header, channel->connection, 8);
    ep_put_uint(&header, ++channel->sent, 8);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed->bytes + HEADER_BYTES, NULL, payload->items, payload->count,
                                              sealed->bytes, HEADER_BYTES, NULL, nonce_of(sealed->bytes),
                                              channel->send_key);
}

ep_datagram ep_channel_seal(ep_channel *channel, const ep_bytes *payload)
{
    ep_datagram sealed = {0};
    ep_channel_seal_into(channel, payload, &sealed);
    return sealed;
}

ep_datagram ep_channel_seal_token(ep_channel *channel, ep_datagram_kind kind, uint64_t token)
{
    ep_bytes payload = {0};
    ep_put_uint(&payload, kind, 1);
    ep_put_uint(&payload, token, 8);
    ep_datagram sealed = ep_channel_seal(channel, &payload);
    free(payload.items);
    return sealed;
}

uint64_t ep_datagram_connection(const uint8_t *bytes, size_t size)
{
    return ep_get_uint(&(ep_reader){.next = bytes, .left = size}, 8);
}

static bool is_fresh(const ep_channel *channel, uint64_t sequence)
{
    uint64_t age = channel->highest - sequence;
    return sequence > channel->highest || (age < WINDOW && (channel->received >> age & 1) == 0);
}

static void remember(ep_channel *channel, uint64_t sequence)
{
    if (sequence > channel->highest) {
        uint64_t leap = sequence - channel->highest;
        channel->received = leap < WINDOW ? channel->received << leap : 0;
        channel->highest = sequence;
    }
    channel->received |= (uint64_t)1 << (channel->highest - sequence);
}

static bool has_sound_size(size_t size)
{
    return size > EP_SEAL_BYTES && size <= EP_MAX_DATAGRAM_BYTES;
}

static uint64_t sequence_of(const uint8_t *header)
{
    return ep_get_uint(&(ep_reader){.next = header + 8, .left = 8}, 8);
}

static bool decrypt(const uint8_t key[EP_KEY_BYTES], const uint8_t *bytes, size_t size, uint8_t *payload)
{
    return crypto_aead_chacha20poly1305_ietf_decrypt(payload, NULL, NULL, bytes + HEADER_BYTES, size - HEADER_BYTES,
                                                     bytes, HEADER_BYTES, nonce_of(bytes), key) == 0;
}

bool ep_channel_open(ep_channel *channel, const uint8_t *bytes, size_t size, ep_datagram *payload)
{
    if (!has_sound_size(size) || !is_fresh(channel, sequence_of(bytes)) ||
        !decrypt(channel->receive_key, bytes, size, payload->bytes)) {
        return false;
    }
    remember(channel, sequence_of(bytes));
    payload->size = size - EP_SEAL_BYTES;
    return true;
}

bool ep_datagram_decrypt(const uint8_t key[EP_KEY_BYTES], uint8_t *bytes, size_t size)
{
    return has_sound_size(size) && decrypt(key, bytes, size, bytes + HEADER_BYTES);
}

bool ep_channel_accept(ep_channel *channel, const uint8_t *bytes, size_t size, ep_datagram *payload)
{
    if (!has_sound_size(size) || !is_fresh(channel, sequence_of(bytes))) {
        return false;
    }
    remember(channel, sequence_of(bytes));
    payload->size = size - EP_SEAL_BYTES;
    memcpy(payload->bytes, bytes + HEADER_BYTES, payload->size);
    return true;
}

size_t ep_datagram_peek(const uint8_t key[EP_KEY_BYTES], const ep_datagram *datagram, uint8_t *start, size_t most)
{
    size_t size = has_sound_size(datagram->size) ? datagram->size - EP_SEAL_BYTES : 0;
    size = size < most ? size : most;
    // The first block of the key stream goes to the authenticator.
    crypto_stream_chacha20_ietf_xor_ic(start, datagram->bytes + HEADER_BYTES, size, nonce_of(datagram->bytes), 1, key);
    return size;
}
