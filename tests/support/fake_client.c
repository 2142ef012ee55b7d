#include "tests/support/fake_client.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/client/link.h"
#include "server/session/output.h"
#include "server/session/warp.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "sim/query/view.h"
#include "tests/support/expect.h"

static void close_fake_client(void *thing)
{
    fake_client *client = thing;
    EP_EACH (left, &client->parcels) {
        free(left->line);
    }
    free(client->parcels.items);
    ep_inbox_free(&client->inbox);
    free(client);
}

fake_client *open_fake_client(fake_host *test, size_t connection, ep_role role, const char *account, const char *watch)
{
    fake_client *client = keep(EP_NEW(fake_client), close_fake_client);
    *client = (fake_client){test,
                            connection,
                            .random = {connection},
                            .address = {{(uint8_t)connection, 1}},
                            .heard_by_udp = -INFINITY,
                            .notices = keep_json(cJSON_CreateArray())};
    client->replica = client->inbox.replica = ep_replica_create(ep_world_tick_hz(test->place->world), test->now);
    cJSON *welcome = json_at(greet(test, connection, role, account), "result");
    EXPECT(ep_read_udp_offer(json_at(welcome, "udp"), &client->channel, &(uint16_t){0}));
    watch = watch != NULL ? watch : text("'entity': '%s'", text_at(welcome, "entity"));
    EXPECT_TEXT(verdict_on(test, connection, "watch", text("'encoding': 'binary', %s", watch)), "ok");
    return client;
}

static bool happens(fake_client *client, double chance)
{
    return ep_random_between(&client->random, 0, 1) < chance;
}

static double arrival(fake_client *client)
{
    return client->test->now + client->sky.delay + ep_random_between(&client->random, 0, client->sky.jitter);
}

static void post_datagram(fake_client *client, bool is_upward, posted post)
{
    if ((client->sky.largest > 0 && post.datagram.size > client->sky.largest) || happens(client, client->sky.loss)) {
        return;
    }
    for (int copies = 1 + happens(client, client->sky.duplication); copies > 0; copies--) {
        EP_PUSH(&client->parcels, (parcel){arrival(client), is_upward, NULL, post});
    }
}

static void post_line(fake_client *client, bool is_upward, char *line)
{
    double due = arrival(client);
    due += happens(client, client->sky.loss) ? 2 * client->sky.delay : 0;
    client->stream_due[is_upward] = fmax(due, client->stream_due[is_upward]);
    EP_PUSH(&client->parcels, (parcel){client->stream_due[is_upward], is_upward});
    client->parcels.items[client->parcels.count - 1].line = line;
}

void send_up(fake_client *client, const char *line)
{
    post_line(client, true, ep_text_copy(line));
}

static void knock(fake_client *client)
{
    post_datagram(
        client, true,
        (posted){ep_channel_seal_token(&client->channel, EP_DATAGRAM_KNOCK, client->challenge), client->address});
    client->next_knock = client->test->now + 0.5;
}

static void collect_from_server(fake_client *client)
{
    fake_host *test = client->test;
    for (cJSON *inbox = test->inboxes[client->connection]; inbox->child != NULL;) {
        if (client->overhear != NULL) {
            client->overhear(client, inbox->child);
        }
        char *line = ep_json_finish(cJSON_DetachItemFromArray(inbox, 0));
        client->bytes_sent += strlen(line);
        post_line(client, false, line);
    }
    size_t kept = 0;
    EP_EACH (post, &test->datagrams) {
        if (post->address.bytes[0] == client->connection) {
            client->bytes_sent += post->datagram.size;
            post_datagram(client, false, *post);
        } else {
            test->datagrams.items[kept++] = *post;
        }
    }
    test->datagrams.count = kept;
}

static void take_datagram(fake_client *client, const posted *post)
{
    ep_datagram payload;
    if (memcmp(post->address.bytes, client->address.bytes, sizeof post->address.bytes) != 0 ||
        !ep_channel_open(&client->channel, post->datagram.bytes, post->datagram.size, &payload)) {
        return;
    }
    if (payload.bytes[0] == EP_DATAGRAM_CHALLENGE) {
        client->challenge = ep_get_uint(&(ep_reader){payload.bytes + 1, 8}, 8);
        knock(client);
    } else {
        client->heard_by_udp = client->test->now;
        client->payload_hash = ep_hash_mix(client->payload_hash, ep_hash_bytes(payload.bytes, payload.size));
        ep_inbox_add_snapshot(&client->inbox, payload.bytes, payload.size, true);
    }
}

