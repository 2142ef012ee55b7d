// Reading and writing the UDP socket, many datagrams in one call. Any thread may.
#pragma once

#include "server/snapshot/pass.h"

#define EP_DATAGRAMS_AT_ONCE 64

typedef struct ep_datagram_ref {
    const ep_address *address;
    const uint8_t *bytes;
    size_t size;
} ep_datagram_ref;

/// At most EP_DATAGRAMS_AT_ONCE. It waits a moment for a full buffer, and what cannot go then is lost, as any may be.
void ep_send_datagrams(int socket, const ep_datagram_ref *datagrams, size_t count);
/// The same, for datagrams that all go to one address, whatever their own say. That takes far less time.
void ep_send_datagrams_to(int socket, const ep_address *address, const ep_addressed_datagram *datagrams, size_t count);

/// Fills up to EP_DATAGRAMS_AT_ONCE without waiting, and returns how many.
size_t ep_read_datagrams(int socket, ep_addressed_datagram *datagrams);

/// Interrupt moderation. Waking for each datagram takes longer than all else that is done with it, so a busy socket is
/// read at intervals. Empty when zeroed.
typedef struct ep_read_pacer {
    double counted_since;
    size_t count;
    bool is_busy;
} ep_read_pacer;

/// Notes that so many were read, and returns the milliseconds for which to leave the socket alone.
int ep_pause_after_reading(ep_read_pacer *pacer, double now, size_t count);

/// Asks for buffers that hold a whole batch of snapshots, and its reports. The system may grant less.
void ep_widen_udp_socket(int socket);
