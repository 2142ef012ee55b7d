#include "server/snapshot/encoder.h"

#include "sim/base/assert.h"

#include <sodium.h>
#include <string.h>

/// For the records that are sent while another is in flight.
enum {
    SPARE_SLOT = 2
};

void ep_encoder_start(ep_snapshot_encoder *encoder, const ep_publication *publication, ep_pass *pass,
                      ep_snapshot_worker *worker)
{
    encoder->publication = publication;
    encoder->pass = pass;
    encoder->recipient = pass->recipient;
    encoder->worker = worker;
    encoder->room = ep_largest_payload(&pass->recipient->link) - EP_LONGEST_HEAD;
    encoder->size = encoder->written = encoder->records = encoder->packets = 0;
}

/// Returns the bytes that it takes.
static size_t post_on_stream(ep_pass *pass, const ep_bytes *packet)
{
    static const char OPENING[] = "{\"jsonrpc\":\"2.0\",\"method\":\"binary_snapshot\",\"params\":{\"data\":\"";
    static const char CLOSING[] = "\"}}";
    size_t start = sizeof OPENING - 1;
    size_t room = sodium_base64_encoded_len(packet->count, sodium_base64_VARIANT_ORIGINAL);
    char *line = ep_allocate(start + room + sizeof CLOSING);
    memcpy(line, OPENING, start);
    sodium_bin2base64(line + start, room, packet->items, packet->count, sodium_base64_VARIANT_ORIGINAL);
    memcpy(line + start + room - 1, CLOSING, sizeof CLOSING);
    EP_PUSH(&pass->lines, line);
    return start + room + sizeof CLOSING - 1;
}

static size_t post_datagram(ep_snapshot_worker *worker, ep_pass *pass, const ep_bytes *packet)
{
    EP_RESERVE(&worker->outbox, worker->outbox.count + 1);
    ep_addressed_datagram *outgoing = &worker->outbox.items[worker->outbox.count++];
    outgoing->address = pass->address;
    ep_channel_seal_into(&pass->channel, packet, &outgoing->datagram);
    worker->datagram_bytes += outgoing->datagram.size;
    return outgoing->datagram.size;
}

/// Sends the first `size` bytes of the entries, and keeps the rest for the next packet.
static void send_packet(ep_snapshot_encoder *encoder, size_t size)
{
    ep_pass *pass = encoder->pass;
    ep_link_state *link = &encoder->recipient->link;
    uint8_t room[2 * EP_LONGEST_HEAD];
    ep_bytes head = {.items = room, .capacity = sizeof room};
    ep_packet_head_write(&head, &(ep_packet_head){.number = (uint16_t)++link->sent,
                                                  .notices = pass->notices,
                                                  .tick = encoder->publication->tick,
                                                  .warp = encoder->publication->warp,
                                                  .input = pass->input,
                                                  .round_trip_ms = (uint64_t)(1000 * link->round_trip)});
    uint8_t *entries = encoder->bytes + EP_LONGEST_HEAD;
    ep_bytes packet = {.items = memcpy(entries - head.count, room, head.count), .count = head.count + size};
    bool is_datagram = pass->channel.sent < pass->last_sequence && encoder->publication->now >= link->stream_until;
    encoder->recipient->byte_budget -=
        (double)(is_datagram ? post_datagram(encoder->worker, pass, &packet) : post_on_stream(pass, &packet));
    EP_PUSH(&link->packets, (ep_sent_packet){.sent_at = encoder->publication->now,
                                             .size = (uint16_t)packet.count,
                                             .is_datagram = is_datagram});
    encoder->size -= size;
    memmove(entries, entries + size, encoder->size);
    encoder->packets++;
}

void ep_encoder_finish(ep_snapshot_encoder *encoder)
{
    // Even an empty packet tells the time, and which inputs have arrived.
    if (encoder->size > 0 || (encoder->packets == 0 && ep_encoder_budget(encoder) > 0)) {
        send_packet(encoder, encoder->size);
    }
    encoder->worker->packets_sent += encoder->packets;
}

static uint8_t *put_handle(uint8_t *out, uint32_t handle)
{
    for (; handle >= 0x80; handle >>= 7) {
        *out++ = (uint8_t)(handle | 0x80);
    }
    *out++ = (uint8_t)handle;
    return out;
}

/// A record without a baseline. What is steady may have been read long ago, and is carried forward as a client would.
static uint8_t *put_whole(uint8_t *out, const ep_snapshot_encoder *encoder, const ep_entity_history *history,
                          ep_outgoing record, bool is_exact)
{
    const ep_publication *publication = encoder->publication;
    double seconds = (double)(publication->tick - history->record.tick) / publication->tick_hz;
    assert(seconds == 0 || history->is_steady);
    ep_pose pose = seconds != 0 && history->record.motion == EP_MOTION_COASTING
                       ? ep_record_pose(&history->record, history->gm, seconds)
                       : history->record.pose;
    ep_quantized_pose steps;
    if (is_exact) {
        record.exact = &pose;
    } else {
        steps = ep_quantize(publication->tick, &pose);
        record.steps = &steps;
    }
    ep_bytes bytes = {.items = out, .capacity = EP_SLOT_ROOM};
    ep_slot_write(&bytes, &record, publication->tick_hz);
    return out + bytes.count;
}

