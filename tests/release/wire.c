#include "tests/release/wire.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

enum {
    HEADER_BYTES = 16,
    NONCE_OFFSET = 4,
    TAG_BYTES = 16,
    KEY_BYTES = 32,
    MOST_DATAGRAM_BYTES = 1200,
    HAS_BASELINE = 1 << 6,
    IS_EXACT = 1 << 7,
};

wire_bytes wire_from_base64(const char *encoded)
{
    wire_bytes bytes = {0};
    EXPECT(sodium_base642bin(bytes.items, sizeof bytes.items, encoded, strlen(encoded), NULL, &bytes.count, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0);
    return bytes;
}

static const char *to_base64(const wire_bytes *bytes)
{
    char encoded[2 * sizeof bytes->items];
    sodium_bin2base64(encoded, sizeof encoded, bytes->items, bytes->count, sodium_base64_VARIANT_ORIGINAL);
    return text("%s", encoded);
}

void wire_put(wire_bytes *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes->items[bytes->count++] = (uint8_t)(value >> (8 * i));
    }
}

uint64_t wire_number_at(const wire_bytes *bytes, size_t offset, size_t size)
{
    REQUIRE(offset + size <= bytes->count, "these bytes end too soon: %s", to_base64(bytes));
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint64_t)bytes->items[offset + i] << (8 * i);
    }
    return value;
}

static wire_bytes key_from(const char *encoded)
{
    wire_bytes key = wire_from_base64(encoded);
    EXPECT(sodium_init() >= 0 && key.count == KEY_BYTES);
    return key;
}

wire_bytes wire_seal(const wire_bytes *payload, const char *key, uint64_t connection, uint64_t sequence)
{
    wire_bytes datagram = {0};
    wire_bytes secret = key_from(key);
    wire_put(&datagram, connection, 8);
    wire_put(&datagram, sequence, 8);
    crypto_aead_chacha20poly1305_ietf_encrypt(datagram.items + HEADER_BYTES, NULL, payload->items, payload->count,
                                              datagram.items, HEADER_BYTES, NULL, datagram.items + NONCE_OFFSET,
                                              secret.items);
    datagram.count += payload->count + TAG_BYTES;
    return datagram;
}

wire_bytes wire_open(const wire_bytes *datagram, const char *key)
{
    EXPECT_BETWEEN(datagram->count, HEADER_BYTES + 1 + TAG_BYTES, MOST_DATAGRAM_BYTES);
    wire_bytes payload = {.count = datagram->count - HEADER_BYTES - TAG_BYTES};
    wire_bytes secret = key_from(key);
    REQUIRE(crypto_aead_chacha20poly1305_ietf_decrypt(payload.items, NULL, NULL, datagram->items + HEADER_BYTES,
                                                      datagram->count - HEADER_BYTES, datagram->items, HEADER_BYTES,
                                                      datagram->items + NONCE_OFFSET, secret.items) == 0,
            "a datagram does not open with its key");
    return payload;
}

typedef struct reader {
    const wire_bytes *bytes;
    size_t bit;
} reader;

static uint64_t read_bits(reader *in, unsigned count)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < count; i++, in->bit++) {
        value |= ((wire_number_at(in->bytes, in->bit / 8, 1) >> (in->bit % 8)) & 1) << i;
    }
    return value;
}

static uint64_t read_varint(reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        value |= read_bits(in, 7) << shift;
        if (read_bits(in, 1) == 0) {
            return value;
        }
    }
    fail_at(PLACE, "a varint has over 64 bits");
}

