#include "server/snapshot/congestion.h"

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

/// Records on their way, for which a link always keeps room.
enum {
    USUAL_RECORDS = 256
};

/// Seconds before larger datagrams, or any at all, are tried again.
static const double RETRY_SECONDS = 30;
static const double OVERDUE = 2;
static const double MOST_BACKOFF = 0.8;

size_t ep_largest_payload(const ep_link_state *link)
{
    return SIZES[link->size_step] - EP_SEAL_BYTES;
}

double ep_resend_timeout(const ep_link_state *link)
{
    return link->round_trip > 0 ? 1.25 * link->round_trip + 0.06 : 0.5;
}

static bool is_large(const ep_link_state *link, const ep_sent_packet *packet)
{
    size_t next = (size_t)link->size_step + 1;
    return packet->is_datagram && next < EP_COUNT(SIZES) && packet->size + EP_SEAL_BYTES > SIZES[next] &&
           packet->size <= ep_largest_payload(link);
}

static void note_loss(ep_link_state *link, const ep_sent_packet *packet, double now)
{
    link->lost++;
    // What befell datagrams says nothing of the stream that has taken their place.
    if (packet->is_datagram && now < link->stream_until) {
        return;
    }
    link->backoff = fmin(1 - 0.95 * (1 - link->backoff), MOST_BACKOFF);
    if (is_large(link, packet) && ++link->large_losses == LOSSES_TO_SHRINK) {
        link->size_step++;
        link->large_losses = link->datagram_losses = 0;
        link->stepped_at = now;
    }
    if (packet->is_datagram && ++link->datagram_losses == LOSSES_TO_GIVE_UP) {
        link->stream_until = now + RETRY_SECONDS;
        link->backoff = 0;
        link->datagram_losses = 0;
    }
}

static void note_arrival(ep_link_state *link, const ep_sent_packet *packet)
{
    link->backoff = fmax(link->backoff - 0.01, 0);
    if (is_large(link, packet)) {
        link->large_losses = 0;
    }
    if (packet->is_datagram) {
        link->datagram_losses = 0;
    }
}

void ep_drain_settled(ep_link_state *link, ep_arrival *arrive, void *context)
{
    size_t first = 0;
    for (size_t i = 0; i < link->settled; i++) {
        const ep_sent_packet *packet = &link->packets.items[i];
        if (packet->has_arrived && packet->record_count > 0) {
            arrive(context, &link->records.items[first], packet->record_count);
        }
        first += packet->record_count;
    }
    bool is_roomy = link->records.capacity > USUAL_RECORDS && link->records.capacity > 4 * link->records.count;
    EP_DROP_FIRST(&link->records, first);
    if (is_roomy) {
        // What a stall piled up is given back.
        size_t half = link->records.capacity / 2;
        link->records.capacity = 0;
        EP_RESERVE(&link->records, half);
    }
    EP_DROP_FIRST(&link->packets, link->settled);
    link->settled = 0;
}

static ep_sent_packet *first_unsettled(const ep_link_state *link)
{
    return link->settled < link->packets.count ? &link->packets.items[link->settled] : NULL;
}

void ep_settle_packets(ep_link_state *link, const ep_client_report *report, double now)
{
    for (; report->received != 0 && first_unsettled(link) != NULL &&
           !ep_is_newer(first_unsettled(link)->number, report->newest);
         link->settled++) {
        ep_sent_packet *packet = first_unsettled(link);
        uint16_t age = (uint16_t)(report->newest - packet->number);
        packet->has_arrived = age < 32 && (report->received >> age & 1) != 0;
        if (!packet->has_arrived) {
            note_loss(link, packet, now);
            continue;
        }
        note_arrival(link, packet);
        if (age == 0) {
            link->round_trip += (now - packet->sent_at - link->round_trip) * (link->round_trip > 0 ? 0.1 : 1);
        }
    }
}

void ep_expire_packets(ep_link_state *link, double now)
{
    for (; first_unsettled(link) != NULL && now > first_unsettled(link)->sent_at + OVERDUE; link->settled++) {
        note_loss(link, first_unsettled(link), now);
    }
    if (link->size_step > 0 && now > link->stepped_at + RETRY_SECONDS) {
        link->size_step--;
        link->stepped_at = now;
    }
}

void ep_link_state_free(ep_link_state *link)
{
    free(link->records.items);
    free(link->packets.items);
}