/// Returns the end of the entry, or NULL if the client lacks the entity's frame.
static uint8_t *put_entry_whole(uint8_t *out, const ep_snapshot_encoder *encoder, const ep_entity_history *history,
                                unsigned slot, bool is_exact)
{
    const ep_client_frame *frame = ep_map_get(&encoder->recipient->frames_by_id, history->frame);
    if (frame == NULL) {
        return NULL;
    }
    ep_outgoing record = {.number = slot, .frame = frame->index, .motion = history->record.motion};
    return put_whole(out, encoder, history, record, is_exact);
}

static ep_delta_key key_of(const ep_baselines *baselines, ep_members member, uint32_t batch)
{
    return (ep_delta_key){.batch = batch,
                          .acked_at = baselines->acked_at,
                          .trend_gap = (baselines->has_trend & member) != 0 ? baselines->trend_gap : 0};
}

void ep_encoder_foresee(const ep_snapshot_encoder *encoder, ep_roster roster, ep_members members)
{
    EP_EACH_PLACE (place, members & roster.baselines->has_baseline) {
        const ep_entity_history *history = roster.members[place];
        ep_delta_key key = key_of(roster.baselines, ep_member_at(place), encoder->publication->batch);
        if (!ep_delta_is_for(ep_delta_place(&encoder->worker->delta_cache, history, key), history, key)) {
            ep_foresee_delta(history, key);
        }
    }
}

typedef struct outcome {
    ep_members failed, deltas;
} outcome;

static outcome put_entries(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members, unsigned slot)
{
    const ep_baselines baselines = *roster.baselines;
    const ep_id watched = encoder->recipient->watched;
    const uint32_t batch = encoder->publication->batch;
    const int tick_hz = encoder->publication->tick_hz;
    const uint8_t head = ep_delta_head(slot, baselines.slot);
    ep_delta_cache *cache = &encoder->worker->delta_cache;
    uint8_t *entries = encoder->bytes + EP_LONGEST_HEAD;
    EP_EACH_PLACE (place, members & baselines.has_baseline) {
        ep_prefetch(ep_delta_place(cache, roster.members[place], key_of(&baselines, ep_member_at(place), batch)));
    }
    outcome done = {0};
    EP_EACH_PLACE (place, members) {
        const ep_entity_history *history = roster.members[place];
        ep_members member = ep_member_at(place);
        // A watched hull is exact, since the camera turns with it, and its rounding would shake the whole view.
        bool is_exact = history->is_exact || (history->id == watched && history->is_hull);
        ep_delta *delta = NULL;
        if ((baselines.has_baseline & member) != 0 && !is_exact && history->count > 0) {
            ep_delta_key key = key_of(&baselines, member, batch);
            delta = ep_delta_place(cache, history, key);
            if (!ep_delta_is_for(delta, history, key)) {
                ep_code_delta(delta, history, key, tick_hz);
            }
        }
        size_t before = encoder->size;
        uint8_t *out = put_handle(entries + before, roster.handles[place]);
        if (delta != NULL && delta->size > 0) {
            *out++ = head;
            memcpy(out, delta->bytes, sizeof delta->bytes);
            out += delta->size;
            done.deltas |= member;
        } else if ((out = put_entry_whole(out, encoder, history, slot, is_exact)) == NULL) {
            done.failed |= member;
            continue;
        }
        encoder->size = (size_t)(out - entries);
        encoder->written += encoder->size - before;
        if (encoder->size > encoder->room) {
            send_packet(encoder, before);
        }
    }
    encoder->records += (size_t)__builtin_popcount(members);
    return done;
}

ep_members ep_encoder_send_aside(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members)
{
    return put_entries(encoder, roster, members, SPARE_SLOT).failed;
}

ep_members ep_encoder_send(ep_snapshot_encoder *encoder, ep_roster roster, ep_members members)
{
    ep_baselines *baselines = roster.baselines;
    const ep_link_state *link = &encoder->recipient->link;
    baselines->sent_at = encoder->publication->batch;
    if (baselines->flight != 0) {
        baselines->owed |= members;
        return ep_encoder_send_aside(encoder, roster, members);
    }
    uint32_t packets_before = link->sent;
    outcome done = put_entries(encoder, roster, members, !baselines->slot);
    baselines->flight = members & (ep_members)~done.failed;
    baselines->flight_deltas = done.deltas;
    baselines->flight_at = encoder->publication->batch;
    baselines->last_packet = link->sent + 1;
    baselines->packet_count = (uint8_t)(baselines->last_packet - packets_before);
    baselines->owed = (baselines->owed & (ep_members)~members) | done.failed;
    return done.failed;
}
