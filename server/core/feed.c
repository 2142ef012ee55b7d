#include "server/core/feed.h"

#include <string.h>

#include "epicycle/authority.h"
#include "proto/json/records.h"
#include "server/core/dispatch.h"
#include "server/core/udp.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"

/// How wrong the client's copy may be before it is corrected. With the rounding, a position is within 2 mm.
static const double POSITION_TOLERANCE = 0.001;
static const double SPEED_TOLERANCE = 0.01;
static const double ANGLE_TOLERANCE = 0.001;

/// Newcomers gain priority alike, so that they come nearest first, and slowly, so that what is known keeps moving.
static const double NEWCOMERS_SHARE = 1.0 / 32;
/// Seconds that it takes to look at one entity.
static const double COST_OF_LOOK = 1e-6;

/// Seconds of the budget that can be saved up.
static const double BURST = 0.1;

/// A voyage can pass through any number of sectors, so the definitions start afresh after this many.
enum {
    MOST_FRAMES = 50000,
    LONGEST_ENTRY = 140
};

typedef struct feed_round {
    ep_core *core;
    ep_session *session;
    ep_feed *feed;
    const ep_watch *watch;
    size_t looks;
    EP_ARRAY(ep_known *) due;
    ep_bytes packet;
    ep_flight flight;
    bool has_sent;
} feed_round;

static bool is_wrong(const feed_round *run, const ep_known *known, const ep_entity_info *truth)
{
    const ep_record *sent = &known->sent;
    const ep_known_frame *frame = known->version > 0 ? run->feed->frames.items[sent->frame] : NULL;
    if (frame == NULL || sent->motion != truth->motion || strcmp(frame->id, truth->frame) != 0) {
        return true;
    }
    ep_world *world = run->core->world;
    ep_pose held =
        ep_record_pose(sent, frame->gm, (double)(ep_world_tick(world) - sent->tick) / ep_world_tick_hz(world));
    ep_vec3 turn = ep_rotation_vector(ep_compose(held.orientation, ep_inverse(truth->pose.orientation)));
    bool has_stopped = ep_is_zero(truth->pose.velocity) && !ep_is_zero(held.velocity);
    return ep_distance(held.position, truth->pose.position) > POSITION_TOLERANCE + 1e-15 * ep_largest(held.position) ||
           has_stopped || ep_distance(held.velocity, truth->pose.velocity) > SPEED_TOLERANCE ||
           ep_length(turn) > ANGLE_TOLERANCE;
}

/// A change of frame or motion is repeated until it is acknowledged, since a client that misses one goes far wrong.
static bool needs_sending(const feed_round *run, const ep_known *known, const ep_entity_info *truth)
{
    bool has_turned = known->acked_version > 0 &&
                      (known->sent.frame != known->acked.frame || known->sent.motion != known->acked.motion);
    bool is_lost = known->acked_version != known->version &&
                   (has_turned || run->core->now > known->sent_at + ep_flow_patience(&run->feed->flow));
    return is_lost || is_wrong(run, known, truth) || known->labels != ep_labels_hash(truth);
}

/// An entity may have gone, or gone into a closed cabin, since the last survey.
static bool look_at(feed_round *run, const ep_known *known, ep_entity_info *truth)
{
    ep_world *world = run->core->world;
    ep_error error;
    run->looks++;
    return ep_world_get_entity(world, known->id, NULL, truth, &error) &&
           (ep_host_in(truth->frame) == 0 || run->watch->view.account == NULL ||
            ep_world_shows_entity(world, run->watch->view.account, known->key));
}

/// What is due and not sent gains priority until it is.
static void consider(feed_round *run, ep_known *known)
{
    ep_entity_info truth;
    bool was_due = known->priority >= 1;
    known->priority += known->version == 0 ? NEWCOMERS_SHARE : known->share;
    if (known->version == 0 || was_due ||
        (known->priority >= 1 && look_at(run, known, &truth) && needs_sending(run, known, &truth))) {
        EP_PUSH(&run->due, known);
    } else if (known->priority >= 1) {
        known->priority = 0;
    }
}

static int compare_due(const void *left, const void *right)
{
    const ep_known *a = *(ep_known *const *)left;
    const ep_known *b = *(ep_known *const *)right;
    if ((a->distance < 0) != (b->distance < 0) || a->priority == b->priority) {
        return a->distance != b->distance ? EP_ORDER(a->distance, b->distance) : EP_ORDER(a->id, b->id);
    }
    return EP_ORDER(b->priority, a->priority);
}

static void dispatch_packet(feed_round *run)
{
    ep_core *core = run->core;
    ep_feed *feed = run->feed;
    ep_bytes whole = {0};
    ep_packet_head_write(&whole,
                         &(ep_packet_head){++feed->flow.sent, feed->notices, ep_world_tick(core->world),
                                           core->pacing.rate, feed->input, (uint64_t)(1000 * feed->flow.round_trip)});
    ep_put_bytes(&whole, run->packet.items, run->packet.count);
    run->flight.is_datagram = core->now >= feed->flow.stream_until && ep_udp_send(core, run->session, &whole);
    size_t cost = whole.count + EP_SEAL_BYTES;
    if (!run->flight.is_datagram) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set(params, "data", ep_json_base64(whole.items, whole.count));
        char *line = ep_notification("binary_snapshot", params);
        cost = strlen(line);
        ep_send_now(core, run->session, line);
    }
    run->flight.number = feed->flow.sent;
    run->flight.sent_at = core->now;
    run->flight.size = whole.count;
    ep_flow_launch(&feed->flow, &run->flight);
    core->gauges.packets_sent++;
    feed->allowance -= (double)cost;
    run->flight = (ep_flight){0};
    run->packet.count = 0;
    run->has_sent = true;
    free(whole.items);
}

