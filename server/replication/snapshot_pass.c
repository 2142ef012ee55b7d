#include "server/replication/snapshot_pass.h"

#include "server/replication/reliable.h"
#include "server/session/output.h"
#include "server/session/udp.h"
#include "sim/world/authority.h"

#include <string.h>

/// Seconds of the world's time for which a steady entity is trusted. Rounding takes far longer to add up.
static const int64_t TRUST = 600;

void ep_pass_start(ep_snapshot_pass *pass, ep_context *context, ep_session *session, const ep_watch *watch)
{
    *pass = (ep_snapshot_pass){.context = context,
                               .session = session,
                               .client_state = session->client_state,
                               .watch = watch,
                               .has_sensors = ep_world_has_sensors(context->world, watch->view.account),
                               .tick = ep_world_tick(context->world),
                               .revisions = ep_world_revisions(context->world)};

    ep_encoder_start(&pass->encoder, &pass->client_state->link, &session->client_state->replicator->delta_cache,
                     context->now, ep_world_tick_hz(context->world), watch->view.entity);
}

/// An entity may have gone into a closed cabin, or out of range, since the last interest query. And nothing is placed
/// in a cabin before the client has said that it has the hull.
static bool may_send(ep_snapshot_pass *pass, const ep_entity_history *truth)
{
    ep_id cabin = truth->net_state.host;
    if (cabin == 0) {
        return !pass->has_sensors || ep_world_shows_entity(pass->context->world, pass->watch->view.account, truth->id);
    }
    if (cabin == pass->open_cabin) {
        return true;
    }

    const ep_ghost *host = ep_ghosts_find(&pass->client_state->entities, cabin);
    bool is_shown = host != NULL && host->acks.acked_version > 0 &&
                    ep_world_shows_entity(pass->context->world, pass->watch->view.account, truth->id);
    // A docked hull is seen from outside.
    if (is_shown && truth->net_state.motion != EP_MOTION_DOCKED) {
        pass->open_cabin = cabin;
    }
    return is_shown;
}

/// Returns the bytes that it took.
static size_t send_on_stream(ep_context *context, ep_session *session, const ep_bytes *packet)
{
    cJSON *params = cJSON_CreateObject();
    ep_json_set(params, "data", ep_json_base64(packet->items, packet->count));
    char *line = ep_notification("binary_snapshot", params);
    size_t size = strlen(line);
    ep_send_now(context, session, line);
    return size;
}

static void send_packet(ep_snapshot_pass *pass)
{
    ep_context *context = pass->context;
    ep_client_state *client_state = pass->client_state;
    size_t record_count = pass->encoder.record_count;
    ep_bytes packet = ep_encoder_close(
        &pass->encoder, &(ep_packet_head){.number = ++client_state->link.sent,
                                          .notices = client_state->notices,
                                          .tick = pass->tick,
                                          .warp = context->pacing.rate,
                                          .input = client_state->input,
                                          .round_trip_ms = (uint64_t)(1000 * client_state->link.round_trip)});
    bool is_datagram = context->now >= client_state->link.stream_until && ep_udp_send(context, pass->session, &packet);
    client_state->byte_budget -=
        (double)(is_datagram ? packet.count + EP_SEAL_BYTES : send_on_stream(context, pass->session, &packet));
    EP_PUSH(&client_state->link.packets, (ep_sent_packet){.number = client_state->link.sent,
                                                          .is_datagram = is_datagram,
                                                          .sent_at = context->now,
                                                          .size = packet.count,
                                                          .record_count = record_count});
    context->metrics.packets_sent++;
    pass->has_sent = true;
}

static void send_record(ep_snapshot_pass *pass, ep_ghost *ghost)
{
    ep_entity_history *truth = ghost->history;
    ep_ack_state *acks = &ghost->acks;
    if (acks->baseline_generation != truth->baseline_generation) {
        acks->frame = (uint32_t)ep_define_frame(pass->context, pass->session, truth->net_state.frame)->index;
    }
    if (ep_encoder_is_full(&pass->encoder)) {
        send_packet(pass);
    }
    if (!ep_encoder_is_exact(&pass->encoder, ghost)) {
        ep_history_push(truth, ep_oldest_needed(acks));
    }
    ep_encoder_add(&pass->encoder, ghost, (size_t)(ghost - pass->client_state->entities.items));
}

/// False if it is gone, or must not be sent.
static bool look_at(ep_snapshot_pass *pass, ep_id id, ep_entity_history *truth)
{
    uint32_t revision = pass->revisions[id % EP_REVISIONS];
    bool is_fresh = truth->tick == pass->tick && truth->revision == revision;
    pass->looks++;
    return (is_fresh || ep_history_update(truth, pass->context->world, revision)) && may_send(pass, truth);
}

static bool meet(ep_snapshot_pass *pass, ep_ghost *ghost)
{
    ep_entity_history *truth = ep_history_acquire(&pass->client_state->replicator->histories, ghost->id);
    if (!look_at(pass, ghost->id, truth)) {
        ep_history_release(&pass->client_state->replicator->histories, truth);
        return false;
    }
    ghost->history = truth;
    return true;
}

void ep_pass_offer(ep_snapshot_pass *pass, ep_ghost *ghost)
{
    ep_ack_state *acks = &ghost->acks;
    bool is_trusted = pass->tick < ghost->right_until && ghost->revision == pass->revisions[ghost->id % EP_REVISIONS];
    if (is_trusted || !(ghost->history != NULL ? look_at(pass, ghost->id, ghost->history) : meet(pass, ghost))) {
        return;
    }
    const ep_entity_history *truth = ghost->history;
    if (acks->version == 0 || acks->facts != truth->net_state.facts) {
        ep_send_enter(pass->context, pass->session, ghost);
        send_record(pass, ghost);
    } else if (ep_encoder_must_send(&pass->encoder, ghost,
                                    acks->sent == 0 ? pass->client_state->frames.items[acks->frame]->gm : 0)) {
        send_record(pass, ghost);
    }
    if (truth->net_state.parts != (ghost->parts != NULL ? ghost->parts->stamp : 0)) {
        ep_send_parts(pass->context, pass->session, ghost);
    }
    bool is_settled = truth->net_state.is_steady && acks->acked_version == acks->version;
    ghost->revision = truth->revision;
    ghost->right_until = is_settled ? pass->tick + TRUST * pass->encoder.tick_hz : 0;
}

void ep_pass_finish(ep_snapshot_pass *pass)
{
    // Even an empty packet tells the time, and which inputs have arrived.
    if (pass->encoder.record_count > 0 || (!pass->has_sent && ep_pass_room(pass) > 0)) {
        send_packet(pass);
    }
}
