// Receiving on a worker: it reads datagrams and decrypts them, and the world's thread takes those that are genuine.
#pragma once

#include "server/io/udp_socket.h"
#include "server/session/io.h"

#include <uv.h>

typedef struct ep_receiver {
    int socket;
    uv_mutex_t key_lock, queue_lock;
    EP_ARRAY(ep_receiving_key) keys;                  ///< By a connection's number.
    ep_bytes queue;                                   ///< Each datagram's address, size and bytes.
    ep_bytes taken;                                   ///< The world's thread's.
    ep_addressed_datagram room[EP_DATAGRAMS_AT_ONCE]; ///< The worker's.
} ep_receiver;

void ep_receiver_init(ep_receiver *receiver, int socket);
void ep_receiver_free(ep_receiver *receiver);

/// For the one worker that receives. It empties the socket, within reason, and returns how many it read.
size_t ep_receiver_read(ep_receiver *receiver);

// The rest are for the world's thread.

/// `key` is NULL when the connection has closed.
void ep_receiver_set_key(ep_receiver *receiver, size_t number, const ep_receiving_key *key);

/// Takes all that has been queued. The reader lasts until the next call.
ep_reader ep_receiver_take(ep_receiver *receiver);
bool ep_receiver_has_more(ep_receiver *receiver);
/// The next of those as an event for the core, which borrows its bytes.
ep_io_event ep_next_received(ep_reader *taken);