static void arrive(fake_client *client, const parcel *due)
{
    if (!due->is_upward && due->line != NULL) {
        ep_inbox_add_line(&client->inbox, due->line, strlen(due->line));
    } else if (!due->is_upward) {
        take_datagram(client, &due->post);
    } else if (due->line != NULL) {
        say(client->test, client->connection, "%s\n", due->line);
    } else {
        deliver(client->test, (ep_io_event){EP_DATAGRAM, .bytes = due->post.datagram.bytes,
                                            .size = due->post.datagram.size, .address = due->post.address});
    }
    free(due->line);
}

static void read_inbox(fake_client *client)
{
    for (const ep_message *message; (message = ep_inbox_take(&client->inbox, 0)) != NULL;) {
        client->packets += message->kind == EP_MESSAGE_BINARY_SNAPSHOT;
        client->packets_by_udp += message->came_by_udp;
        client->packet_bytes += message->size;
        if (message->kind == EP_MESSAGE_NOTIFICATION || message->kind == EP_MESSAGE_EVENT) {
            cJSON_AddItemToArray(client->notices, cJSON_CreateRaw(message->json));
        }
    }
}

static void report(fake_client *client)
{
    ep_bytes bytes = {0};
    if (!ep_replica_report(client->replica, &bytes)) {
        return;
    }
    if (client->test->now < client->heard_by_udp + 1) {
        post_datagram(client, true, (posted){ep_channel_seal(&client->channel, &bytes), client->address});
    } else {
        cJSON *params = cJSON_CreateObject();
        ep_json_set(params, "data", ep_json_base64(bytes.items, bytes.count));
        post_line(client, true, ep_notification("report", params));
    }
    free(bytes.items);
}

void service_fake_client(fake_client *client)
{
    collect_from_server(client);
    ep_replica_set_now(client->replica, client->test->now);
    size_t kept = 0;
    for (size_t i = 0; i < client->parcels.count; i++) {
        parcel next = client->parcels.items[i];
        if (next.due <= client->test->now) {
            arrive(client, &next);
            if (next.is_upward && client->on_delivered != NULL) {
                client->on_delivered(client);
            }
        } else {
            client->parcels.items[kept++] = next;
        }
    }
    client->parcels.count = kept;
    read_inbox(client);
    if (client->test->now >= client->next_knock) {
        knock(client);
    }
    report(client);
}

void play_for(fake_client *client, double seconds)
{
    for (long steps = lround(seconds / 0.005); steps > 0; steps--) {
        pass_time(client->test, 0.005);
        service_fake_client(client);
    }
}

ep_sighting sighting_of(const fake_client *client, const char *name, const char *frame)
{
    ep_sighting seen;
    REQUIRE(ep_replica_get(client->replica, entity(client->test->place, name).id, frame, &seen),
            "the replica cannot place %s", name);
    return seen;
}

void expect_in_step(const fake_client *client)
{
    ep_core *core = client->test->core;
    const ep_watch *watch = &core->context.sessions.items[client->connection]->watches.items[0];
    ep_seen *seen = keep(ep_allocate(watch->limit * sizeof *seen), free);
    size_t count = ep_world_nearest_in_view(core->context.world, &watch->view, INFINITY, seen, watch->limit);
    EXPECT_EQUAL(ep_replica_entities(client->replica, NULL, 0), count);
    for (size_t i = 0; i < count; i++) {
        const char *id = text("%d", (int)seen[i].id);
        ep_entity_info truth = entity(client->test->place, id);
        ep_sighting copy = sighting_of(client, id, NULL);
        double error = ep_distance(copy.pose.position, truth.pose.position);
        REQUIRE(strcmp(copy.frame, truth.frame) == 0 && copy.motion == truth.motion && error <= 0.002,
                "entity %s is %s in %s, and its copy is %s in %s, %g m away", id, ep_motion_name(truth.motion),
                truth.frame, ep_motion_name(copy.motion), copy.frame, error);
    }
}

void expect_converged(fake_client *client, double seconds)
{
    client->test->core->context.order.rate = 0;
    ep_review_warp(&client->test->core->context);
    play_for(client, seconds);
    expect_in_step(client);
}
