// The packets that are on their way to one client: which arrived, how long that takes, and how much the path bears.
#pragma once

#include "proto/wire/packet.h"
#include "server/snapshot/ghosts.h"

typedef struct ep_sent_record {
    ep_ghost_ref entity;
    uint64_t handle, version;
    uint32_t state, baseline; ///< Serials, or 0.
} ep_sent_record;

/// Makes a record that has arrived the baseline, unless a later one is.
static inline void ep_acknowledge(ep_ack_state *acks, const ep_sent_record *record)
{
    if (acks->handle == record->handle && record->version > acks->acked_version) {
        acks->acked_version = record->version;
        acks->acked = record->state;
        acks->earlier = record->baseline;
    }
}

typedef struct ep_sent_packet {
    uint16_t number;
    bool is_datagram;
    double sent_at;
    size_t size;
    size_t record_count; ///< How many of the link's are its own.
    bool has_arrived;
} ep_sent_packet;

/// It starts zeroed.
typedef struct ep_link_state {
    uint16_t sent;                    ///< The last packet's number.
    EP_ARRAY(ep_sent_packet) packets; ///< Oldest first.
    EP_ARRAY(ep_sent_record) records; ///< Theirs, in the same order.
    size_t settled;                   ///< The first so many flights are known to have arrived or been lost.
    double round_trip;                ///< Smoothed, or 0 before the first is known.
    uint64_t lost;                    ///< Packets, since the metrics last took this.
    double backoff;                   ///< The share of the budget that loss has taken away.
    int size_step;                    ///< How many times datagrams have been made smaller.
    int large_losses;                 ///< In a row.
    int datagram_losses;              ///< In a row.
    double stepped_at, stream_until;
} ep_link_state;

/// The largest payload to send.
size_t ep_largest_payload(const ep_link_state *link);

/// Seconds after which an unanswered record is sent again.
double ep_resend_timeout(const ep_link_state *link);

/// Settles each packet that the report speaks of.
void ep_settle_packets(ep_link_state *link, const ep_client_report *report, double now);

/// Gives up on packets that are long overdue.
void ep_expire_packets(ep_link_state *link, double now);

typedef void ep_arrival(void *context, const ep_sent_record *first, size_t count);

/// Forgets the settled packets, after calling `arrive` for each that got through.
void ep_drain_settled(ep_link_state *link, ep_arrival *arrive, void *context);

void ep_link_state_free(ep_link_state *link);
