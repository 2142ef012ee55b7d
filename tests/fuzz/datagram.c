// Datagrams to the server: knocks and reports from a player, and forgeries. Each piece is a byte of flags and a
// payload.
#include <string.h>

#include "proto/wire/packet.h"
#include "tests/fuzz/bench.h"

enum {
    IS_FORGED = 1,    ///< It has the connection's id, but is not sealed.
    IS_FROM_AFAR = 2, ///< From a second address.
    ANSWERS = 4,      ///< The last challenge goes after the payload.
    IS_REPEATED = 8,  ///< It arrives twice.
    TAKES_TIME = 16,  ///< A snapshot is due after it.
    LEAP_SHIFT = 5,   ///< The bits from here up skip sequence numbers.
    MOST_DATAGRAMS = 16,
};

static ep_datagram datagram_of(bench *test, uint64_t flags, ep_reader piece)
{
    enum {
        ROOM = EP_MAX_DATAGRAM_BYTES - EP_SEAL_BYTES - 16
    };
    ep_bytes payload = {0};
    ep_put_uint(&payload, test->channel.connection, flags & IS_FORGED ? 8 : 0);
    ep_put_bytes(&payload, piece.next, piece.left < ROOM ? piece.left : ROOM);
    ep_put_uint(&payload, test->challenge, flags & ANSWERS ? 8 : 0);
    test->channel.sent += (flags >> LEAP_SHIFT) * 21;
    ep_datagram datagram = ep_channel_seal(&test->channel, &payload);
    if (flags & IS_FORGED) {
        datagram.size = payload.count;
        memcpy(datagram.bytes, payload.items, payload.count);
    }
    free(payload.items);
    return datagram;
}

static void insist_on_silence(bench *test, ep_io_event arrival)
{
    uint64_t hash = ep_world_hash(test->world);
    size_t answers = test->datagrams + test->heard.count;
    deliver_to_bench(test, arrival);
    INSIST(ep_world_hash(test->world) == hash && test->datagrams + test->heard.count == answers,
           "a forged or repeated datagram had an effect");
}

static void deliver(bench *test, ep_reader piece)
{
    uint64_t flags = ep_get_uint(&piece, 1);
    ep_datagram datagram = datagram_of(test, flags, piece);
    ep_io_event arrival = {EP_DATAGRAM, .bytes = datagram.bytes, .size = datagram.size,
                           .address = {{1, flags & IS_FROM_AFAR}}};
    if (!(flags & IS_FORGED)) {
        deliver_to_bench(test, arrival);
    }
    if (flags & (IS_FORGED | IS_REPEATED)) {
        insist_on_silence(test, arrival);
    }
    if (flags & TAKES_TIME) {
        pass_bench_time(test, 0.05);
    }
}

static bool run(ep_reader input)
{
    bench test;
    ep_reader piece;
    open_bench(&test, EP_ROLE_PLAYER, 0);
    say_to_bench(&test, "{\"jsonrpc\":\"2.0\",\"method\":\"watch\",\"params\":{\"entity\":\"cy\","
                        "\"encoding\":\"binary\",\"predict\":true}}\n");
    for (int i = 0; i < MOST_DATAGRAMS && next_piece(&input, &piece); i++) {
        deliver(&test, piece);
    }
    bool has_path = test.datagrams > 1;
    close_bench(&test);
    return has_path;
}

static void sow(seed_taker *take, void *context)
{
    static const uint8_t KNOCK[] = {ANSWERS | TAKES_TIME, EP_DATAGRAM_KNOCK};
    ep_client_report report = {.newest = 1,
                               .received = 3,
                               .last_input = 2,
                               .input_count = 2,
                               .inputs = {{8, .walks = true, .move.z = -1, .jump = true, .turns = true, .yaw_deg = 30},
                                          {2, .move.y = 1, .torque.x = 0.5}}};
    ep_bytes seed = {0};
    for (int i = 0; i < 2; i++) {
        ep_put_bytes(&seed, KNOCK, sizeof KNOCK);
        end_piece(&seed);
    }
    for (int i = 0; i < 2; i++, report.newest++, report.last_input++) {
        ep_put_uint(&seed, IS_REPEATED | TAKES_TIME, 1);
        ep_report_write(&seed, &report);
        end_piece(&seed);
        take(context, seed.items, seed.count);
    }
    free(seed.items);
}

const fuzz_target datagram_target = {"datagram", run, sow};
