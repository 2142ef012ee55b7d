// The packets that are on their way to one client: which arrived, how long that takes, and how much the path bears.
#pragma once

#include "proto/wire/packet.h"
#include "proto/wire/slot.h"

typedef struct ep_cargo {
    ep_id entity;
    uint64_t handle, version;
    ep_slot slot;
} ep_cargo;

typedef struct ep_flight {
    uint16_t number;
    bool is_datagram;
    double sent_at;
    size_t size;
    size_t cargo; ///< How many of the flow's are its own.
} ep_flight;

/// It starts zeroed.
typedef struct ep_flow {
    uint16_t sent;               ///< The last packet's number.
    EP_ARRAY(ep_flight) flights; ///< Oldest first.
    EP_ARRAY(ep_cargo) cargo;    ///< Theirs, in the same order.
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

typedef void ep_arrival(void *context, const ep_cargo *cargo);

/// Settles each packet that the report speaks of, calling `arrive` for all that got through.
void ep_flow_hear(ep_flow *flow, const ep_client_report *report, double now, ep_arrival *arrive, void *context);

/// Gives up on packets that are long overdue.
void ep_flow_expire(ep_flow *flow, double now);

void ep_flow_free(ep_flow *flow);
