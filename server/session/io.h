// What passes between the server's core and whatever drives it: I/O events in, and effects out.
#pragma once

#include "server/accounts/token.h"
#include "server/journal/commit.h"
#include "server/journal/playback_buffer.h"
#include "server/snapshot/batch.h"

/// Holds an IPv4 address or an IPv6 network as text.
#define EP_PEER_SIZE 48

typedef enum ep_io_event_kind {
    EP_OPENED,   ///< Connections are numbered by the caller: from 0, small, and free again once closed.
    EP_RENEWED,  ///< One that has not said hello has asked for a page, or been sent `size` bytes of one. It has a
                 ///< `peer`.
    EP_RECEIVED, ///< `size` bytes arrived on a stream.
    EP_ENDED,    ///< The client will send no more, but may still be reading.
    EP_DRAINED,  ///< `size` bytes of what was sent have left.
    EP_CLOSED,
    EP_DATAGRAM,
    EP_TIMER,
    EP_STORED,    ///< The commit is on disk, and the save has `size` bytes, unless `failure` says why not.
    EP_FETCHED,   ///< `playback_buffer` is filled, unless `failure` says why not.
    EP_ENCODED,   ///< Every pass of the batch is done, and its datagrams are sent.
    EP_STOP,      ///< The second cuts a drain short.
    EP_ADVERTISE, ///< Clients are to be told that the UDP port is `size`.
    EP_EXCHANGED, ///< The bytes are the answer of a cluster's directory, unless `failure` says why there is none.
    EP_MAIL,      ///< The directory has something new for this node.
} ep_io_event_kind;

typedef struct ep_io_event {
    ep_io_event_kind kind;
    double now;       ///< Seconds on a clock that never jumps.
    double unix_time; ///< For the expiry of tokens.
    size_t connection;
    const uint8_t *bytes; ///< Lent for the call.
    size_t size;
    ep_address address;
    const char *peer; ///< Where a connection comes from, or NULL if that may be anyone. Lent for the call.
    bool is_opened;   ///< The datagram has been found genuine, and what follows its header is in the clear.
    bool has_more;    ///< Another datagram, or another EP_DRAINED, follows at once. The effects of both come with that.
    const ep_error *failure;
    ep_playback_buffer *playback_buffer;
} ep_io_event;

typedef enum ep_effect_kind {
    EP_SEND,  ///< One whole message, ending in a newline.
    EP_CLOSE, ///< If the client is being dropped, the bytes are a short text that says why, with a terminator.
    EP_PAUSE, ///< Read no more from the connection until EP_RESUME.
    EP_RESUME,
    EP_SEND_DATAGRAM,
    EP_PERSIST,  ///< The core lends `commit` until it hears EP_STORED.
    EP_FETCH,    ///< The core lends `playback_buffer` until it hears EP_FETCHED. It lends at most two at once.
    EP_ENCODE,   ///< The core lends `batch` to the workers until it hears EP_ENCODED.
    EP_KEY,      ///< The bytes are an `ep_receiving_key`, for opening the connection's datagrams from now on.
    EP_EXCHANGE, ///< The bytes are JSON for the directory, with a terminator. No other follows until EP_EXCHANGED.
    EP_LOG,      ///< One line of text, with a terminator and no newline.
    EP_STOPPED,  ///< All that can be saved is. No I/O event may follow but EP_CLOSED.
} ep_effect_kind;

typedef struct ep_receiving_key {
    uint64_t connection; ///< The id that its datagrams start with.
    uint8_t key[EP_KEY_BYTES];
} ep_receiving_key;

/// A connection's id holds its number in its low bits, and is random above them.
#define EP_NUMBER_BITS 20

static inline size_t ep_number_of_connection(uint64_t id)
{
    return id & ((1U << EP_NUMBER_BITS) - 1);
}

typedef struct ep_effect {
    ep_effect_kind kind;
    size_t connection;
    const uint8_t *bytes;
    size_t size;
    ep_address address;
    const ep_commit *commit;
    ep_snapshot_batch *batch;
    bool can_wait; ///< For EP_SEND: no datagram relies on it, so it need not leave before the next does.
    ep_playback_buffer *playback_buffer;
} ep_effect;

/// The effects last until the next I/O event.
typedef struct ep_core_output {
    const ep_effect *effects;
    size_t count;
    double deadline; ///< When the core wants EP_TIMER. It may be past, or infinite.
} ep_core_output;

typedef struct ep_core_settings {
    const ep_signer *signer; ///< Borrowed. What it holds may be replaced between I/O events.
    double warp;
    uint16_t udp_port;
    /// Borrowed, and filled from the world's present, if the core is to play a save back. Otherwise NULL.
    ep_playback_buffer *playback_buffer;
    const ep_claims *owner;    ///< Borrowed, for a private replay: who its one connection is. Otherwise NULL.
    size_t workers;            ///< Threads that will work on a batch of snapshots. With none, the core does so itself.
    double drain;              ///< Seconds for which a stop waits for the players to leave.
    size_t most_connections;   ///< With the spare ones. By default, all that the limits allow.
    size_t most_backlog;       ///< Bytes that may wait for all clients together, or 0 for the default.
    double (*stopwatch)(void); ///< Seconds, for the metrics alone. It may be NULL.
    /// The same, but it runs only while the thread does. No request is charged less than it says.
    double (*work_clock)(void);
    const ep_commit *recalled; ///< What the save remembers of accounts and events, or NULL. It is copied.
    int64_t epoch;             ///< Of the lease that a node of a cluster has taken. 0 for a lone server.
} ep_core_settings;
