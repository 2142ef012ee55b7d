// A real replica at the far end of a scripted network from a fake host.
#pragma once

#include "proto/client/inbox.h"
#include "proto/client/replica_internal.h"
#include "sim/base/hash.h"
#include "tests/support/fake_host.h"

/// The stream suffers too, but as TCP would: a loss delays it, and it keeps its order.
typedef struct weather {
    double loss, duplication;
    double delay, jitter; ///< Seconds, one way.
    size_t largest;       ///< Larger datagrams vanish, unless this is 0.
} weather;

/// With a round trip of 200 to 300 ms.
#define STORM ((weather){0.2, 0.1, 0.1, 0.05})

typedef struct parcel {
    double due;
    bool is_upward;
    char *line; ///< NULL for a datagram.
    posted post;
} parcel;

typedef struct fake_client {
    fake_host *test;
    size_t connection;
    weather sky;
    ep_random random;
    ep_address address;
    ep_inbox inbox;
    ep_replica *replica;
    ep_channel channel;
    uint64_t challenge;
    double next_knock, heard_by_udp, stream_due[2];
    EP_ARRAY(parcel) parcels;
    size_t bytes_sent;                            ///< By the server, both ways.
    size_t packets, packet_bytes, packets_by_udp; ///< That the replica took.
    uint64_t payload_hash;                        ///< Of all that came by UDP.
    cJSON *notices;
    /// Sees each line of the stream as the server sends it, unless it is NULL.
    void (*overhear)(struct fake_client *client, const cJSON *line);
    /// Called each time that the server has been handed a line or a datagram of this client's, unless it is NULL.
    void (*on_delivered)(struct fake_client *client);
    void *context;
} fake_client;

/// Says hello, and starts a binary watch with these further params. NULL is a watch from the account's own entity.
fake_client *open_fake_client(fake_host *test, size_t connection, ep_role role, const char *account, const char *watch);
/// One step of 5 ms for the remote's end of the network, after the fake host's clock has taken it.
void service_fake_client(fake_client *client);
/// Sends a line, in which a single quote stands for a double one, up the stream.
void send_up(fake_client *client, const char *line);
/// Lets time pass for a fake host with this one remote.
void play_for(fake_client *client, double seconds);

/// Fails unless the entity is in the replica. `frame` may be NULL.
ep_sighting sighting_of(const fake_client *client, const char *name, const char *frame);
/// Requires the replica to hold just what is in view, within 2 mm.
void expect_in_step(const fake_client *client);
/// The same, once the world has been paused for `seconds`.
void expect_converged(fake_client *client, double seconds);
