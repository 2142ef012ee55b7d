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

/// Seconds before larger datagrams, or any at all, are tried again.
static const double RETRY_SECONDS = 30;
static const double OVERDUE = 2;
static const double MOST_BACKOFF = 0.8;

size_t ep_largest_payload(const ep_link_state *link)
{
    return SIZES[link->size_step] - EP_SEAL_BYTES;
}

static bool is_large(const ep_link_state *link, const ep_sent_packet *packet)
{
    size_t next = (size_t)link->size_step + 1;
    return packet->is_datagram && next < EP_COUNT(SIZES) && (size_t)packet->size + EP_SEAL_BYTES > SIZES[next] &&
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

static uint32_t number_at(const ep_link_state *link, size_t index)
{
    return link->sent - (uint32_t)(link->packets.count - 1 - index);
}

static void mark(ep_link_state *link, size_t index, bool has_arrived)
{
    uint32_t bit = number_at(link, index) % EP_REMEMBERED_PACKETS;
    uint64_t *word = &link->arrivals[bit / 64];
    *word = (*word & ~((uint64_t)1 << bit % 64)) | (uint64_t)has_arrived << bit % 64;
}

static void settle(ep_link_state *link, size_t index, bool has_arrived, double now)
{
    mark(link, index, has_arrived);
    if (has_arrived) {
        note_arrival(link, &link->packets.items[index]);
    } else {
        note_loss(link, &link->packets.items[index], now);
    }
}

void ep_settle_packets(ep_link_state *link, const ep_acks *acks)
{
    size_t settled = 0;
    for (; acks->received != 0 && settled < link->packets.count &&
           !ep_is_newer((uint16_t)number_at(link, settled), acks->newest);
         settled++) {
        uint16_t age = (uint16_t)(acks->newest - number_at(link, settled));
        if (age >= 32) {
            // The report does not reach so far back. What it had is sent again, but the path is not to blame.
            mark(link, settled, false);
            continue;
        }
        bool has_arrived = (acks->received >> age & 1) != 0;
        settle(link, settled, has_arrived, acks->at);
        if (has_arrived && age == 0) {
            double sample = fmax(acks->at - link->packets.items[settled].sent_at, 0);
            link->round_trip += (sample - link->round_trip) * (link->round_trip > 0 ? 0.1 : 1);
        }
    }
    EP_DROP_FIRST(&link->packets, settled);
}

void ep_expire_packets(ep_link_state *link, double now)
{
    size_t expired = 0;
    for (; expired < link->packets.count && now > link->packets.items[expired].sent_at + OVERDUE; expired++) {
        settle(link, expired, false, now);
    }
    EP_DROP_FIRST(&link->packets, expired);
    if (link->size_step > 0 && now > link->stepped_at + RETRY_SECONDS) {
        link->size_step--;
        link->stepped_at = now;
    }
}

void ep_link_state_free(ep_link_state *link)
{
    free(link->packets.items);
}
