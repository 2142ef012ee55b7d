// The packets that are on their way to one client: which arrived, how long that takes, and how much the path bears.
#pragma once

#include "proto/wire/packet.h"
#include "server/core/acquaintance.h"

typedef struct ep_cargo {
    ep_mention entity;
    uint64_t handle, version;
    uint32_t state, baseline; ///< Serials, or 0.
} ep_cargo;

/// Makes a record that has arrived the baseline, unless a later one is.
static inline void ep_told_acknowledge(ep_told *told, const ep_cargo *cargo)
{
    if (told->handle == cargo->handle && cargo->version > told->acked_version) {
        told->acked_version = cargo->version;
        told->acked = cargo->state;
        told->earlier = cargo->baseline;
    }
}

typedef struct ep_flight {
    uint16_t number;
    bool is_datagram;
    double sent_at;
    size_t size;
    size_t cargo; ///< How many of the flow's are its own.
    bool has_arrived;
} ep_flight;

/// It starts zeroed.
typedef struct ep_flow {
    uint16_t sent;               ///< The last packet's number.
    EP_ARRAY(ep_flight) flights; ///< Oldest first.
    EP_ARRAY(ep_cargo) cargo;    ///< Theirs, in the same order.
    size_t settled;              ///< The first so many flights are known to have arrived or been lost.
    double round_trip;           ///< Smoothed, or 0 before the first is known.
    uint64_t lost;               ///< Packets, since the metrics last took this.
    double backoff;              ///< The share of the budget that loss has taken away.
    int size_step;               ///< How many times datagrams have been made smaller.
    int large_losses;            ///< In a row.
    int datagram_losses;         ///< In a row.
    double stepped_at, stream_until;
} ep_flow;

/// The largest payload to send.
size_t ep_flow_payload(const ep_flow *flow);

/// Seconds after which an unanswered record is sent again.
double ep_flow_patience(const ep_flow *flow);

/// Settles each packet that the report speaks of.
void ep_flow_hear(ep_flow *flow, const ep_client_report *report, double now);

/// Gives up on packets that are long overdue.
void ep_flow_expire(ep_flow *flow, double now);

typedef void ep_arrival(void *context, const ep_cargo *first, size_t count);

/// Forgets the settled packets, after calling `arrive` for each that got through.
void ep_flow_unload(ep_flow *flow, ep_arrival *arrive, void *context);

void ep_flow_free(ep_flow *flow);
