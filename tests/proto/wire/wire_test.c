#include <sodium.h>
#include <string.h>

#include "proto/wire/datagram.h"
#include "proto/wire/endpoint.h"
#include "proto/wire/parts.h"
#include "proto/wire/snapshot.h"
#include "tests/support/chance.h"
#include "tests/support/expect.h"

static ep_channel sender = {.connection = 7, .send_key = {1}, .receive_key = {2}};
static ep_channel receiver = {.connection = 7, .send_key = {2}, .receive_key = {1}};

static bool opens(ep_channel *channel, const ep_datagram *sealed)
{
    ep_datagram payload;
    return ep_channel_open(channel, sealed->bytes, sealed->size, &payload);
}

Test(wire, a_datagram_opens_only_whole_and_only_at_the_other_end)
{
    EXPECT(sodium_init() >= 0);
    ep_datagram sealed = ep_channel_seal_token(&sender, EP_DATAGRAM_KNOCK, 99);
    for (size_t bit = 0; bit < 8 * sealed.size; bit++) {
        ep_datagram damaged = sealed;
        damaged.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        EXPECT(!opens(&receiver, &damaged));
    }
    EXPECT(!opens(&sender, &sealed));
    EXPECT(opens(&receiver, &sealed));
}

Test(wire, a_datagram_opens_once_and_may_be_63_late)
{
    static ep_datagram sealed[100];
    EXPECT(sodium_init() >= 0);
    for (int i = 0; i < 100; i++) {
        sealed[i] = ep_channel_seal_token(&sender, EP_DATAGRAM_KNOCK, 0);
    }
    for (int i = 99; i >= 0; i--) {
        EXPECT(opens(&receiver, &sealed[i]) == (i >= 99 - 63));
        EXPECT(!opens(&receiver, &sealed[i]));
    }
}

static bool deliver(ep_assembly *assembly, const ep_bytes *whole, uint64_t number, size_t index)
{
    ep_bytes part = {0};
    ep_write_part(whole, number, index, &part);
    EXPECT(part.count + EP_SEAL_BYTES <= EP_MAX_DATAGRAM_BYTES);
    bool is_complete = ep_assemble(assembly, (ep_reader){part.items + 1, part.count - 1});
    free(part.items);
    return is_complete;
}

Test(wire, parts_join_in_any_order_and_a_newer_snapshot_replaces_an_unfinished_one)
{
    static ep_assembly assembly;
    ep_bytes whole = {0};
    for (uint64_t i = 0; i < 400; i++) {
        ep_put_uint(&whole, ep_hash_mix(0, i), 8);
    }
    EXPECT(!deliver(&assembly, &whole, 1, 0) && !deliver(&assembly, &whole, 1, 1));
    EXPECT(!deliver(&assembly, &whole, 2, 2) && !deliver(&assembly, &whole, 1, 2));
    EXPECT(!deliver(&assembly, &whole, 2, 0) && !deliver(&assembly, &whole, 2, 0));
    EXPECT(deliver(&assembly, &whole, 2, 1));
    EXPECT(assembly.size == whole.count && memcmp(assembly.bytes, whole.items, whole.count) == 0);
    free(whole.items);
}

Test(wire, a_snapshot_reads_back_exactly_and_never_when_cut_short)
{
    ep_snapshot_frame frames[] = {{"universe"}, {"s:SOL", EP_FRAME_SYSTEM}};
    ep_snapshot_entity entities[] = {{1234567890123, 1, EP_MOTION_FLYING, {{0.1, -2e300, 3}}}};
    ep_bytes bytes = {0};
    ep_snapshot_write(&(ep_snapshot){1, 640, 3, frames, 2, entities, 1}, &bytes);
    for (size_t size = 0; size <= bytes.count; size++) {
        ep_snapshot back = {0};
        EXPECT(ep_snapshot_read((ep_reader){bytes.items, size}, &back) == (size == bytes.count));
        if (size == bytes.count) {
            EXPECT(back.tick == 640 && back.omitted == 3 && back.entities[0].id == 1234567890123);
            EXPECT_TEXT(back.frames[back.entities[0].frame].id, "s:SOL");
            EXPECT_VECTOR(back.entities[0].pose.position, vec(0.1, -2e300, 3), 0);
        }
        ep_snapshot_free(&back);
    }
    free(bytes.items);
}

Test(wire, an_endpoint_is_a_host_and_a_port)
{
    ep_endpoint endpoint;
    ep_error error;
    EXPECT(ep_parse_endpoint("[::1]:80", &endpoint, &error));
    EXPECT(strcmp(endpoint.host, "::1") == 0 && strcmp(endpoint.port, "80") == 0);
    EXPECT(!ep_parse_endpoint("localhost:65536", &endpoint, &error) &&
           !ep_parse_endpoint("localhost:x", &endpoint, &error));
}
