#include "server/core/courier.h"

#include "sim/base/assert.h"
#include "sim/math/quaternion.h"

/// How wrong the client's copy may be before it is corrected. With the rounding, a position is within 2 mm.
static const double POSITION_TOLERANCE = 0.001;
static const double SPEED_TOLERANCE = 0.01;
static const double ANGLE_TOLERANCE = 0.001;

/// Metres or radians a second, which while a steady entity is trusted come to a tenth of the tolerances.
static const double DRIFT_TOLERANCE = 1.5e-7;

void ep_courier_start(ep_courier *courier, ep_flow *flow, ep_deltas *deltas, double now, int tick_hz, ep_id own)
{
    *courier = (ep_courier){flow, deltas, now, tick_hz, own, ep_flow_payload(flow) - EP_LONGEST_HEAD};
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

static bool is_record_wrong(const ep_record *record, const ep_bulletin *truth, double gm, int tick_hz)
{
    const ep_pose *pose = &truth->glance.pose;
    ep_pose held = ep_record_pose(record, gm, (double)(truth->tick - record->tick) / tick_hz);
    ep_quat turn = ep_compose(held.orientation, ep_inverse(pose->orientation));
    return is_astray(held.position, held.velocity, pose) || (truth->glance.is_steady && is_drifting(&held, pose)) ||
           turn.x * turn.x + turn.y * turn.y + turn.z * turn.z > ANGLE_TOLERANCE * ANGLE_TOLERANCE / 4;
}

static bool are_steps_wrong(const ep_steps *sent, const ep_bulletin *truth, int tick_hz)
{
    ep_vec3 velocity = ep_steps_velocity(sent);
    double seconds = (double)(truth->tick - sent->tick) / tick_hz;
    // The first test settles most of what moves.
    return is_astray(ep_add_scaled(ep_steps_position(sent), velocity, seconds), velocity, &truth->glance.pose) ||
           is_record_wrong(&(ep_record){sent->tick, 0, truth->glance.motion, ep_steps_pose(sent)}, truth, 0, tick_hz);
}

static bool is_wrong(const ep_courier *courier, const ep_known *known, double gm)
{
    const ep_bulletin *truth = known->bulletin;
    if (known->told.sent == 0) {
        return is_record_wrong(known->told.exact, truth, gm, courier->tick_hz);
    }
    bool has_not_stirred = truth->glance.is_steady && known->revision == truth->revision;
    if (has_not_stirred || (truth->is_in_ring && known->told.sent == truth->newest)) {
        return false;
    }
    // One of the nearest that moves is in every snapshot. It is seldom right for long, and when it is it costs little.
    const ep_steps *sent = ep_bulletin_state(truth, known->told.sent);
    return sent == NULL || (known->period == 0 && !truth->glance.is_steady) ||
           are_steps_wrong(sent, truth, courier->tick_hz);
}

/// A change of frame or motion is repeated until it is acknowledged, since a client that misses one goes far wrong.
static bool is_lost(const ep_courier *courier, const ep_told *told)
{
    bool has_turned = told->acked_version > 0 && told->acked_version < told->era_version;
    return told->acked_version != told->version &&
           (has_turned || courier->now > told->sent_at + ep_flow_patience(courier->flow));
}

bool ep_courier_must_send(const ep_courier *courier, const ep_known *known, double gm)
{
    return known->told.era != known->bulletin->era || is_wrong(courier, known, gm) || is_lost(courier, &known->told);
}

static void begin_record(const ep_courier *courier, ep_known *known)
{
    ep_told *told = &known->told;
    told->version++;
    told->era_version = told->era == known->bulletin->era ? told->era_version : told->version;
    told->era = known->bulletin->era;
    told->sent_at = courier->now;
}

static void write_exactly(ep_bytes *out, const ep_bulletin *truth, ep_told *told)
{
    told->sent = 0;
    told->exact = told->exact != NULL ? told->exact : EP_NEW(ep_record);
    *told->exact = (ep_record){truth->tick, told->frame, truth->glance.motion, truth->glance.pose};
    ep_slot_write(out,
                  &(ep_outgoing){told->version % EP_SLOTS, .frame = told->frame, .motion = truth->glance.motion,
                                 .exact = &truth->glance.pose},
                  0);
}

/// How far a serial is behind the newest, from 1, or 0 if its state has dropped out.
static uint16_t age_of(const ep_bulletin *truth, uint32_t serial)
{
    return ep_bulletin_state(truth, serial) != NULL ? (uint16_t)(truth->newest - serial + 1) : 0;
}

static bool code_delta(const ep_courier *courier, ep_bytes *out, const ep_bulletin *truth, const ep_told *told)
{
    ep_outgoing record = {
        told->version % EP_SLOTS, told->acked_version % EP_SLOTS, .steps = ep_bulletin_state(truth, told->sent),
        .baseline = ep_bulletin_state(truth, told->acked), .earlier = ep_bulletin_state(truth, told->earlier)};
    assert(record.steps != NULL && record.baseline != NULL);
    bool is_possible = ep_steps_follow(record.steps, record.baseline);
    if (is_possible) {
        ep_slot_write(out, &record, courier->tick_hz);
    }
    return is_possible;
}

/// Writes it against the last record that was acknowledged. False if the bulletin no longer has all that this takes.
static bool write_delta(const ep_courier *courier, ep_bytes *out, const ep_bulletin *truth, const ep_told *told)
{
    ep_delta_key key = {truth->number, told->sent, age_of(truth, told->acked), age_of(truth, told->earlier)};
    if (key.baseline == 0 || (key.earlier == 0 && told->earlier != 0)) {
        return false;
    }
    ep_delta *delta = ep_delta_place(courier->deltas, &key);
    uint8_t *start = out->items + out->count;
    if (ep_delta_is_for(delta, &key)) {
        start[0] = ep_delta_head(told->version % EP_SLOTS, told->acked_version % EP_SLOTS);
        memcpy(start + 1, delta->bytes, sizeof delta->bytes);
        out->count += 1 + delta->size;
        return true;
    }
    if (!code_delta(courier, out, truth, told)) {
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
static uint32_t write_steps(const ep_courier *courier, ep_bytes *out, const ep_bulletin *truth, ep_told *told)
{
    told->sent = truth->newest;
    if (ep_told_has_baseline(told) && write_delta(courier, out, truth, told)) {
        return told->acked;
    }
    ep_slot_write(out,
                  &(ep_outgoing){told->version % EP_SLOTS, .frame = told->frame, .motion = truth->glance.motion,
                                 .steps = ep_bulletin_state(truth, told->sent)},
                  courier->tick_hz);
    return 0;
}

void ep_courier_add(ep_courier *courier, ep_known *known, size_t index)
{
    ep_told *told = &known->told;
    ep_bytes entries = {courier->bytes + EP_LONGEST_HEAD, courier->size, EP_MAX_DATAGRAM_BYTES};
    uint32_t baseline = 0;
    begin_record(courier, known);
    ep_put_varint(&entries, told->handle);
    if (ep_courier_is_exact(courier, known)) {
        write_exactly(&entries, known->bulletin, told);
    } else {
        baseline = write_steps(courier, &entries, known->bulletin, told);
    }
    courier->size = entries.count;
    courier->cargo++;
    EP_PUSH(&courier->flow->cargo, (ep_cargo){{known->id, index}, told->handle, told->version, told->sent, baseline});
}

ep_bytes ep_courier_close(ep_courier *courier, const ep_packet_head *head)
{
    uint8_t room[2 * EP_LONGEST_HEAD];
    ep_bytes written = {room, .capacity = sizeof room};
    ep_packet_head_write(&written, head);
    ep_bytes packet = {memcpy(courier->bytes + EP_LONGEST_HEAD - written.count, room, written.count),
                       written.count + courier->size};
    courier->size = courier->cargo = 0;
    return packet;
}
