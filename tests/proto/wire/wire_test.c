#include <sodium.h>
#include <string.h>

#include "proto/wire/datagram.h"
#include "proto/wire/delta_codec.h"
#include "proto/wire/endpoint.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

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

static ep_record any_record(ep_random *random, int64_t tick)
{
    ep_record record = {tick, 3, EP_MOTION_FLYING, .pose.orientation = {0.6, 0, 0.8, 0}};
    record.pose.position = any_vector(random, 1e-3, 4e12);
    record.pose.velocity = any_vector(random, 1e-3, 1e6);
    record.pose.angular_velocity = any_vector(random, 1e-3, 5e5);
    return record;
}

Test(wire, a_delta_reads_back_to_half_a_step_at_any_size_and_never_when_cut_short)
{
    ep_random random = {6};
    ep_slot slots[EP_SLOTS] = {0};
    ep_outgoing sent = {0};
    ep_quantized_pose steps[EP_SLOTS] = {0};
    for (unsigned i = 0; i < 5000; i++) {
        ep_record truth = any_record(&random, steps[sent.number].tick + (int64_t)scaled_between(&random, 0.5, 1e5));
        steps[i % EP_SLOTS] = ep_quantize(truth.tick, &truth.pose);
        EXPECT(ep_can_quantize(&truth.pose));
        const ep_pose *exact = i % 50 == 49 ? &truth.pose : NULL;
        bool is_delta = i % 50 != 0 && exact == NULL && ep_can_follow(&steps[i % EP_SLOTS], sent.steps);
        sent = (ep_outgoing){
            i % EP_SLOTS, sent.number, 3, truth.motion, exact, &steps[i % EP_SLOTS], is_delta ? sent.steps : NULL,
            sent.baseline};
        ep_bytes bytes = {0};
        ep_slot_write(&bytes, &sent, 1 + (int)i % 64);
        ep_reader whole = {bytes.items, bytes.count};
        ep_reader cut = {bytes.items, bytes.count - 1};
        ep_slot_read(&cut, slots, truth.tick, 1 + (int)i % 64);
        const ep_slot *slot = ep_slot_read(&whole, slots, truth.tick, 1 + (int)i % 64);
        ep_record back = ep_slot_record(slot);
        EXPECT(cut.failed && ep_reader_finished(&whole) && slot == &slots[i % EP_SLOTS] && back.frame == 3);
        EXPECT(bytes.count <= EP_LONGEST_SLOT);
        EXPECT_VECTOR(back.pose.position, truth.pose.position, sqrt(3) / 2048);
        EXPECT_VECTOR(back.pose.velocity, truth.pose.velocity, sqrt(3) / 512);
        EXPECT_VECTOR(back.pose.angular_velocity, truth.pose.angular_velocity, sqrt(3) / 1024);
        free(bytes.items);
    }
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
