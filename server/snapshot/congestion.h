// The packets that are on their way to one client: which arrived, how long that takes, and how much the path bears.
#pragma once

#include "proto/wire/packet.h"
#include "sim/base/memory.h"

/// The packets whose fate is remembered. An older one counts as lost.
#define EP_REMEMBERED_PACKETS 4096

typedef struct ep_sent_packet {
    double sent_at;
    uint16_t size;
    bool is_datagram;
} ep_sent_packet;

/// What a report says of packets, and when it came.
typedef struct ep_acks {
    double at;
    uint32_t received;
    uint16_t newest;
} ep_acks;

/// It starts zeroed.
typedef struct ep_link_state {
    uint32_t sent;                    ///< The last packet's number, of which the wire has the low 16 bits.
    EP_ARRAY(ep_sent_packet) packets; ///< Those whose fate is not known yet, which end with that one.
    double round_trip;                ///< Smoothed, or 0 before the first is known.
    double backoff;                   ///< The share of the budget that loss has taken away.
    uint32_t lost;                    ///< Packets, since the metrics last took this.
    int size_step;                    ///< How many times datagrams have been made smaller.
    int large_losses;                 ///< In a row.
    int datagram_losses;              ///< In a row.
    double stepped_at, stream_until;
    uint64_t arrivals[EP_REMEMBERED_PACKETS / 64]; ///< A bit for each packet, by its number.
} ep_link_state;

typedef enum ep_fate {
    EP_ON_ITS_WAY,
    EP_ARRIVED,
    EP_LOST,
} ep_fate;

static inline ep_fate ep_fate_of(const ep_link_state *link, uint32_t number)
{
    uint32_t age = link->sent - number;
    // The packet that is being filled is one ahead of the last that was sent.
    if (age < link->packets.count || age == UINT32_MAX) {
        return EP_ON_ITS_WAY;
    }
    uint32_t bit = number % EP_REMEMBERED_PACKETS;
    return age < EP_REMEMBERED_PACKETS && (link->arrivals[bit / 64] >> bit % 64 & 1) != 0 ? EP_ARRIVED : EP_LOST;
}

/// The largest payload to send.
size_t ep_largest_payload(const ep_link_state *link);

/// Settles each packet that a report speaks of.
void ep_settle_packets(ep_link_state *link, const ep_acks *acks);
/// Gives up on packets that are long overdue.
void ep_expire_packets(ep_link_state *link, double now);

void ep_link_state_free(ep_link_state *link);
