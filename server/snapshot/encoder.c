#include "server/snapshot/encoder.h"

#include "server/snapshot/tolerance.h"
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
    encoder->size = encoder->records = encoder->packets = 0;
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

/// Whether a client that has only this state of the ring, which may be NULL, has the entity right.
static bool is_right(const ep_entity_history *history, const ep_quantized_pose *state, int tick_hz)
{
    if (state == NULL) {
        return false;
    }
    const ep_pose *truth = &history->record.pose;
    ep_vec3 velocity = ep_dequantize_velocity(state);
    double seconds = (double)(history->record.tick - state->tick) / tick_hz;
    // This settles most of what moves.
    if (ep_is_astray(ep_add_scaled(ep_dequantize_position(state), velocity, seconds), velocity, truth)) {
        return false;
    }
    ep_pose copy =
        ep_record_pose(&(ep_record){.motion = history->record.motion, .pose = ep_dequantize(state)}, 0, seconds);
    return !ep_is_copy_wrong(&copy, truth);
}

static void code_delta(ep_delta *delta, const ep_delta_key *key, int tick_hz)
{
    const ep_entity_history *history = key->history;
    ep_outgoing record = {
        .steps = ep_history_state(history, 0),
        .baseline = ep_history_state(history, key->age),
        .earlier = key->trend_gap > 0 ? ep_history_state(history, (uint32_t)key->age + key->trend_gap) : NULL,
    };
    delta->key = *key;
    delta->size = 0;
    delta->is_right = is_right(history, record.baseline, tick_hz);
    if (record.baseline == NULL || (key->trend_gap > 0 && record.earlier == NULL) ||
        !ep_can_follow(record.steps, record.baseline)) {
        return;
    }
    uint8_t room[EP_SLOT_ROOM];
    ep_bytes coded = {.items = room, .capacity = sizeof room};
    ep_slot_write(&coded, &record, tick_hz);
    // The first byte names the slots, which are each client's own.
    if (coded.count - 1 <= sizeof delta->bytes) {
        delta->size = (uint8_t)(coded.count - 1);
        memcpy(delta->bytes, room + 1, delta->size);
    }
}

/// That of the newest state against the ghost's baseline. Its age is 0 if there can be no such delta.
static ep_delta_key key_of(const ep_snapshot_encoder *encoder, const ep_ghost *ghost)
{
    const ep_entity_history *history = ghost->history;
    uint32_t age = ep_age_of(history, ghost->acked);
    bool is_possible = ghost->has_baseline && age < history->count && !history->is_steady;
    return (ep_delta_key){.history = history,
                          .batch = encoder->publication->batch,
                          .age = is_possible ? (uint16_t)age : 0,
                          .trend_gap = ghost->trend_gap};
}

/// NULL if the ghost has no baseline.
static const ep_delta *delta_for(const ep_snapshot_encoder *encoder, const ep_ghost *ghost)
{
    ep_delta_key key = key_of(encoder, ghost);
    if (key.age == 0) {
        return NULL;
    }
    ep_delta *delta = ep_delta_place(&encoder->worker->delta_cache, &key);
    if (!ep_delta_is_for(delta, &key)) {
        code_delta(delta, &key, encoder->publication->tick_hz);
    }
    return delta;
}

/// Only a client that has just acknowledged a record can ask for a longer ring, so a silent one costs no memory.
static void check_ring(ep_snapshot_worker *worker, const ep_ghost *ghost)
{
    // A delta needs its baseline's baseline too. One of the nearest goes on using both for another round trip,
    // and the others' laps may grow by an eighth.
    uint32_t age = ep_age_of(ghost->history, ghost->acked);
    uint32_t length = ghost->period == 0 ? 3 * age + 1 : 2 * age + age / 4 + 1;
    if (age < EP_LONGEST_RING && length > ghost->history->capacity && ghost->history->capacity < EP_LONGEST_RING) {
        EP_PUSH(&worker->short_rings, (ep_short_ring){.history = ghost->history, .length = length});
    }
}

static void settle(ep_snapshot_encoder *encoder, ep_ghost *ghost)
{
    uint32_t acked = ghost->acked;
    ep_settle_flight(&encoder->recipient->link, ghost);
    if (ghost->acked != acked && !ghost->history->is_exact && !ghost->history->is_steady) {
        check_ring(encoder->worker, ghost);
    }
}

static void prefetch_state(const ep_entity_history *history, uint32_t age)
{
    const ep_quantized_pose *state = ep_history_state(history, age);
    if (state != NULL) {
        ep_prefetch(state);
        ep_prefetch(&state->position[2]);
    }
}

void ep_encoder_foresee(ep_snapshot_encoder *encoder, const uint16_t *indices, size_t count)
{
    ep_ghost *ghosts = encoder->recipient->ghosts.items;
    count = count < EP_FORESEEN ? count : EP_FORESEEN;
    for (size_t i = 0; i < count; i++) {
        ep_prefetch(ghosts[indices[i]].history);
    }
    for (size_t i = 0; i < count; i++) {
        ep_ghost *ghost = &ghosts[indices[i]];
        if (ghost->history == NULL) {
            continue;
        }
        settle(encoder, ghost);
        ep_delta_key key = key_of(encoder, ghost);
        if (key.age > 0) {
            ep_prefetch(ep_delta_place(&encoder->worker->delta_cache, &key));
        }
        // The delta of one of the nearest is nearly always in the cache, and another's half of the time.
        if (key.age > 0 && ghost->period > 0) {
            ep_prefetch(&ghost->history->record);
            ep_prefetch(&ghost->history->record.pose.velocity.z);
            prefetch_state(ghost->history, 0);
            prefetch_state(ghost->history, key.age);
            prefetch_state(ghost->history, (uint32_t)key.age + key.trend_gap);
        }
    }
}

