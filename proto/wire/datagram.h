// Sealed datagrams: ChaCha20-Poly1305 with a key for each connection and direction. docs/protocol.md describes them.
#pragma once

#include "sim/base/bytes.h"

#define EP_PROTOCOL_VERSION 1
#define EP_KEY_BYTES 32
/// What sealing adds: the connection, the sequence number and the tag.
#define EP_SEAL_BYTES 32
/// The first byte of a payload.
typedef enum ep_datagram_kind {
    EP_DATAGRAM_KNOCK = 1, ///< From the client: the last challenge that it got, or 0.
    EP_DATAGRAM_CHALLENGE, ///< From the server, to an address that is not yet proven. It is no larger than a knock.
    EP_DATAGRAM_SNAPSHOT,  ///< From the server.
    EP_DATAGRAM_REPORT,    ///< From the client: which snapshots it has, and its inputs.
} ep_datagram_kind;

/// One end of a connection's datagrams.
typedef struct ep_channel {
    uint64_t connection;
    uint8_t send_key[EP_KEY_BYTES], receive_key[EP_KEY_BYTES];
    uint64_t sent;     ///< The last sequence number used. They start at 1.
    uint64_t highest;  ///< The highest received.
    uint64_t received; ///< Bit n is set if `highest` - n has been.
} ep_channel;

typedef struct ep_datagram {
    size_t size;
    uint8_t bytes[EP_MAX_DATAGRAM_BYTES];
} ep_datagram;

ep_datagram ep_channel_seal(ep_channel *channel, const ep_bytes *payload);
void ep_channel_seal_into(ep_channel *channel, const ep_bytes *payload, ep_datagram *sealed);
/// Seals a knock or a challenge.
ep_datagram ep_channel_seal_token(ep_channel *channel, ep_datagram_kind kind, uint64_t token);

/// The connection that a datagram claims to belong to, or 0.
uint64_t ep_datagram_connection(const uint8_t *bytes, size_t size);

/// False for a datagram that is forged, damaged, repeated or more than 63 behind the newest.
bool ep_channel_open(ep_channel *channel, const uint8_t *bytes, size_t size, ep_datagram *payload);

// The same in two halves, of which the first needs only the key, and so can be on any thread. It decrypts in place.
bool ep_datagram_decrypt(const uint8_t key[EP_KEY_BYTES], uint8_t *bytes, size_t size);
bool ep_channel_accept(ep_channel *channel, const uint8_t *bytes, size_t size, ep_datagram *payload);

/// Decrypts only the first `most` bytes of a payload, and does not check that it is genuine. It is for load tests,
/// which trust their server. Returns how many bytes there were.
size_t ep_datagram_peek(const uint8_t key[EP_KEY_BYTES], const ep_datagram *datagram, uint8_t *start, size_t most);
