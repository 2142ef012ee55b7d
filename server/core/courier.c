// Whether a client's copy of an entity has gone wrong, and the packets that put it right.
#include <inttypes.h>
#include <string.h>

#include "server/core/feed.h"
#include "server/core/udp.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"
#include "sim/world/authority.h"
#include "sim/world/glance.h"

/// How wrong the client's copy may be before it is corrected. With the rounding, a position is within 2 mm.
static const double POSITION_TOLERANCE = 0.001;
static const double SPEED_TOLERANCE = 0.01;
static const double ANGLE_TOLERANCE = 0.001;

/// Seconds of the world's time for which a steady entity is trusted. Rounding takes far longer to add up.
static const int64_t TRUST = 600;
/// Metres or radians a second, which in that time come to a tenth of the tolerances.
static const double DRIFT_TOLERANCE = 1.5e-7;

enum {
    LONGEST_HEAD = 36,
    LONGEST_HANDLE = 10
};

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

static bool is_wrong(const ep_courier *run, const ep_told *told, const ep_bulletin *truth)
{
    const ep_slot *sent = &told->sent;
    const ep_pose *pose = &truth->glance.pose;
    double seconds = (double)(run->tick - sent->tick) / run->tick_hz;
    if (told->version == 0 || sent->motion != truth->glance.motion || told->frame != truth->frame) {
        return true;
    }
    // This settles most of what moves.
    if (!sent->is_exact && is_astray(ep_add_scaled(ep_slot_position(sent), ep_slot_velocity(sent), seconds),
                                     ep_slot_velocity(sent), pose)) {
        return true;
    }
    ep_record record = ep_slot_record(sent);
    ep_pose held = ep_record_pose(&record, run->session->feed->frames.items[sent->frame]->gm, seconds);
    ep_quat turn = ep_compose(held.orientation, ep_inverse(pose->orientation));
    return is_astray(held.position, held.velocity, pose) ||
           (sent->is_exact && truth->glance.is_steady && is_drifting(&held, pose)) ||
           turn.x * turn.x + turn.y * turn.y + turn.z * turn.z > ANGLE_TOLERANCE * ANGLE_TOLERANCE / 4;
}

/// A change of frame or motion is repeated until it is acknowledged, since a client that misses one goes far wrong.
static bool is_lost(const ep_courier *run, const ep_told *told)
{
    if (told->acked_version == told->version) {
        return false;
    }
    bool has_turned =
        told->acked_version > 0 && (told->sent.frame != told->acked.frame || told->sent.motion != told->acked.motion);
    return has_turned || run->core->now > told->sent_at + ep_flow_patience(&run->session->feed->flow);
}

/// An entity may have gone into a closed cabin since the last survey. And nothing is placed in a cabin before the
/// client has said that it has the hull.
static bool may_send(ep_courier *run, const ep_bulletin *truth)
{
    ep_id cabin = truth->glance.host;
    if (cabin == 0 || cabin == run->open_cabin) {
        return true;
    }
    char id[24];
    ep_format(id, sizeof id, "%" PRIu64, truth->id);
    const ep_known *host = ep_acquaintance_find(&run->session->feed->entities, cabin);
    bool is_shown = host != NULL && host->told != NULL && host->told->acked_version > 0 &&
                    ep_world_shows_entity(run->core->world, run->watch->view.account, id);
    // A docked hull is seen from outside.
    run->open_cabin = is_shown && truth->glance.motion != EP_MOTION_DOCKED ? cabin : run->open_cabin;
    return is_shown;
}

/// Returns the bytes that it took.
static size_t send_on_stream(ep_core *core, ep_session *session, const ep_bytes *packet)
{
    cJSON *params = cJSON_CreateObject();
    ep_json_set(params, "data", ep_json_base64(packet->items, packet->count));
    char *line = ep_notification("binary_snapshot", params);
    size_t size = strlen(line);
    ep_send_now(core, session, line);
    return size;
}

static void dispatch_packet(ep_courier *run)
{
    ep_core *core = run->core;
    ep_feed *feed = run->session->feed;
    ep_bytes *packet = &core->packet;
    packet->count = 0;
    ep_packet_head_write(packet, &(ep_packet_head){++feed->flow.sent, feed->notices, run->tick, core->pacing.rate,
                                                   feed->input, (uint64_t)(1000 * feed->flow.round_trip)});
    ep_put_bytes(packet, core->entries.items, core->entries.count);
    bool is_datagram = core->now >= feed->flow.stream_until && ep_udp_send(core, run->session, packet);
    feed->allowance -=
        (double)(is_datagram ? packet->count + EP_SEAL_BYTES : send_on_stream(core, run->session, packet));
    EP_PUSH(&feed->flow.flights, (ep_flight){feed->flow.sent, is_datagram, core->now, packet->count, run->cargo});
    core->gauges.packets_sent++;
    core->entries.count = run->cargo = 0;
    run->has_sent = true;
}

static void add_entry(ep_courier *run, const ep_known *known, const ep_bulletin *truth)
{
    ep_feed *feed = run->session->feed;
    ep_told *told = known->told;
    uint32_t frame = told->frame == truth->frame
                         ? told->sent.frame
                         : (uint32_t)ep_define_frame(run->core, run->session, truth->glance.frame)->index;
    if (LONGEST_HEAD + run->core->entries.count + LONGEST_HANDLE + EP_LONGEST_SLOT > ep_flow_payload(&feed->flow)) {
        dispatch_packet(run);
    }
    told->sent = known->id != run->watch->view.entity
                     ? truth->slot
                     : ep_slot_of(&(ep_record){run->tick, 0, truth->glance.motion, truth->glance.pose}, true);
    told->sent.frame = frame;
    told->frame = truth->frame;
    told->sent_at = run->core->now;
    uint64_t version = ++told->version;
    bool is_delta = told->acked_version > 0 && version - told->acked_version < EP_SLOTS &&
                    ep_slot_follows(&told->sent, &told->acked);
    ep_put_varint(&run->core->entries, told->handle);
    ep_slot_write(&run->core->entries, &told->sent, version % EP_SLOTS, is_delta ? &told->acked : NULL,
                  told->acked_version % EP_SLOTS, run->tick_hz);
    EP_PUSH(&feed->flow.cargo, (ep_cargo){known->id, told->handle, version, told->sent});
    run->cargo++;
}

void ep_courier_offer(ep_courier *run, ep_known *known)
{
    const ep_told *told = known->told;
    uint32_t revision = ep_world_revision(run->core->world, known->id);
    if (known->revision == revision && run->tick < known->right_until) {
        return;
    }
    const ep_bulletin *truth = ep_board_read(&run->core->board, run->core->world, known->id, revision);
    run->looks++;
    if (truth == NULL || !may_send(run, truth)) {
        return;
    }
    if (told == NULL || told->facts != truth->glance.facts) {
        ep_introduce(run->core, run->session, known, truth->glance.facts);
        add_entry(run, known, truth);
    } else if (is_wrong(run, told, truth) || is_lost(run, told)) {
        add_entry(run, known, truth);
    }
    bool is_settled = truth->glance.is_steady && known->told->acked_version == known->told->version;
    known->revision = revision;
    known->right_until = is_settled ? run->tick + TRUST * run->tick_hz : 0;
}

void ep_courier_finish(ep_courier *run)
{
    // Even an empty packet tells the time, and which inputs have arrived.
    if (run->cargo > 0 || (!run->has_sent && ep_courier_room(run) > 0)) {
        dispatch_packet(run);
    }
}
