#include "server/core/flow.h"

#include <math.h>
#include <string.h>

#include "proto/wire/datagram.h"

/// Some paths silently drop datagrams over 700 to 1,000 bytes. The last size crosses any IPv4 network.
static const size_t SIZES[] = {EP_MAX_DATAGRAM_BYTES, 900, 548};

/// Losses in a row that chance would hardly explain, even at 20%.
enum {
    LOSSES_TO_SHRINK = 8,
    LOSSES_TO_GIVE_UP = 24
};

/// Records on their way, for which a flow always keeps room.
enum {
    USUAL_CARGO = 256
};

/// Seconds before larger datagrams, or any at all, are tried again.
static const double RETRY_SECONDS = 30;
static const double OVERDUE = 2;
static const double MOST_BACKOFF = 0.8;

size_t ep_flow_payload(const ep_flow *flow)
{
    return SIZES[flow->size_step] - EP_SEAL_BYTES;
}

double ep_flow_patience(const ep_flow *flow)
{
    return flow->round_trip > 0 ? 1.25 * flow->round_trip + 0.06 : 0.5;
}

static bool is_large(const ep_flow *flow, const ep_flight *flight)
{
    size_t next = (size_t)flow->size_step + 1;
    return flight->is_datagram && next < EP_COUNT(SIZES) && flight->size + EP_SEAL_BYTES > SIZES[next] &&
           flight->size <= ep_flow_payload(flow);
}

static void note_loss(ep_flow *flow, const ep_flight *flight, double now)
{
    flow->lost++;
    // What befell datagrams says nothing of the stream that has taken their place.
    if (flight->is_datagram && now < flow->stream_until) {
        return;
    }
    flow->backoff = fmin(1 - 0.95 * (1 - flow->backoff), MOST_BACKOFF);
    if (is_large(flow, flight) && ++flow->large_losses == LOSSES_TO_SHRINK) {
        flow->size_step++;
        flow->large_losses = flow->datagram_losses = 0;
        flow->stepped_at = now;
    }
    if (flight->is_datagram && ++flow->datagram_losses == LOSSES_TO_GIVE_UP) {
        flow->stream_until = now + RETRY_SECONDS;
        flow->backoff = 0;
        flow->datagram_losses = 0;
    }
}

static void note_arrival(ep_flow *flow, const ep_flight *flight)
{
    flow->backoff = fmax(flow->backoff - 0.01, 0);
    flow->large_losses = is_large(flow, flight) ? 0 : flow->large_losses;
    flow->datagram_losses = flight->is_datagram ? 0 : flow->datagram_losses;
}

void ep_flow_unload(ep_flow *flow, ep_arrival *arrive, void *context)
{
    size_t cargo = 0;
    for (size_t i = 0; i < flow->settled; i++) {
        const ep_flight *flight = &flow->flights.items[i];
        if (flight->has_arrived && flight->cargo > 0) {
            arrive(context, &flow->cargo.items[cargo], flight->cargo);
        }
        cargo += flight->cargo;
    }
    bool is_roomy = flow->cargo.capacity > USUAL_CARGO && flow->cargo.capacity > 4 * flow->cargo.count;
    EP_DROP_FIRST(&flow->cargo, cargo);
    if (is_roomy) {
        // What a stall piled up is given back.
        size_t half = flow->cargo.capacity / 2;
        flow->cargo.capacity = 0;
        EP_RESERVE(&flow->cargo, half);
    }
    EP_DROP_FIRST(&flow->flights, flow->settled);
    flow->settled = 0;
}

static ep_flight *first_unsettled(const ep_flow *flow)
{
    return flow->settled < flow->flights.count ? &flow->flights.items[flow->settled] : NULL;
}

void ep_flow_hear(ep_flow *flow, const ep_client_report *report, double now)
{
    for (; report->received != 0 && first_unsettled(flow) != NULL &&
           !ep_is_newer(first_unsettled(flow)->number, report->newest);
         flow->settled++) {
        ep_flight *flight = first_unsettled(flow);
        uint16_t age = (uint16_t)(report->newest - flight->number);
        flight->has_arrived = age < 32 && (report->received >> age & 1) != 0;
        if (!flight->has_arrived) {
            note_loss(flow, flight, now);
            continue;
        }
        note_arrival(flow, flight);
        if (age == 0) {
            flow->round_trip += (now - flight->sent_at - flow->round_trip) * (flow->round_trip > 0 ? 0.1 : 1);
        }
    }
}

void ep_flow_expire(ep_flow *flow, double now)
{
    for (; first_unsettled(flow) != NULL && now > first_unsettled(flow)->sent_at + OVERDUE; flow->settled++) {
        note_loss(flow, first_unsettled(flow), now);
    }
    if (flow->size_step > 0 && now > flow->stepped_at + RETRY_SECONDS) {
        flow->size_step--;
        flow->stepped_at = now;
    }
}

void ep_flow_free(ep_flow *flow)
{
    free(flow->cargo.items);
    free(flow->flights.items);
}
