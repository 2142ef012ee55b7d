#include "server/core/round.h"

#include "server/core/output.h"
#include "server/core/udp.h"
#include "sim/world/authority.h"

#include <string.h>

/// Seconds of the world's time for which a steady entity is trusted. Rounding takes far longer to add up.
static const int64_t TRUST = 600;

void ep_round_start(ep_round *round, ep_core *core, ep_session *session, const ep_watch *watch)
{
    *round =
        (ep_round){core, session, session->feed, watch, ep_world_tick(core->world), ep_world_revisions(core->world)};
    core->deltas = core->deltas != NULL ? core->deltas : EP_NEW(ep_deltas);
    ep_courier_start(&round->courier, &round->feed->flow, core->deltas, core->now, ep_world_tick_hz(core->world),
                     watch->view.entity);
}

/// An entity may have gone into a closed cabin since the last survey. And nothing is placed in a cabin before the
/// client has said that it has the hull.
static bool may_send(ep_round *round, const ep_bulletin *truth)
{
    ep_id cabin = truth->glance.host;
    if (cabin == 0 || cabin == round->open_cabin) {
        return true;
    }

    const ep_known *host = ep_acquaintance_find(&round->feed->entities, cabin);
    bool is_shown = host != NULL && host->told.acked_version > 0 &&
                    ep_world_shows_entity(round->core->world, round->watch->view.account, truth->id);
    // A docked hull is seen from outside.
    round->open_cabin = is_shown && truth->glance.motion != EP_MOTION_DOCKED ? cabin : round->open_cabin;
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

static void send_packet(ep_round *round)
{
    ep_core *core = round->core;
    ep_feed *feed = round->feed;
    size_t cargo = round->courier.cargo;
    ep_bytes packet = ep_courier_close(&round->courier, &(ep_packet_head){++feed->flow.sent, feed->notices, round->tick,
                                                                          core->pacing.rate, feed->input,
                                                                          (uint64_t)(1000 * feed->flow.round_trip)});
    bool is_datagram = core->now >= feed->flow.stream_until && ep_udp_send(core, round->session, &packet);
    feed->allowance -=
        (double)(is_datagram ? packet.count + EP_SEAL_BYTES : send_on_stream(core, round->session, &packet));
    EP_PUSH(&feed->flow.flights, (ep_flight){feed->flow.sent, is_datagram, core->now, packet.count, cargo});
    core->gauges.packets_sent++;
    round->has_sent = true;
}

static void send_record(ep_round *round, ep_known *known)
{
    ep_bulletin *truth = known->bulletin;
    ep_told *told = &known->told;
    if (told->era != truth->era) {
        told->frame = (uint32_t)ep_define_frame(round->core, round->session, truth->glance.frame)->index;
    }
    if (ep_courier_is_full(&round->courier)) {
        send_packet(round);
    }
    if (!ep_courier_is_exact(&round->courier, known)) {
        ep_bulletin_post(truth, ep_told_oldest(told));
    }
    ep_courier_add(&round->courier, known, (size_t)(known - round->feed->entities.items));
}

/// False if it is gone, or must not be sent.
static bool look_at(ep_round *round, ep_id id, ep_bulletin *truth)
{
    uint32_t revision = round->revisions[id % EP_REVISIONS];
    bool is_fresh = truth->tick == round->tick && truth->revision == revision;
    round->looks++;
    return (is_fresh || ep_bulletin_renew(truth, round->core->world, revision)) && may_send(round, truth);
}

static bool meet(ep_round *round, ep_known *known)
{
    ep_bulletin *truth = ep_board_follow(&round->core->board, known->id);
    if (!look_at(round, known->id, truth)) {
        ep_board_leave(&round->core->board, truth);
        return false;
    }
    known->bulletin = truth;
    return true;
}

void ep_round_offer(ep_round *round, ep_known *known)
{
    ep_told *told = &known->told;
    bool is_trusted = round->tick < known->right_until && known->revision == round->revisions[known->id % EP_REVISIONS];
    if (is_trusted || !(known->bulletin != NULL ? look_at(round, known->id, known->bulletin) : meet(round, known))) {
        return;
    }
    const ep_bulletin *truth = known->bulletin;
    if (told->version == 0 || told->facts != truth->glance.facts) {
        ep_introduce(round->core, round->session, known);
        send_record(round, known);
    } else if (ep_courier_must_send(&round->courier, known,
                                    told->sent == 0 ? round->feed->frames.items[told->frame]->gm : 0)) {
        send_record(round, known);
    }
    bool is_settled = truth->glance.is_steady && told->acked_version == told->version;
    known->revision = truth->revision;
    known->right_until = is_settled ? round->tick + TRUST * round->courier.tick_hz : 0;
}

void ep_round_finish(ep_round *round)
{
    // Even an empty packet tells the time, and which inputs have arrived.
    if (round->courier.cargo > 0 || (!round->has_sent && ep_round_room(round) > 0)) {
        send_packet(round);
    }
}
