#include "tools/bench/audience.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "server/core/output.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"

static const ep_signer SIGNER = {"0123456789abcdef0123456789abcdef"};

/// An exact entry, while its handle and its frame's index take a byte each.
enum {
    EXACT_ENTRY = 4 + 13 * 8
};

bench_audience bench_audience_for(ep_world *world)
{
    bench_require(sodium_init() >= 0, "libsodium does not start");
    return (bench_audience){ep_core_create(world, &(ep_core_settings){.signer = &SIGNER}, 0)};
}

/// Tells the core, and then lets the disk finish what it was asked.
static void tell(bench_audience *all, ep_happening happening)
{
    happening.now = all->now;
    ep_reaction reaction = ep_core_handle(all->core, &happening);
    bool is_storing = false;
    for (const ep_effect *effect = reaction.effects; effect < reaction.effects + reaction.count; effect++) {
        is_storing |= effect->kind == EP_PERSIST;
        all->payload += effect->kind == EP_SEND_DATAGRAM ? (double)(effect->size - EP_SEAL_BYTES) : 0;
        if (effect->kind == EP_SEND) {
            all->stream += (double)effect->size;
            ep_note_drained(all->core, all->core->sessions.items[effect->connection], effect->size);
        }
    }
    if (is_storing) {
        tell(all, (ep_happening){EP_STORED});
    }
    if (all->core->turns.due <= all->now) {
        tell(all, (ep_happening){EP_TIMER});
    }
}

void bench_admit(bench_audience *all, ep_id entity, int limit)
{
    char lines[1024];
    char *token = ep_token_make(SIGNER, &(ep_claims){EP_ROLE_ADMIN, "bench", .expiry = 1e9});
    ep_format(
        lines, sizeof lines,
        "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"hello\", \"params\": {\"protocol\": 1, \"token\": \"%s\"}}\n"
        "{\"jsonrpc\": \"2.0\", \"id\": 2, \"method\": \"watch\", \"params\": {\"entity\": \"%" PRIu64
        "\", \"encoding\": \"binary\", \"limit\": %d}}\n",
        token, entity, limit);
    free(token);
    size_t number = all->clients++;
    tell(all, (ep_happening){EP_OPENED, .connection = number});
    tell(all,
         (ep_happening){EP_RECEIVED, .connection = number, .bytes = (const uint8_t *)lines, .size = strlen(lines)});
    bench_require(all->core->sessions.items[number]->feed != NULL, "the watch was refused");
    all->core->sessions.items[number]->udp.heard = INFINITY;
}

void bench_count_bytes(bench_audience *all)
{
    uint8_t bytes[64];
    EP_EACH (session, &all->core->sessions) {
        const ep_feed *feed = (*session)->feed;
        ep_bytes head = {bytes, .capacity = sizeof bytes};
        ep_packet_head_write(&head, &(ep_packet_head){.notices = feed->notices, ep_world_tick(all->core->world)});
        EP_EACH (flight, &feed->flow.flights) {
            all->rounded_bytes += (double)(flight->size - head.count);
        }
        EP_EACH (cargo, &feed->flow.cargo) {
            all->rounded_bytes -= cargo->state == 0 ? EXACT_ENTRY : 0;
        }
    }
}

static void report(bench_audience *all, ep_session *session)
{
    uint8_t bytes[64];
    ep_bytes out = {bytes, .capacity = sizeof bytes};
    ep_report_write(&out, &(ep_client_report){session->feed->flow.sent, UINT32_MAX});
    ep_feed_hear(all->core, session, (ep_reader){bytes + 1, out.count - 1});
}

void bench_serve(bench_audience *all, double seconds)
{
    all->now += seconds;
    do {
        tell(all, (ep_happening){EP_TIMER});
    } while (all->core->chores_due <= all->now);
    EP_EACH (session, &all->core->sessions) {
        report(all, *session);
    }
}

static double error_of(ep_world *world, const ep_feed *feed, const ep_known *known)
{
    const ep_steps *sent = ep_bulletin_state(known->bulletin, known->told.sent);
    bench_require(sent != NULL || known->told.sent == 0, "a state has dropped out of its ring");
    ep_record record = sent != NULL ? (ep_record){sent->tick, known->told.frame, EP_MOTION_MOVING, ep_steps_pose(sent)}
                                    : *known->told.exact;
    double seconds = (double)(ep_world_tick(world) - record.tick) / ep_world_tick_hz(world);
    return ep_distance(ep_record_pose(&record, feed->frames.items[record.frame]->gm, seconds).position,
                       bench_entity(world, known->id).pose.position);
}

double bench_greatest_error(const bench_audience *all)
{
    double greatest = 0;
    EP_EACH (session, &all->core->sessions) {
        const ep_feed *feed = (*session)->feed;
        EP_EACH (known, &feed->entities) {
            if (known->survey == feed->survey && known->period <= 1 && known->bulletin != NULL) {
                greatest = ep_max(greatest, error_of(all->core->world, feed, known));
            }
        }
    }
    return greatest;
}