/// `delta` is the ghost's, if it has one.
static bool must_send(const ep_snapshot_encoder *encoder, const ep_ghost *ghost, const ep_delta *delta)
{
    const ep_entity_history *history = ghost->history;
    if (!ghost->is_in_flight && ghost->acked != ghost->sent) {
        return true;
    }
    // A change of frame or motion is repeated until it is acknowledged, since a client that misses one goes far wrong.
    bool has_changed_generation = ghost->acked != 0 && !ep_is_of_generation(history, ghost->acked);
    if (ghost->sent == history->serial) {
        return has_changed_generation;
    }
    // One of the nearest that moves is in every snapshot. It is seldom right for long, and when it is it costs little.
    if (ghost->period == 0 || has_changed_generation || history->is_steady || history->is_exact || ghost->sent == 0) {
        return true;
    }
    if (delta != NULL && ghost->sent == ghost->acked) {
        return !delta->is_right;
    }
    return !is_right(history, ep_history_state(history, ep_age_of(history, ghost->sent)),
                     encoder->publication->tick_hz);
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

/// Whether the next record is to be the one in flight.
static bool takes_flight(const ep_ghost *ghost)
{
    uint32_t flight = ghost->sent - ghost->flight_gap;
    return !ghost->is_in_flight || !ep_is_of_generation(ghost->history, flight) ||
           ep_age_of(ghost->history, flight) > UINT16_MAX;
}

/// False if the client lacks the entity's frame. `delta` is NULL or can be used.
static bool send_record(ep_snapshot_encoder *encoder, ep_ghost *ghost, const ep_delta *delta, bool is_exact)
{
    const ep_entity_history *history = ghost->history;
    bool is_flight = takes_flight(ghost);
    unsigned slot = is_flight ? !ghost->slot : SPARE_SLOT;
    uint8_t *entries = encoder->bytes + EP_LONGEST_HEAD;
    uint8_t *out = put_handle(entries + encoder->size, ghost->handle);
    if (delta != NULL) {
        *out++ = ep_delta_head(slot, ghost->slot);
        memcpy(out, delta->bytes, sizeof delta->bytes);
        out += delta->size;
    } else {
        const ep_client_frame *frame = ep_map_get(&encoder->recipient->frames_by_id, history->frame);
        if (frame == NULL) {
            return false;
        }
        ep_outgoing record = {.number = slot, .frame = frame->index, .motion = history->record.motion};
        out = put_whole(out, encoder, history, record, is_exact);
    }
    size_t before = encoder->size;
    encoder->size = (size_t)(out - entries);
    encoder->records++;
    if (encoder->size > encoder->room) {
        send_packet(encoder, before);
    }
    if (is_flight) {
        ghost->packet = encoder->recipient->link.sent + 1;
        ghost->is_in_flight = true;
        ghost->flight_is_delta = delta != NULL;
        // A steady state is sent at any tick, so no ring has just what the client does.
        ghost->flight_can_be_baseline = !is_exact && !history->is_steady;
    }
    ghost->flight_gap = is_flight ? 0 : (uint16_t)(ghost->flight_gap + ep_age_of(history, ghost->sent));
    ghost->sent = history->serial;
    return true;
}

/// Only the world's thread can say who may see into a cabin.
static bool needs_visibility_check(const ep_pass *pass, const ep_ghost *ghost)
{
    const ep_entity_history *history = ghost->history;
    return !pass->is_examined && (ghost->is_withheld || (history->host != 0 && history->host != pass->open_cabin));
}

bool ep_encoder_offer(ep_snapshot_encoder *encoder, uint16_t index)
{
    ep_recipient *recipient = encoder->recipient;
    ep_ghost *ghost = &recipient->ghosts.items[index];
    const ep_entity_history *history = ghost->history;
    if (history == NULL || ghost->is_leaving) {
        return true;
    }
    bool must_wait = history->is_gone || needs_visibility_check(encoder->pass, ghost);
    if (!must_wait && !ghost->is_withheld) {
        if (ghost->is_in_flight) {
            settle(encoder, ghost);
        }
        // A watched hull is exact, since the camera turns with it, and its rounding would shake the whole view.
        bool is_exact = history->is_exact || (index == encoder->pass->own && history->is_hull);
        const ep_delta *delta = is_exact ? NULL : delta_for(encoder, ghost);
        must_wait = must_send(encoder, ghost, delta) &&
                    !send_record(encoder, ghost, delta != NULL && delta->size > 0 ? delta : NULL, is_exact);
    }
    if (must_wait || ghost->version != history->version) {
        EP_PUSH(&recipient->flagged, index);
    }
    return !must_wait;
}
