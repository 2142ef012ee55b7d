#include "tools/bench/fake_clients.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "server/rpc/inputs.h"
#include "server/session/output.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"

static const ep_signer SIGNER = {"0123456789abcdef0123456789abcdef"};

/// An exact entry, while its handle and its frame's index take a byte each.
enum {
    EXACT_ENTRY = 4 + 13 * 8
};

bench_clients bench_clients_for(ep_world *world)
{
    bench_require(sodium_init() >= 0, "libsodium does not start");
    return (bench_clients){ep_core_create(world, &(ep_core_settings){.signer = &SIGNER}, 0)};
}

/// Tells the core, and then lets the disk finish what it was asked.
static void deliver(bench_clients *all, ep_io_event event)
{
    event.now = all->now;
    ep_core_output output = ep_core_handle(all->core, &event);
    bool is_storing = false;
    for (const ep_effect *effect = output.effects; effect < output.effects + output.count; effect++) {
        is_storing |= effect->kind == EP_PERSIST;
        all->payload += effect->kind == EP_SEND_DATAGRAM ? (double)(effect->size - EP_SEAL_BYTES) : 0;
        if (effect->kind == EP_SEND) {
            all->stream += (double)effect->size;
            ep_note_drained(&all->core->context, all->core->context.sessions.items[effect->connection], effect->size);
        }
    }
    if (is_storing) {
        deliver(all, (ep_io_event){EP_STORED});
    }
    if (all->core->turns.due <= all->now) {
        deliver(all, (ep_io_event){EP_TIMER});
    }
}

void bench_request(bench_clients *all, size_t client, const char *members)
{
    char line[1024];
    ep_format(line, sizeof line, "{\"jsonrpc\": \"2.0\", \"id\": 1, %s}\n", members);
    deliver(all, (ep_io_event){
                     .kind = EP_RECEIVED, .connection = client, .bytes = (const uint8_t *)line, .size = strlen(line)});
}

void bench_admit(bench_clients *all, ep_id entity, int limit)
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
    deliver(all, (ep_io_event){EP_OPENED, .connection = number});
    deliver(all,
            (ep_io_event){EP_RECEIVED, .connection = number, .bytes = (const uint8_t *)lines, .size = strlen(lines)});
    bench_require(all->core->context.sessions.items[number]->client_state != NULL, "the watch was refused");
    all->core->context.sessions.items[number]->udp.heard = INFINITY;
}

void bench_count_bytes(bench_clients *all)
{
    uint8_t bytes[64];
    EP_EACH (session, &all->core->context.sessions) {
        const ep_client_state *client_state = (*session)->client_state;
        ep_bytes head = {bytes, .capacity = sizeof bytes};
        ep_packet_head_write(
            &head, &(ep_packet_head){.notices = client_state->notices, ep_world_tick(all->core->context.world)});
        EP_EACH (packet, &client_state->link.packets) {
            all->rounded_bytes += (double)(packet->size - head.count);
        }
        EP_EACH (records, &client_state->link.records) {
            all->rounded_bytes -= records->state == 0 ? EXACT_ENTRY : 0;
        }
    }
}

static void report(bench_clients *all, ep_session *session)
{
    uint8_t bytes[64];
    ep_bytes out = {bytes, .capacity = sizeof bytes};
    ep_report_write(&out, &(ep_client_report){session->client_state->link.sent, UINT32_MAX});
    ep_receive_report(&all->core->context, session, (ep_reader){bytes + 1, out.count - 1});
}

void bench_serve(bench_clients *all, double seconds)
{
    all->now += seconds;
    do {
        deliver(all, (ep_io_event){EP_TIMER});
    } while (all->core->context.session_work_due <= all->now);
    EP_EACH (session, &all->core->context.sessions) {
        report(all, *session);
    }
}

static double error_of(ep_world *world, const ep_client_state *client_state, const ep_ghost *ghost)
{
    const ep_quantized_pose *sent = ep_history_state(ghost->history, ghost->acks.sent);
    bench_require(sent != NULL || ghost->acks.sent == 0, "a state has dropped out of its ring");
    ep_record record = sent != NULL ? (ep_record){sent->tick, ghost->acks.frame, EP_MOTION_MOVING, ep_dequantize(sent)}
                                    : *ghost->acks.exact;
    double seconds = (double)(ep_world_tick(world) - record.tick) / ep_world_tick_hz(world);
    return ep_distance(ep_record_pose(&record, client_state->frames.items[record.frame]->gm, seconds).position,
                       bench_entity(world, ghost->id).pose.position);
}

double bench_greatest_error(const bench_clients *all)
{
    double greatest = 0;
    EP_EACH (session, &all->core->context.sessions) {
        const ep_client_state *client_state = (*session)->client_state;
        EP_EACH (ghost, &client_state->entities) {
            if (ghost->interest_query == client_state->interest_query && ghost->period <= 1 && ghost->history != NULL) {
                greatest = ep_max(greatest, error_of(all->core->context.world, client_state, ghost));
            }
        }
    }
    return greatest;
}
