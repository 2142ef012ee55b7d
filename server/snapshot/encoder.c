#include "server/snapshot/encoder.h"

#include "sim/base/assert.h"
#include "sim/math/quaternion.h"

/// How wrong the client's copy may be before it is corrected. With the rounding, a position is within 2 mm.
static const double POSITION_TOLERANCE = 0.001;
static const double SPEED_TOLERANCE = 0.01;
static const double ANGLE_TOLERANCE = 0.001;

/// Metres or radians a second, which while a steady entity is trusted come to a tenth of the tolerances.
static const double DRIFT_TOLERANCE = 1.5e-7;

void ep_encoder_start(ep_snapshot_encoder *encoder, ep_link_state *link, ep_delta_cache *delta_cache, double now,
                      int tick_hz, ep_id own)
{
    *encoder = (ep_snapshot_encoder){.link = link,
                                     .delta_cache = delta_cache,
                                     .now = now,
                                     .tick_hz = tick_hz,
                                     .own = own,
                                     .room = ep_largest_payload(link) - EP_LONGEST_HEAD};
}

EP_INLINE bool is_astray(ep_vec3 position, ep_vec3 velocity, const ep_pose *truth)
{
    ep_vec3 miss = ep_sub(position, truth->position);
    ep_vec3 slip = ep_sub(velocity, truth->velocity);
    double tolerance = POSITION_TOLERANCE + 1e-15 * ep_largest(position);
    return ep_dot(slip, slip) > SPEED_TOLERANCE * SPEED_TOLERANCE || ep_dot(miss, miss) > tolerance * tolerance ||
           (ep_is_zero(truth->velocity) && !ep_is_zero(velocity));
}

/// What is steady is not looked at again for a long time, so its copy must not even be slowly going wrong.
static bool is_drifting(const ep_pose *held, const ep_pose *truth)
{
    return ep_distance(held->velocity, truth->velocity) > DRIFT_TOLERANCE + 1e-13 * ep_largest(truth->velocity) ||
           ep_distance(held->angular_velocity, truth->angular_velocity) > DRIFT_TOLERANCE;
}

static bool is_record_wrong(const ep_record *record, const ep_entity_history *truth, double gm, int tick_hz)
{
    const ep_pose *pose = &truth->net_state.pose;
    ep_pose held = ep_record_pose(record, gm, (double)(truth->tick - record->tick) / tick_hz);
    ep_quat turn = ep_compose(held.orientation, ep_inverse(pose->orientation));
    return is_astray(held.position, held.velocity, pose) || (truth->net_state.is_steady && is_drifting(&held, pose)) ||
           turn.x * turn.x + turn.y * turn.y + turn.z * turn.z > ANGLE_TOLERANCE * ANGLE_TOLERANCE / 4;
}

static bool is_quantized_wrong(const ep_quantized_pose *sent, const ep_entity_history *truth, int tick_hz)
{
    ep_vec3 velocity = ep_dequantize_velocity(sent);
    double seconds = (double)(truth->tick - sent->tick) / tick_hz;
    // The first test settles most of what moves.
    return is_astray(ep_add_scaled(ep_dequantize_position(sent), velocity, seconds), velocity,
                     &truth->net_state.pose) ||
           is_record_wrong(
               &(ep_record){
                   .tick = sent->tick, .frame = 0, .motion = truth->net_state.motion, .pose = ep_dequantize(sent)},
               truth, 0, tick_hz);
}

static bool is_wrong(const ep_snapshot_encoder *encoder, const ep_ghost *ghost, double gm)
{
    const ep_entity_history *truth = ghost->history;
    if (ghost->acks.sent == 0) {
        return is_record_wrong(ghost->acks.exact, truth, gm, encoder->tick_hz);
    }
    bool has_not_stirred = truth->net_state.is_steady && ghost->revision == truth->revision;
    if (has_not_stirred || (truth->is_in_ring && ghost->acks.sent == truth->newest)) {
        return false;
    }
    // One of the nearest that moves is in every snapshot. It is seldom right for long, and when it is it costs little.
    const ep_quantized_pose *sent = ep_history_state(truth, ghost->acks.sent);
    return sent == NULL || (ghost->period == 0 && !truth->net_state.is_steady) ||
           is_quantized_wrong(sent, truth, encoder->tick_hz);
}

/// A change of frame or motion is repeated until it is acknowledged, since a client that misses one goes far wrong.
static bool is_lost(const ep_snapshot_encoder *encoder, const ep_ack_state *acks)
{
    bool has_turned = acks->acked_version > 0 && acks->acked_version < acks->first_of_generation;
    return acks->acked_version != acks->version &&
           (has_turned || encoder->now > acks->sent_at + ep_resend_timeout(encoder->link));
}

bool ep_encoder_must_send(const ep_snapshot_encoder *encoder, const ep_ghost *ghost, double gm)
{
    return ghost->acks.baseline_generation != ghost->history->baseline_generation || is_wrong(encoder, ghost, gm) ||
           is_lost(encoder, &ghost->acks);
}

static void begin_record(const ep_snapshot_encoder *encoder, ep_ghost *ghost)
{
    ep_ack_state *acks = &ghost->acks;
    acks->version++;
    acks->first_of_generation =
        acks->baseline_generation == ghost->history->baseline_generation ? acks->first_of_generation : acks->version;
    acks->baseline_generation = ghost->history->baseline_generation;
    acks->sent_at = encoder->now;
}

