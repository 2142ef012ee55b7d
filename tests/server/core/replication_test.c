#include <string.h>

#include "sim/base/text.h"
#include "tests/support/fake_client.h"

static fake_host *watching(const char *members)
{
    test_world *place = open_traffic();
    SPAWN(place, "'name': 'lunar', 'frame': 'Moon', 'orbit': {'altitude': 1e5}");
    SPAWN(place, "'name': 'martian', 'frame': 'Mars', 'orbit': {'altitude': 4e5}");
    fake_host *test = open_fake_host(place);
    join(test, 0, EP_ROLE_ADMIN);
    request(test, 0, "watch", members);
    pass_time(test, 0);
    return test;
}

/// The names in the first snapshot, in order.
static const char *in_view(const char *members)
{
    const char *names = "";
    for (const cJSON *seen = json_at(take_notices(watching(members), 0, "snapshot"), "0.entities.0"); seen;
         seen = seen->next) {
        names = text("%s%s ", names, text_at(seen, "name"));
    }
    return names;
}

Test(replication, the_frame_decides_what_is_seen_and_distance_the_order)
{
    EXPECT_TEXT(in_view("'frame': 'Earth'"), "shuttle courier station lunar ");
    EXPECT_TEXT(in_view("'frame': 'Mars'"), "martian ");
    EXPECT_TEXT(in_view("'entity': 'station'"), "station courier shuttle ");
    EXPECT_TEXT(in_view("'entity': 'lunar', 'limit': 1"), "lunar ");
}

Test(replication, a_snapshot_stands_alone_with_each_frame_after_its_parent)
{
    cJSON *snapshot = json_at(take_notices(watching("'entity': 'shuttle', 'limit': 2"), 0, "snapshot"), "0");
    EXPECT_EQUAL(number_at(snapshot, "omitted"), 1);
    EXPECT_EQUAL(count_at(snapshot, "frames"), 5);
    for (int i = 1; i < 5; i++) {
        EXPECT_TEXT(text_at(snapshot, text("frames.%d.parent", i)), text_at(snapshot, text("frames.%d.id", i - 1)));
    }
    EXPECT_TEXT(text_at(snapshot, "frames.2.name"), "Earth");
    EXPECT_TEXT(text_at(snapshot, "frames.4.id"), text_at(snapshot, "entities.0.frame"));
}

Test(replication, snapshots_keep_their_rate_under_warp_and_never_queue_up)
{
    fake_host *test = watching("'frame': 'Mars', 'rate': 10");
    request(test, 0, "warp.set", "'rate': 1e6");
    pass_time(test, 2.05);
    EXPECT_EQUAL(count_at(take_notices(test, 0, "snapshot"), ""), 21);
    test->is_network_stuck = true;
    pass_time(test, 5);
    EXPECT_EQUAL(count_at(take_notices(test, 0, "snapshot"), ""), 1);
    test->is_network_stuck = false;
    request(test, 0, "unwatch", "'id': '1'");
    pass_time(test, 1);
    EXPECT_EQUAL(count_at(take_notices(test, 0, "snapshot"), ""), 0);
    EXPECT_EQUAL(count_at(take_notices(test, 0, "event"), ""), 0);
}

Test(replication, a_watch_outlives_the_interior_that_it_was_on)
{
    fake_host *test = watching("'entity': 'station'");
    request(test, 0, "entity.spawn", "'name': 'crew', 'class': 'character', 'frame': 'station/interior'");
    request(test, 0, "unwatch", "");
    request(test, 0, "watch", "'frame': 'station/interior'");
    request(test, 0, "entity.remove", "'entity': 'station'");
    pass_time(test, 0.1);
    EXPECT_CONTAINS(printed(json_at(take_notices(test, 0, "snapshot"), "-1")), "crew");
}

static size_t knock(fake_client *client, uint64_t token)
{
    ep_datagram sealed = ep_channel_seal_token(&client->channel, EP_DATAGRAM_KNOCK, token);
    deliver(client->test, (ep_io_event){EP_DATAGRAM, .bytes = sealed.bytes, .size = sealed.size, .address = {{1}}});
    return sealed.size;
}

Test(replication, binary_snapshots_go_by_udp_only_while_the_address_is_proven)
{
    fake_host *test = open_fake_host(open_traffic());
    fake_client *client = open_fake_client(test, 0, EP_ROLE_ADMIN, "ada", "'entity': 'station'");
    size_t question = knock(client, 0);
    pass_time(test, 1);
    EXPECT(test->datagrams.count == 1 && test->datagrams.items[0].datagram.size <= question);
    EXPECT(count_at(take_notices(test, 0, "binary_snapshot"), "") >= 18);

    ep_datagram challenge = test->datagrams.items[0].datagram;
    ep_datagram payload;
    EXPECT(ep_channel_open(&client->channel, challenge.bytes, challenge.size, &payload));
    knock(client, ep_get_uint(&(ep_reader){payload.bytes + 1, 8}, 8));
    pass_time(test, 1);
    EXPECT(test->datagrams.count >= 20);
    EXPECT_EQUAL(count_at(take_notices(test, 0, "binary_snapshot"), ""), 0);
    pass_time(test, 5);
    EXPECT(count_at(take_notices(test, 0, "binary_snapshot"), "") >= 19);
}
