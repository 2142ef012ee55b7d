// World data, timers and custom events in what the program exports, forks and compares.
#include <signal.h>
#include <string.h>

#include "tests/support/program.h"

TestSuite(world_data_cli, .init = enter_sandbox);

static void write_world(const char *classes)
{
    write_file(
        "world.json",
        json_text("{'classes': [%s], 'commands': [{'method': 'entity.spawn', 'params': {'position': [1e11, 0, 0]}}, "
                  "{'method': 'data.set', 'params': {'key': 'score', 'value': {'ada': 1}}}, "
                  "{'method': 'timer.set', 'params': {'name': 'wave', 'every': 4, 'data': -5}}, "
                  "{'at': 5, 'method': 'data.set', 'params': {'key': 'score', 'value': {'ada': 2}}}, "
                  "{'at': 5, 'method': 'data.set', 'params': {'key': 'over', 'value': true, 'public': true}}, "
                  "{'at': 6, 'method': 'event.emit', 'params': {'name': 'won', 'data': {'by': 'a,b'}, 'to': "
                  "'nobody'}}]}",
                  classes));
}

static const char *hash_after(const char *world, const char *duration)
{
    return text_at(last_line(output_of("epicycle run %s --for %s --json", world, duration)), "hash");
}

Test(world_data_cli, a_moment_and_a_fork_go_on_as_their_world_did)
{
    write_world("");
    output_of("epicycle run world.json --for 10 --save world.db && epicycle replay world.db --verify");
    output_of("epicycle export state world.db --at 7 > moment.json && epicycle fork world.db fork.db --at 7");
    EXPECT_TEXT(hash_after("moment.json", "13"), hash_after("world.json", "20"));
    EXPECT_TEXT(hash_after("fork.db", "13"), hash_after("world.json", "20"));
    const cJSON *moment = parsed(read_file("moment.json"));
    EXPECT_EQUAL(count_at(moment, "entities"), 1);
    EXPECT_EQUAL(number_at(moment, "records.1.value.ada"), 2);
    EXPECT_EQUAL(number_at(moment, "records.2.time"), 8);
    output_of("sed '/^\"records\"/,$s/\"ada\":2/\"ada\":3/' moment.json > edited.json");
    expect_failure(1, "epicycle run edited.json --for 1", "records[1].value.ada: it was edited");
}

Test(world_data_cli, a_diff_and_an_export_of_events_show_them)
{
    write_world("");
    EXPECT_CONTAINS(output_of("epicycle run world.json --for 10 --save world.db"), "won {\"by\":\"a,b\"}\n");
    const char *differences = shell("epicycle diff world.db --at 1 --with 7").out;
    EXPECT_CONTAINS(differences, "world: data.over: nothing -> {\"key\":\"over\",\"value\":true,\"public\":true}\n");
    EXPECT_CONTAINS(differences, "world: data.score.value.ada: 1 -> 2\n");
    EXPECT_CONTAINS(differences, "world: timers.wave.time: 4 -> 8\n");
    const char *sheet = output_of("epicycle export events world.db");
    EXPECT_CONTAINS(sheet, ",name,data\r\n");
    EXPECT_CONTAINS(sheet, ",\"wave\",-5\r\n");
    EXPECT_CONTAINS(sheet, ",\"won\",\"{\"\"by\"\":\"\"a,b\"\"}\"\r\n");
    EXPECT(strstr(sheet, "nobody") == NULL);
}

Test(world_data_cli, they_outlast_a_kill_and_an_update)
{
    write_world("");
    server *host = start_server("world.json --warp 0");
    ask(connect_as(host, "admin", false), "data.set", "'key': 'live', 'value': 7");
    stop_server(host, SIGKILL);
    write_world("{'name': 'buoy'}");
    ep_client *admin = connect_as(start_server("world.json --warp 0 --update"), "admin", false);
    ask(admin, "class.get", "'class': 'buoy'");
    EXPECT_EQUAL(number_at(ask(admin, "data.get", "'key': 'live'"), "value"), 7);
    EXPECT_EQUAL(number_at(ask(admin, "timer.list", " "), "timers.0.time"), 4);
}

/// The names of the custom events that a spectator with this account gets from a replay, up to the one named "end".
static const char *replayed_for(const char *account)
{
    server *host = start_program("", "replay world.db --serve --warp 0 --listen 127.0.0.1:0");
    ep_client *viewer = connect_with((ep_client_options){host->address, token_of("spectator", account)});
    ask(connect_as(host, "admin", false), "warp.set", "'rate': 1000");
    const char *names = "";
    while (strstr(names, "end") == NULL) {
        names = text("%s%s ", names, text_at(parsed(await_message(viewer, EP_MESSAGE_EVENT)->json), "name"));
    }
    return names;
}

Test(world_data_cli, a_replay_gives_an_addressed_event_only_to_its_account)
{
    write_file("world.json",
               json_text("{'commands': [{'at': 1, 'method': 'event.emit', 'params': {'name': 'psst', 'to': 'bo'}}, "
                         "{'at': 2, 'method': 'event.emit', 'params': {'name': 'end'}}]}"));
    output_of("epicycle run world.json --for 3 --save world.db");
    EXPECT_TEXT(replayed_for("bo"), "psst end ");
    EXPECT_TEXT(replayed_for("eve"), "end ");
}
