// Protocol 1 as the release's docs/protocol.md gives it. It shares no code with the project's own, so that the server
// and the client library cannot change the wire together unnoticed. It must not follow later changes to that page.
#pragma once

#include "tests/release/recording.h"

enum {
    WIRE_KNOCK = 1,
    WIRE_CHALLENGE = 2,
    WIRE_PACKET = 3,
    WIRE_REPORT = 4,
    WIRE_SLOTS = 8,
    WIRE_HANDLES = 64, ///< Enough for the recordings' world.
    WIRE_POSE = 13,
    WIRE_RATES = 10,
};

typedef struct wire_bytes {
    uint8_t items[4096];
    size_t count;
} wire_bytes;

wire_bytes wire_from_base64(const char *encoded);

void wire_put(wire_bytes *bytes, uint64_t value, size_t size);
uint64_t wire_number_at(const wire_bytes *bytes, size_t offset, size_t size);

/// Keys are in base64, as `hello` gives them.
wire_bytes wire_seal(const wire_bytes *payload, const char *key, uint64_t connection, uint64_t sequence);
wire_bytes wire_open(const wire_bytes *datagram, const char *key);

typedef struct wire_record {
    bool is_set, is_exact;
    int64_t tick, span;
    uint64_t frame, motion;
    int64_t steps[WIRE_POSE], trend[WIRE_RATES];
    double pose[WIRE_POSE]; ///< Position, velocity, orientation and angular velocity.
} wire_record;

/// Empty when zeroed, but for `tick_hz`.
typedef struct wire_replica {
    int64_t tick_hz;
    // Of the newest packet.
    uint16_t number, input;
    uint32_t taken;
    int64_t tick;
    double warp;
    int trends_used; ///< Records so far that leant on a baseline's trend, which is the deepest that a record goes.
    wire_record slots[WIRE_HANDLES][WIRE_SLOTS], newest[WIRE_HANDLES];
} wire_replica;

uint64_t wire_notices_needed(const wire_bytes *packet);

/// False if it is not newer than the last. One that is malformed fails the test.
bool wire_take_packet(wire_replica *replica, const wire_bytes *packet);

/// A report of the packets that were taken, with no inputs.
wire_bytes wire_report(const wire_replica *replica);
/// The notification that carries a report on the stream.
const char *wire_report_line(const wire_bytes *report);
