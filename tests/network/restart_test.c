// What a server remembers of its clients across a crash.
#include <signal.h>

#include "tests/support/program.h"

TestSuite(restart, .init = enter_sandbox);

#define SPAWN_ONCE "'key': 'order 7', 'position': [1e11, 0, 0]"

Test(restart, a_keyed_command_is_applied_once_however_often_it_is_retried)
{
    server *host = start_server("sol");
    ep_client *client = connect_as(host, "admin", false);
    for (int i = 0; i < EP_MAX_RECEIPTS + 10; i++) {
        ask(client, "entity.spawn", "'key': '%d', 'position': [1e11, %d, 0]", i, 10000 * i + 10000);
    }
    const char *id = text_at(ask(client, "entity.spawn", SPAWN_ONCE), "id");
    EXPECT_TEXT(text_at(ask(client, "entity.spawn", SPAWN_ONCE), "id"), id);
    stop_server(host, SIGKILL);

    client = connect_as(start_server(""), "admin", false);
    EXPECT_TEXT(text_at(ask(client, "entity.spawn", SPAWN_ONCE), "id"), id);
    EXPECT_TEXT(text_at(ask(client, "entity.spawn", "'key': '11', 'position': [1e11, 120000, 0]"), "id"), "12");
    EXPECT_EQUAL(number_at(ask(client, "world.get", " "), "stats.entities"), EP_MAX_RECEIPTS + 11);
    ep_error error;
    EXPECT(ep_client_call(client, "entity.remove", "{\"key\": \"order 7\", \"entity\": \"1\"}", &error) == NULL);
    EXPECT_EQUAL(error.reason, EP_KEY_REUSED);
}

Test(restart, a_ban_lasts_until_it_is_lifted)
{
    server *host = start_server("sol");
    ep_client *player = connect_as(host, "player", false);
    ask(connect_as(host, "admin", false), "player.ban", "'account': 'ada', 'reason': 'griefing'");
    EXPECT_CONTAINS(await_message(player, EP_MESSAGE_NOTIFICATION)->json, "griefing");
    await_message(player, EP_MESSAGE_CLOSED);
    stop_server(host, SIGKILL);

    host = start_server("");
    expect_failure(
        1,
        text("epicycle ctl world.get --server %s --token $(epicycle token --role player --account ada)", host->address),
        "banned: griefing");
    ask(connect_as(host, "admin", false), "player.unban", "'account': 'ada'");
    stop_server(host, SIGKILL);
    connect_as(start_server(""), "player", false);
}

Test(restart, a_crash_counts_as_leaving_and_a_subscription_goes_on_from_its_seq)
{
    write_file("game.json", json_text("{'players': {'spawn': {'position': [1e11, 0, 0]}}}"));
    server *host = start_server("game.json");
    ask(connect_as(host, "player", false), "entity.control", "'entity': '1', 'thrust': [0, 0, -1]");
    ask(connect_as(host, "admin", false), "entity.teleport", "'entity': '1', 'position': [2e11, 0, 0]");
    stop_server(host, SIGKILL);

    host = start_server("");
    ep_client *controller = connect_as(host, "admin", false);
    ask(controller, "event.subscribe", "'after': 1");
    EXPECT_TEXT(text_at(parsed(await_message(controller, EP_MESSAGE_EVENT)->json), "event"), "teleported");
    EXPECT_TEXT(text_at(parsed(await_message(controller, EP_MESSAGE_EVENT)->json), "event"), "player_left");
    EXPECT_TEXT(text_at(ask(controller, "entity.get", "'entity': '1'"), "motion"), "coasting");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    output_of("epicycle replay world.db --verify");
}