static void write_exactly(ep_bytes *out, const ep_entity_history *truth, ep_ack_state *acks)
{
    acks->sent = 0;
    if (acks->exact == NULL) {
        acks->exact = EP_NEW(ep_record);
    }
    *acks->exact = (ep_record){
        .tick = truth->tick, .frame = acks->frame, .motion = truth->net_state.motion, .pose = truth->net_state.pose};
    ep_slot_write(out,
                  &(ep_outgoing){.number = acks->version % EP_SLOTS,
                                 .frame = acks->frame,
                                 .motion = truth->net_state.motion,
                                 .exact = &truth->net_state.pose},
                  0);
}

/// How far a serial is behind the newest, from 1, or 0 if its state has dropped out.
static uint16_t age_of(const ep_entity_history *truth, uint32_t serial)
{
    return ep_history_state(truth, serial) != NULL ? (uint16_t)(truth->newest - serial + 1) : 0;
}

static bool code_delta(const ep_snapshot_encoder *encoder, ep_bytes *out, const ep_entity_history *truth,
                       const ep_ack_state *acks)
{
    ep_outgoing record = {.number = acks->version % EP_SLOTS,
                          .baseline_number = acks->acked_version % EP_SLOTS,
                          .steps = ep_history_state(truth, acks->sent),
                          .baseline = ep_history_state(truth, acks->acked),
                          .earlier = ep_history_state(truth, acks->earlier)};
    assert(record.steps != NULL && record.baseline != NULL);
    bool is_possible = ep_can_follow(record.steps, record.baseline);
    if (is_possible) {
        ep_slot_write(out, &record, encoder->tick_hz);
    }
    return is_possible;
}

/// Writes it against the last record that was acknowledged. False if the history no longer has all that this takes.
static bool write_delta(const ep_snapshot_encoder *encoder, ep_bytes *out, const ep_entity_history *truth,
                        const ep_ack_state *acks)
{
    ep_delta_key key = {.history = truth->number,
                        .state = acks->sent,
                        .baseline = age_of(truth, acks->acked),
                        .earlier = age_of(truth, acks->earlier)};
    if (key.baseline == 0 || (key.earlier == 0 && acks->earlier != 0)) {
        return false;
    }
    ep_delta *delta = ep_delta_place(encoder->delta_cache, &key);
    uint8_t *start = out->items + out->count;
    if (ep_delta_is_for(delta, &key)) {
        start[0] = ep_delta_head(acks->version % EP_SLOTS, acks->acked_version % EP_SLOTS);
        memcpy(start + 1, delta->bytes, sizeof delta->bytes);
        out->count += 1 + delta->size;
        return true;
    }
    if (!code_delta(encoder, out, truth, acks)) {
        return false;
    }
    size_t size = (size_t)(out->items + out->count - (start + 1));
    if (size <= sizeof delta->bytes) {
        delta->key = key;
        delta->size = (uint8_t)size;
        memcpy(delta->bytes, start + 1, sizeof delta->bytes);
    }
    return true;
}

/// Returns the serial of its baseline, or 0.
static uint32_t write_quantized(const ep_snapshot_encoder *encoder, ep_bytes *out, const ep_entity_history *truth,
                                ep_ack_state *acks)
{
    acks->sent = truth->newest;
    if (ep_has_baseline(acks) && write_delta(encoder, out, truth, acks)) {
        return acks->acked;
    }
    ep_slot_write(out,
                  &(ep_outgoing){.number = acks->version % EP_SLOTS,
                                 .frame = acks->frame,
                                 .motion = truth->net_state.motion,
                                 .steps = ep_history_state(truth, acks->sent)},
                  encoder->tick_hz);
    return 0;
}

void ep_encoder_add(ep_snapshot_encoder *encoder, ep_ghost *ghost, size_t index)
{
    ep_ack_state *acks = &ghost->acks;
    ep_bytes entries = {
        .items = encoder->bytes + EP_LONGEST_HEAD, .count = encoder->size, .capacity = EP_MAX_DATAGRAM_BYTES};
    uint32_t baseline = 0;
    begin_record(encoder, ghost);
    ep_put_varint(&entries, acks->handle);
    if (ep_encoder_is_exact(encoder, ghost)) {
        write_exactly(&entries, ghost->history, acks);
    } else {
        baseline = write_quantized(encoder, &entries, ghost->history, acks);
    }
    encoder->size = entries.count;
    encoder->record_count++;
    EP_PUSH(&encoder->link->records, (ep_sent_record){.entity = {.id = ghost->id, .index = index},
                                                      .handle = acks->handle,
                                                      .version = acks->version,
                                                      .state = acks->sent,
                                                      .baseline = baseline});
}

ep_bytes ep_encoder_close(ep_snapshot_encoder *encoder, const ep_packet_head *head)
{
    uint8_t room[2 * EP_LONGEST_HEAD];
    ep_bytes written = {.items = room, .capacity = sizeof room};
    ep_packet_head_write(&written, head);
    ep_bytes packet = {.items = memcpy(encoder->bytes + EP_LONGEST_HEAD - written.count, room, written.count),
                       .count = written.count + encoder->size};
    encoder->size = encoder->record_count = 0;
    return packet;
}
