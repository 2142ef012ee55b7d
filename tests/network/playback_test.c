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

Test(playback, each_spectator_can_have_a_clock_of_their_own)
{
    output_of("epicycle run frames_in_anger --for 60 --save world.db");
    server *host = start_replay();
    ep_client *shared[2];
    ep_client *own[2];
    for (int i = 0; i < 2; i++) {
        shared[i] = connect_with((ep_client_options){host->address, token_of("spectator", text("fan-%d", i))});
        const char *token = text_at(ask(shared[i], "replay.open", "'time': %d", 10 + 40 * i), "token");
        own[i] = connect_with((ep_client_options){host->address, token, true});
        EXPECT_EQUAL(number_at(parsed(ep_client_welcome(own[i])), "replay.time"), 10 + 40 * i);
        ask(own[i], "warp.set", "'rate': 0");
        ask(own[i], "replay.seek", "'time': %g", 1 + 49.5 * i);
        ask(own[i], "watch", "'entity': 'ship', 'encoding': 'binary'");
    }
    await_frame(own[0], 1, "sf:");
    await_frame(own[1], 1, "b:");
    expect_true_to_the_save(own[0]);
    expect_true_to_the_save(own[1]);
    EXPECT_TEXT(reason_for(own[1], "entity.get", "{'entity': 'ada'}"), "unknown_entity");
    EXPECT_EQUAL(number_at(ask(shared[0], "replay.get", " "), "time"), 0);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
}

Test(playback, a_script_grants_a_kill_cam_that_comes_by_udp_from_the_live_server)
{
    write_file("duel.lua",
               "on('destroyed', function() call('replay.grant', {account = 'ada', entity = 'killer'}) end)");
    write_file(
        "duel.json",
        json_text(
            "{'script': 'duel.lua', 'commands': ["
            "{'method': 'entity.spawn', 'params': {'name': 'killer', 'frame': 'Moon', 'orbit': {'altitude': 9e4}}},"
            "{'at': 45, 'method': 'entity.spawn', 'params': {'name': 'victim', 'position': [1e11, 0, 0]}},"
            "{'at': 50, 'method': 'entity.destroy', 'params': {'entity': 'victim'}}]}"));
    server *host = start_server("duel.json --warp 0");
    ep_client *admin = connect_with((ep_client_options){host->address, token_of("admin", "root")});
    ep_client *ada = connect_as(host, "player", false);
    EXPECT_TEXT(reason_for(ada, "replay.open", "{}"), "forbidden");
    ask(admin, "warp.set", "'rate': 1000, 'until': 51");
    cJSON *offer = json_at(parsed(await_message(ada, EP_MESSAGE_NOTIFICATION)->json), "params");
    EXPECT_EQUAL(number_at(offer, "start"), 20);

    ep_client *cam = connect_with((ep_client_options){host->address, text_at(offer, "token"), true});
    ask(cam, "watch", "'entity': '%s', 'encoding': 'binary'", text_at(offer, "entity"));
    while (!await_message(cam, EP_MESSAGE_BINARY_SNAPSHOT)->came_by_udp) {
    }
    await_frame(cam, 1, "b:");
    ask(cam, "warp.set", "'rate': 0");
    EXPECT_BETWEEN(number_at(ask(cam, "world.get", " "), "time"), 20, 50);
    expect_true_to_the_save(cam);

    ep_client *review =
        connect_with((ep_client_options){host->address, text_at(ask(admin, "replay.open", " "), "token")});
    ask(review, "warp.set", "'rate': 0");
    ask(review, "replay.seek", "'time': 46");
    EXPECT_TEXT(reason_for(review, "entity.get", "{'entity': 'victim'}"), "ok");
    EXPECT_TEXT(reason_for(review, "entity.remove", "{'entity': 'victim'}"), "read_only");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_CONTAINS(output_of("epicycle replay world.db --verify; ls world.db*"), "verified");
    EXPECT(access("world.db-wal", F_OK) != 0);
}