static void add_record(feed_round *run, ep_known *known, const ep_record *record)
{
    enum {
        LONGEST_HEAD = 36
    };
    if (LONGEST_HEAD + run->packet.count + LONGEST_ENTRY > ep_flow_payload(&run->feed->flow)) {
        dispatch_packet(run);
    }
    uint64_t version = ++known->version;
    bool is_delta = known->acked_version > 0 && version - known->acked_version < EP_SLOTS &&
                    ep_record_follows(record, &known->acked);
    ep_put_varint(&run->packet, known->handle);
    ep_record_write(&run->packet, record, version % EP_SLOTS, is_delta ? &known->acked : NULL,
                    known->acked_version % EP_SLOTS, ep_world_tick_hz(run->core->world));
    EP_PUSH(&run->flight.cargo, (ep_cargo){known->id, known->handle, version, *record});
    known->sent = *record;
    known->sent_at = run->core->now;
    known->priority = 0;
}

/// Nothing is placed in a cabin before the client has said that it has the hull.
static void send_entity(feed_round *run, ep_known *known)
{
    ep_entity_info truth;
    if (!look_at(run, known, &truth)) {
        return;
    }
    const ep_known *host = ep_host_in(truth.frame) != 0 ? ep_feed_find(run->feed, ep_host_in(truth.frame)) : NULL;
    if (ep_host_in(truth.frame) != 0 && (host == NULL || host->acked_version == 0)) {
        return;
    }
    if (known->handle == 0 || known->labels != ep_labels_hash(&truth)) {
        ep_introduce(run->core, run->session, known, &truth);
    }
    bool is_exact = truth.motion == EP_MOTION_COASTING || known->id == run->watch->view.entity;
    uint64_t frame = ep_define_frame(run->core, run->session, truth.frame)->index;
    ep_record record =
        ep_record_rounded((ep_record){ep_world_tick(run->core->world), frame, truth.motion, is_exact, truth.pose});
    add_record(run, known, &record);
}

static void top_up(ep_feed *feed, const ep_watch *watch, double now)
{
    ep_flow_expire(&feed->flow, now);
    double rate = watch->budget * (1 - feed->flow.backoff);
    feed->allowance = ep_min(feed->allowance + rate * (now - feed->allowed_at), rate * ep_max(BURST, 1 / watch->rate));
    feed->allowed_at = now;
}

double ep_feed_round(ep_core *core, ep_session *session, const ep_watch *watch)
{
    ep_feed *feed = session->feed;
    feed_round run = {core, session, feed, watch};
    top_up(feed, watch, core->now);
    core->gauges.packets_lost += feed->flow.lost;
    feed->flow.lost = 0;
    if (feed->frames.count > MOST_FRAMES) {
        ep_feed_reset(core, session);
    }
    double cost = ep_feed_survey(core, session, watch);
    EP_EACH (known, &feed->entities) {
        if ((*known)->survey == feed->survey) {
            consider(&run, *known);
        }
    }
    EP_SORT(&run.due, compare_due);
    for (size_t i = 0; i < run.due.count && feed->allowance > (double)run.packet.count; i++) {
        send_entity(&run, run.due.items[i]);
    }
    // Even an empty packet tells the time, and which inputs have arrived.
    if (run.packet.count > 0 || (!run.has_sent && feed->allowance > 0)) {
        dispatch_packet(&run);
    }
    if (watch->predicts && feed->allowance > 0) {
        ep_send_excerpt(core, session, watch->view.entity);
    }
    free(run.due.items);
    free(run.packet.items);
    return cost + COST_OF_LOOK * (double)run.looks;
}

static void note_arrival(void *context, const ep_cargo *cargo)
{
    ep_known *known = ep_feed_find(context, cargo->entity);
    if (known != NULL && known->handle == cargo->handle && cargo->version > known->acked_version) {
        known->acked_version = cargo->version;
        known->acked = cargo->record;
    }
}

static void apply_input(ep_core *core, ep_session *session, const ep_input *input)
{
    ep_error error;
    if (!ep_dispatch_input(core, session, input, &error) && error.reason != EP_RATE_LIMITED) {
        cJSON *params = cJSON_CreateObject();
        ep_json_set_text(params, "reason", ep_reason_name(error.reason));
        ep_json_set(params, "message", ep_message_json(&error));
        ep_send_now(core, session, ep_notification("input_failed", params));
    }
}

void ep_feed_hear(ep_core *core, ep_session *session, ep_reader payload)
{
    ep_feed *feed = session->feed;
    ep_client_report report;
    if (feed == NULL || !ep_report_read(payload, &report)) {
        return;
    }
    ep_flow_hear(&feed->flow, &report, core->now, note_arrival, feed);
    for (size_t i = 0; i < report.input_count; i++) {
        uint16_t number = (uint16_t)(report.last_input - (report.input_count - 1 - i));
        if (!feed->has_input || ep_is_newer(number, feed->input)) {
            feed->input = number;
            feed->has_input = true;
            apply_input(core, session, &report.inputs[i]);
        }
    }
}