static double read_double(reader *in)
{
    uint64_t bits = read_bits(in, 64);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int64_t read_code(reader *in)
{
    unsigned zeros = 0;
    while (read_bits(in, 1) == 0) {
        zeros++;
    }
    REQUIRE(zeros < 56, "a code starts with %u zeros", zeros);
    int64_t z = (int64_t)((UINT64_C(1) << zeros) + read_bits(in, zeros) - 1);
    return z % 2 == 0 ? z / 2 : -(z + 1) / 2;
}

static void set_pose_from_quantized(wire_record *record)
{
    const int64_t *velocity = record->steps;
    const int64_t *orientation = record->steps + 3;
    const int64_t *angular_velocity = record->steps + 7;
    const int64_t *position = record->steps + WIRE_RATES;
    double square = 0;
    for (int i = 0; i < 4; i++) {
        square += (double)orientation[i] * (double)orientation[i];
    }
    EXPECT_NEAR(sqrt(square), 4096, 2);
    for (int i = 0; i < 4; i++) {
        record->pose[6 + i] = (double)orientation[i] / sqrt(square);
    }
    for (int i = 0; i < 3; i++) {
        record->pose[i] = (double)position[i] / 1024;
        record->pose[3 + i] = (double)velocity[i] / 256;
        record->pose[10 + i] = (double)angular_velocity[i] / 512;
    }
}

/// The record's steps hold the codes until this is done.
static void add_baseline(wire_replica *replica, wire_record *record, const wire_record *baseline)
{
    REQUIRE(baseline->is_set && !baseline->is_exact, "a baseline is an empty slot or an exact record");
    record->frame = baseline->frame;
    record->motion = baseline->motion;
    record->span = record->tick - baseline->tick;
    int64_t share = baseline->span > 0 && record->span <= 2 * baseline->span ? 256 * record->span / baseline->span : 0;
    bool uses_trend = false;
    for (int i = 0; i < WIRE_RATES; i++) {
        int64_t drift = (int64_t)floor((double)(baseline->trend[i] * share + 128) / 256);
        record->trend[i] = drift + record->steps[i];
        record->steps[i] = baseline->steps[i] + record->trend[i];
        uses_trend |= drift != 0;
    }
    for (int i = 0; i < 3; i++) {
        record->steps[WIRE_RATES + i] += baseline->steps[WIRE_RATES + i] +
                                         (baseline->steps[i] + record->steps[i]) * 2 * record->span / replica->tick_hz;
    }
    replica->trends_used += uses_trend;
}

static void read_entry(wire_replica *replica, reader *in)
{
    uint64_t handle = read_varint(in);
    uint64_t slots = read_bits(in, 8);
    REQUIRE(handle < WIRE_HANDLES, "a handle is past the test's table");
    wire_record record = {.is_set = true, .is_exact = (slots & IS_EXACT) != 0, .tick = replica->tick};
    if ((slots & HAS_BASELINE) == 0) {
        record.frame = read_varint(in);
        record.motion = read_varint(in);
    }
    for (int i = 0; i < WIRE_POSE; i++) {
        if (record.is_exact) {
            record.pose[i] = read_double(in);
        } else {
            record.steps[i] = read_code(in);
        }
    }
    in->bit = (in->bit + 7) / 8 * 8;
    if ((slots & HAS_BASELINE) != 0) {
        add_baseline(replica, &record, &replica->slots[handle][(slots >> 3) % WIRE_SLOTS]);
    }
    if (!record.is_exact) {
        set_pose_from_quantized(&record);
    }
    replica->newest[handle] = replica->slots[handle][slots % WIRE_SLOTS] = record;
}

uint64_t wire_notices_needed(const wire_bytes *packet)
{
    return read_varint(&(reader){.bytes = packet, .bit = 24});
}

bool wire_take_packet(wire_replica *replica, const wire_bytes *packet)
{
    reader in = {.bytes = packet};
    EXPECT_EQUAL(read_bits(&in, 8), WIRE_PACKET);
    uint16_t lead = (uint16_t)(read_bits(&in, 16) - replica->number);
    if (lead == 0 || lead > INT16_MAX) {
        return false;
    }
    replica->number = (uint16_t)(replica->number + lead);
    replica->taken = (lead < 32 ? replica->taken << lead : 0) | 1;
    read_varint(&in); // The notices.
    replica->tick = (int64_t)read_varint(&in);
    replica->warp = read_double(&in);
    replica->input = (uint16_t)read_bits(&in, 16);
    read_varint(&in); // The round trip.
    while (in.bit < 8 * packet->count) {
        read_entry(replica, &in);
    }
    return true;
}

wire_bytes wire_report(const wire_replica *replica)
{
    wire_bytes report = {0};
    wire_put(&report, WIRE_REPORT, 1);
    wire_put(&report, replica->number, 2);
    wire_put(&report, replica->taken, 4);
    wire_put(&report, 0, 2);
    wire_put(&report, 0, 1);
    return report;
}

const char *wire_report_line(const wire_bytes *report)
{
    return json_text("{'jsonrpc':'2.0','method':'report','params':{'data':'%s'}}", to_base64(report));
}
