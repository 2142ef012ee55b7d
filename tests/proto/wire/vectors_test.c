// The published vectors, which were made from the text of the protocol and not by this code.
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "proto/wire/datagram.h"
#include "proto/wire/delta_codec.h"
#include "proto/wire/packet.h"
#include "sim/base/text.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"

static const cJSON *first_of(const char *list)
{
    return json_at(parsed(read_file(SOURCE_ROOT "/docs/protocol-vectors.json")), text("%s.0", list));
}

static ep_reader bytes_at(const cJSON *json, const char *key)
{
    size_t size = strlen(text_at(json, key)) / 2;
    uint8_t *bytes = keep(ep_allocate(size), free);
    EXPECT(sodium_hex2bin(bytes, size, text_at(json, key), 2 * size, NULL, NULL, NULL) == 0);
    return (ep_reader){bytes, size};
}

static void expect_bytes(const uint8_t *bytes, size_t size, const cJSON *vector)
{
    EXPECT_TEXT(sodium_bin2hex(keep(ep_allocate(2 * size + 1), free), 2 * size + 1, bytes, size),
                text_at(vector, "bytes"));
}

static ep_pose pose_at(const cJSON *json, const char *key)
{
    double v[13];
    for (int i = 0; i < 13; i++) {
        v[i] = number_at(json, text("%s.%d", key, i));
    }
    return (ep_pose){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8], v[9]}, {v[10], v[11], v[12]}};
}

static void expect_pose(ep_pose actual, ep_pose wanted, double tolerance)
{
    ep_quat a = actual.orientation;
    ep_quat b = wanted.orientation;
    EXPECT_VECTOR(actual.position, wanted.position, tolerance);
    EXPECT_VECTOR(actual.velocity, wanted.velocity, tolerance);
    EXPECT_VECTOR(actual.angular_velocity, wanted.angular_velocity, tolerance);
    EXPECT_VECTOR(vec(a.x, a.y, a.z), vec(b.x, b.y, b.z), tolerance);
    EXPECT_NEAR(a.w, b.w, tolerance);
}

Test(vectors, a_datagram_is_sealed_as_published)
{
    const cJSON *vector = first_of("datagrams");
    ep_channel channel = {.sent = (uint64_t)number_at(vector, "sequence") - 1};
    ep_reader payload = bytes_at(vector, "payload");
    EXPECT(sodium_init() >= 0 && ep_parse_id(text_at(vector, "connection"), &channel.connection));
    memcpy(channel.send_key, bytes_at(vector, "key").next, EP_KEY_BYTES);
    ep_datagram sealed = ep_channel_seal(&channel, &(ep_bytes){(uint8_t *)payload.next, payload.left});
    expect_bytes(sealed.bytes, sealed.size, vector);
}

/// Reads an entry, and writes it again.
static void pass_entry(const cJSON *entry, int64_t tick, ep_reader *in, ep_bytes *out)
{
    static ep_slot slots[256][EP_SLOTS];
    static const ep_quantized_pose *baselines[256][EP_SLOTS];
    uint64_t handle = ep_get_below(in, 256);
    ep_slot slot = *ep_slot_read(in, slots[handle], tick, 64);
    ep_record record = ep_slot_record(&slot);
    EXPECT_EQUAL(handle, number_at(entry, "handle"));
    EXPECT_EQUAL(record.frame, number_at(entry, "frame"));
    EXPECT_EQUAL(record.motion, number_at(entry, "motion"));
    expect_pose(record.pose, pose_at(entry, "pose"), 0);
    bool is_delta = !cJSON_IsNull(json_at(entry, "baseline"));
    unsigned baseline = is_delta ? (unsigned)number_at(entry, "baseline") : 0;
    ep_put_varint(out, handle);
    unsigned number = (unsigned)number_at(entry, "slot");
    ep_slot_write(out,
                  &(ep_outgoing){number, baseline, slot.frame, record.motion, slot.is_exact ? &record.pose : NULL,
                                 &slot.steps, is_delta ? &slots[handle][baseline].steps : NULL,
                                 baselines[handle][baseline]},
                  64);
    baselines[handle][number] = is_delta ? &slots[handle][baseline].steps : NULL;
}

Test(vectors, packets_read_and_write_as_published)
{
    for (const cJSON *vector = first_of("packets"); vector != NULL; vector = vector->next) {
        ep_reader in = bytes_at(vector, "bytes");
        ep_bytes out = {0};
        EXPECT_EQUAL(ep_get_uint(&in, 1), EP_DATAGRAM_SNAPSHOT);
        ep_packet_head head = ep_packet_head_read(&in);
        EXPECT(head.number == number_at(vector, "number") && head.warp == number_at(vector, "warp"));
        EXPECT_EQUAL(head.tick, number_at(vector, "tick"));
        ep_packet_head_write(&out, &head);
        for (const cJSON *entry = json_at(vector, "entries.0"); entry != NULL; entry = entry->next) {
            pass_entry(entry, head.tick, &in, &out);
        }
        expect_bytes(keep(out.items, free), out.count, vector);
    }
}

Test(vectors, reports_read_and_write_as_published)
{
    ep_client_report report = {0};
    for (const cJSON *vector = first_of("reports"); vector != NULL; vector = vector->next) {
        ep_reader in = bytes_at(vector, "bytes");
        ep_bytes out = {0};
        EXPECT(ep_get_uint(&in, 1) == EP_DATAGRAM_REPORT && ep_report_read(in, &report));
        EXPECT_EQUAL(report.received, number_at(vector, "taken"));
        ep_report_write(&out, &report);
        expect_bytes(keep(out.items, free), out.count, vector);
    }
    EXPECT(report.inputs[0].yaw_deg == -135 && report.inputs[0].run && report.inputs[1].jump);
    EXPECT_VECTOR(report.inputs[2].torque, vec(0, -1, 0), 0);
}

Test(vectors, records_are_carried_as_published)
{
    for (const cJSON *vector = first_of("carrying"); vector != NULL; vector = vector->next) {
        ep_record record = {.motion = (ep_motion)number_at(vector, "motion"), .pose = pose_at(vector, "pose")};
        expect_pose(ep_record_pose(&record, number_at(vector, "gm"), number_at(vector, "seconds")),
                    pose_at(vector, "carried"), 1e-6);
    }
}
