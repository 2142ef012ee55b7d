// One state of acknowledgement for up to sixteen entities that a client is sent together.
//
// One sending at a time is *in flight*, and its records become the baselines if all its packets arrive. What is sent
// meanwhile goes into a spare slot. So nothing is kept for each record, and a report costs nothing for each entity.
#pragma once

#include "server/snapshot/congestion.h"
#include "server/snapshot/group.h"

typedef struct ep_baselines {
    // Batches.
    uint32_t sent_at;  ///< Each member that is not owed has been sent what it was then.
    uint32_t acked_at; ///< That of the baselines.
    uint32_t flight_at;
    uint32_t last_packet; ///< Of the flight.
    uint16_t trend_gap;   ///< The batches from the baselines' own baselines up to them.

    ep_members owed; ///< They have to be in a flight, whether they change or not.
    ep_members flight, flight_deltas;
    ep_members has_baseline, has_trend;
    ep_members has_arrived; ///< The client has some record of them.
    uint8_t packet_count;   ///< Of the flight.
    bool slot;              ///< The one of the first two that has the baselines.
} ep_baselines;

static inline ep_baselines ep_no_baselines(uint32_t batch)
{
    return (ep_baselines){.sent_at = batch, .acked_at = batch};
}

/// Takes the flight for the baselines, or for lost, if the fate of its packets is known. True if it has arrived.
static inline bool ep_settle_flight(ep_baselines *baselines, const ep_link_state *link)
{
    if (baselines->flight == 0 || ep_fate_of(link, baselines->last_packet) == EP_ON_ITS_WAY) {
        return false;
    }
    bool has_arrived = true;
    for (uint32_t back = 0; back < baselines->packet_count; back++) {
        has_arrived &= ep_fate_of(link, baselines->last_packet - back) == EP_ARRIVED;
    }
    if (has_arrived) {
        uint32_t gap = baselines->flight_at - baselines->acked_at;
        // A delta whose own baseline cannot be named is of no use as one.
        ep_members useless = gap > UINT16_MAX ? baselines->flight_deltas : 0;
        baselines->has_baseline = baselines->flight & (ep_members)~useless;
        baselines->has_trend = baselines->flight_deltas;
        baselines->has_arrived |= baselines->flight;
        baselines->trend_gap = (uint16_t)gap;
        baselines->acked_at = baselines->flight_at;
        baselines->slot = !baselines->slot;
    } else {
        baselines->owed |= baselines->flight;
    }
    baselines->flight = 0;
    return has_arrived;
}

/// For members that are to be sent some other way, or not at all.
static inline void ep_forget_baselines(ep_baselines *baselines, ep_members members)
{
    ep_members rest = (ep_members)~members;
    baselines->owed &= rest;
    baselines->flight &= rest;
    baselines->has_baseline &= rest;
    baselines->has_arrived &= rest;
}

/// Has a member of one go on as a member of another, with no baseline. Its last change was in this batch.
static inline void ep_hand_over(ep_baselines *from, ep_members old, ep_baselines *to, ep_members member,
                                uint32_t changed_at)
{
    bool may_lack = ((from->owed | from->flight) & old) != 0 || changed_at > from->sent_at;
    to->owed |= may_lack || changed_at > to->sent_at ? member : 0;
    to->has_arrived |= (from->has_arrived & old) != 0 ? member : 0;
    ep_forget_baselines(from, old);
}
