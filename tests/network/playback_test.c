// A save, played to ordinary clients.
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(playback, .init = enter_sandbox);

static server *start_replay(void)
{
    return start_program("", "replay world.db --serve --warp 0 --listen 127.0.0.1:0");
}

static void expect_true_to_the_save(ep_client *client)
{
    cJSON *moment = ask(client, "world.get", " ");
    EXPECT_TEXT(
        text_at(moment, "hash"),
        text_at(parsed(output_of("epicycle replay world.db --json --at %.17g", number_at(moment, "time"))), "hash"));
}

static const char *reason_for(ep_client *client, const char *method, const char *params)
{
    ep_error error;
    return ep_client_call(client, method, json_text("%s", params), &error) != NULL ? "ok"
                                                                                   : ep_reason_name(error.reason);
}

static void await_frame(ep_client *client, ep_id id, const char *start)
{
    ep_sighting seen;
    for (int i = 0;
         !ep_replica_get(ep_client_replica(client), id, NULL, &seen) || strncmp(seen.frame, start, strlen(start)) != 0;
         i++) {
        EXPECT(i < 20 * PATIENCE);
        await_message(client, EP_MESSAGE_BINARY_SNAPSHOT);
    }
}

Test(playback, an_admin_seeks_both_ways_and_everyone_follows)
{
    output_of("epicycle run frames_in_anger --for 60 --save world.db");
    const char *before = output_of("cksum world.db");
    server *host = start_replay();
    ep_client *admin = connect_as(host, "admin", false);
    ep_client *viewer = connect_as(host, "spectator", true);
    EXPECT_EQUAL(number_at(parsed(ep_client_welcome(viewer)), "replay.end"), 60);
    ask(viewer, "watch", "'entity': 'ship', 'encoding': 'binary'");
    await_frame(viewer, 1, "sf:");
    ask(admin, "replay.seek", "'time': 50.5");
    EXPECT_EQUAL(number_at(ask(viewer, "replay.get", " "), "time"), 50.5);
    expect_true_to_the_save(admin);
    await_frame(viewer, 1, "b:");
    EXPECT_TEXT(reason_for(viewer, "entity.get", "{'entity': 'ada'}"), "unknown_entity");

    ask(admin, "replay.seek", "'time': 1");
    await_frame(viewer, 1, "sf:");
    EXPECT_TEXT(reason_for(viewer, "entity.get", "{'entity': 'ada'}"), "ok");
    ask(admin, "warp.set", "'rate': 1e6");
    while (strstr(await_message(viewer, EP_MESSAGE_EVENT)->json, "lifted_off") == NULL) {
    }
    while (number_at(ask(admin, "replay.get", " "), "time") < 60) {
        usleep(1000);
    }
    expect_true_to_the_save(admin);

    EXPECT_TEXT(reason_for(viewer, "replay.seek", "{'time': 1}"), "forbidden");
    EXPECT_TEXT(reason_for(admin, "entity.remove", "{'entity': 'ship'}"), "read_only");
    EXPECT_TEXT(reason_for(admin, "player.ban", "{'account': 'bo'}"), "read_only");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_TEXT(output_of("cksum world.db"), before);
}

Test(playback, it_follows_a_save_that_a_server_is_still_writing)
{
    server *live = start_server("demo");
    output_of("epicycle bots 3 --for 0.7 --server %s", live->address);
    ep_client *author = connect_as(live, "admin", false);
    server *host = start_replay();
    ep_client *player = connect_with((ep_client_options){host->address, token_of("player", "newcomer")});
    ep_client *admin = connect_as(host, "admin", false);
    ask(admin, "replay.seek", "'time': 0.6");
    expect_true_to_the_save(admin);
    ask(admin, "warp.set", "'rate': 50");
    ask(author, "class.set", "'class': {'name': 'barge'}");
    ask(author, "warp.set", "'rate': 0");
    ask(author, "entity.spawn", "'name': 'late', 'class': 'barge', 'position': [1e11, 0, 0]");
    for (int i = 0; strcmp(reason_for(player, "entity.get", "{'entity': 'late'}"), "ok") != 0; i++) {
        EXPECT(i < 100 * PATIENCE);
        usleep(10000);
    }
    EXPECT_TEXT(text_at(ask(admin, "world.get", " "), "hash"), text_at(ask(author, "world.get", " "), "hash"));
}
