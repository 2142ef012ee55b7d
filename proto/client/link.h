// One connection to a server: its stream of lines, plain or under TLS, and its datagrams.
#pragma once

#include "proto/client/inbox.h"
#include "proto/client/platform.h"
#include "proto/client/tls.h"
#include "proto/wire/datagram.h"

typedef struct ep_server_link {
    ep_sockets sockets;
    ep_tls *tls; ///< Or NULL.
    ep_bytes output, input;
    ep_bytes sealed;  ///< Output that has been through TLS.
    size_t taken;     ///< Of the input: the lines that have been given out.
    size_t scanned;   ///< And how far it has been searched for the end of the next.
    int64_t heard_at; ///< When the stream last said anything, or 0.

    ep_channel channel;
    uint64_t challenge;
    int64_t next_knock;
    int64_t heard_by_udp; ///< When a snapshot last came that way.
} ep_server_link;

/// Leaves it with no socket, and zeros for the rest.
void ep_server_link_close(ep_server_link *link);

/// It takes `params`, and is a notification if `number` is 0.
void ep_server_link_send(ep_server_link *link, uint64_t number, const char *method, cJSON *params);
/// Sends the replica's report, if one is due.
void ep_server_link_report(ep_server_link *link, ep_replica *replica);

void ep_server_link_wait(ep_server_link *link, int timeout_ms);
/// Moves the stream's bytes both ways. False if it has ended, though lines may still be left to take.
bool ep_server_link_pump(ep_server_link *link, ep_error *error);
/// The next whole line, which lasts until the next pump. False if there is none.
bool ep_server_link_next_line(ep_server_link *link, ep_span *line);

/// Takes the result of `hello`. If this fails, snapshots simply go on arriving on the stream.
void ep_server_link_open_datagrams(ep_server_link *link, const cJSON *welcome);
void ep_server_link_exchange_datagrams(ep_server_link *link, ep_inbox *inbox);

/// Reads the `udp` of a welcome, which may be NULL, into the client's end of a channel.
bool ep_read_udp_offer(const cJSON *offer, ep_channel *channel, uint16_t *port);
