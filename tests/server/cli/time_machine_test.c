// What can be done with a save's history.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/disk.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(time_machine, .init = enter_sandbox);

#define EVERYTHING SOURCE_ROOT "/tests/fixtures/format-2.db"

static const char *hash_of(const char *command)
{
    return text_at(last_line(output_of("epicycle %s --json", command)), "hash");
}

Test(time_machine, a_fork_goes_on_as_its_source_did)
{
    output_of("epicycle run frames_in_anger --for 40 --save a.db && epicycle fork a.db b.db --at 12.3");
    EXPECT_TEXT(hash_of("run b.db --for 27.6875"), hash_of("replay a.db"));
    expect_failure(1, "epicycle replay b.db --at 5", "its history starts after that");
    expect_failure(1, "epicycle fork a.db b.db", "never overwrites");
    expect_failure(2, "epicycle fork a.db", "NEW is missing");
}

Test(time_machine, a_bookmark_tells_apart_two_moments_of_one_tick_and_a_backup_is_of_a_live_world)
{
    server *host = start_server("demo --warp 0");
    ep_client *admin = connect_as(host, "admin", false);
    const char *hash = text_at(ask(admin, "bookmark.add", "'name': 'before it'"), "hash");
    ask(admin, "entity.destroy", "'entity': 'courier'");
    output_of("epicycle backup world.db copy.db && epicycle fork copy.db undone.db --at 'before it'");
    EXPECT_TEXT(hash_of("replay undone.db"), hash);
    EXPECT_TEXT(hash_of("replay copy.db --verify"), text_at(ask(admin, "world.get", " "), "hash"));
    EXPECT_TEXT(output_of("ls copy*"), "copy.db\n");
    expect_failure(2, "epicycle replay copy.db --at 'befor it'", "did you mean \"before it\"?");
    expect_failure(1, "epicycle bookmark world.db late", "in use");
    output_of("epicycle bookmark copy.db late && epicycle bookmark copy.db 'before it' --remove");
    EXPECT_TEXT(printed(json_at(parsed(output_of("epicycle info copy.db --json")), "bookmarks")),
                "[{\"time\":0,\"bookmark\":\"late\"}]");
}

Test(time_machine, a_diff_names_each_field)
{
    output_of("epicycle run frames_in_anger --for 20 --save a.db");
    outcome changes = shell("epicycle diff a.db --at 14.9 --with 16");
    EXPECT_EQUAL(changes.status, 1);
    EXPECT_CONTAINS(changes.out, "entity 1: open_doors[0]: \"ramp\" -> nothing\n");
    EXPECT_CONTAINS(changes.out, "entity 2: character.seat: null -> \"pilot\"\n");
    EXPECT_CONTAINS(shell("epicycle diff sol demo --json").out,
                    "{\"entity\":\"10\",\"field\":\"exists\",\"a\":false,\"b\":true}\n");
    EXPECT_TEXT(output_of("epicycle diff a.db --at 3 --with 3"), "");
}

Test(time_machine, an_exported_moment_loads_to_the_same_hash_and_goes_on)
{
    output_of("epicycle export state " EVERYTHING " --at 2.3 > moment.json && epicycle fork " EVERYTHING
              " fork.db --at 2.3");
    EXPECT_TEXT(hash_of("run moment.json --for 0"), hash_of("replay " EVERYTHING " --at 2.3"));
    EXPECT_TEXT(hash_of("run moment.json --for 5 --save on.db"), hash_of("run fork.db --for 5"));
    output_of("epicycle replay on.db --verify");
    expect_failure(1, "sed 's/\"name\":\"ferry\"/\"name\":\"fairy\"/' moment.json | epicycle check /dev/stdin",
                   ".name: it was edited");
    expect_failure(1, "sed 's/\"frame\":\"u:1,2,3\"/\"frame\":\"u:1,2,4\"/' moment.json | epicycle check /dev/stdin",
                   "do not match its hash");
}

Test(time_machine, trajectories_and_events_come_as_csv_and_json_lines)
{
    write_file("a.json",
               json_text("{'commands': [{'method': 'entity.spawn', 'params': {'name': '=HYPERLINK(\\'x\\',1)', "
                         "'owner': '007', 'frame': 'u:0,0,0', 'velocity': [-2, 0, 0]}},"
                         "{'at': 3, 'method': 'entity.remove', 'params': {'entity': '1'}}]}"));
    output_of("epicycle run a.json --for 5 --save a.db");
    EXPECT_CONTAINS(output_of("epicycle export trajectories a.db --every 2"),
                    "angular_velocity_z\r\n0,0,1,\"'=HYPERLINK(\"\"x\"\",1)\",\"probe\",\"'007\",\"u:0,0,0\","
                    "\"coasting\",0,0,0,-2,0,0,1,0,0,0,0,0,0\r\n128,2,1,");
    EXPECT_VECTOR(
        vector_at(last_line(output_of("epicycle export trajectories a.db --every 0.5 --entity 1 --format jsonl")),
                  "position"),
        vec(-5, 0, 0), 0);
    EXPECT_CONTAINS(output_of("epicycle export events a.db"), "\r\n1,192,3,\"removed\",1,\"u:0,0,0\",-6,0,0,");
    EXPECT_TEXT(output_of("epicycle export events a.db --format jsonl --to 2"), "");
    expect_failure(1, "epicycle export trajectories a.db --format jsonl --entity 2", "no entity");
    expect_failure(2, "epicycle export events a.db --every 2", "does not go with");

    cJSON *last = last_line(output_of("epicycle export trajectories " EVERYTHING
                                      " --from 2.2 --to 3 --every 0.01 --entity 14 --format jsonl"));
    EXPECT_VECTOR(vector_at(last, "position"),
                  vector_at(parsed(output_of("epicycle replay " EVERYTHING " --at 3 --json")), "entities.-1.position"),
                  0);
}

/// The run with no terminal starts first, and both go on until the other has shown its progress three times.
Test(time_machine, long_work_shows_progress_only_on_a_terminal)
{
    const char *run = text("timeout %d epicycle run sol --for 1000y --step", PATIENCE);
    write_file("shown", "");
    shell(
        "%s >/dev/null 2>hidden & hidden=$!; script -qfc 'echo $$ >shower; exec %s' shown >/dev/null & "
        "until grep -q '%%.*%%.*%%' shown || ! kill -0 $hidden; do sleep 0.05; done; kill $hidden $(cat shower); wait",
        run, run);
    EXPECT_CONTAINS(read_file("shown"), "%\repicycle: ");
    EXPECT_TEXT(read_file("hidden"), "");
}

Test(time_machine, retention_stops_the_file_growing_and_spares_bookmarks_and_the_present)
{
    server *host = start_server("sol --keep 300kB --warp 0");
    EXPECT_CONTAINS(await_text(".server", "thinned"), "passes 300kB");
    ep_client *admin = connect_as(host, "admin", false);
    const char *marked = NULL;
    double sizes[2] = {0};
    for (int i = 1; i <= 80; i++) {
        ask(admin, "entity.spawn", "'position': [1e11, %d, 0], 'data': '%08000d'", 10000 * i, i);
        ask(admin, i > 2 ? "entity.remove" : "entity.get", "'entity': '%d'", i > 2 ? i - 1 : i);
        run_until(admin, 10 * i);
        marked = i == 7 ? text_at(ask(admin, "bookmark.add", "'name': 'early'"), "hash") : marked;
        ask(admin, i % 10 == 0 ? "class.set" : "save.checkpoint", "%s",
            i % 10 == 0 ? "'class': {'name': 'barge'}" : "");
        sizes[i > 40] = number_at(ask(admin, "server.get", " "), "save_bytes");
    }
    EXPECT_BETWEEN(sizes[1], 300000, 1.1 * sizes[0]);
    const char *hash = text_at(ask(admin, "world.get", " "), "hash");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_TEXT(hash_of("replay world.db --verify"), hash);
    EXPECT_TEXT(hash_of("replay world.db --at early"), marked);
    EXPECT_EQUAL(count_at(parsed(output_of("epicycle info world.db --json")), "history"), 2);
    expect_failure(1, "epicycle replay world.db --at 200", "has been thinned");

    admin = connect_as(start_program("", "replay world.db --serve --listen 127.0.0.1:0 --warp 0"), "admin", false);
    ask(admin, "replay.seek", "'time': 200");
    EXPECT_BETWEEN(number_at(ask(admin, "replay.get", " "), "time"), 600, 810);
}

#define BASE(pads, moons, rest)                                                                                        \
    "{'systems': [{'id': 'LAB', 'gm': 4e14, 'bodies': [{'name': 'Luna', 'gm': 5e12, 'radius': 1e6, 'orbit': "          \
    "{'periapsis': 4e8}, 'pads': [" pads "]}" moons "]}]" rest "}"

Test(time_machine, an_edited_file_patches_its_save_and_earlier_history_still_verifies)
{
    write_file(
        "w.json",
        json_text(BASE("", "", ", 'commands': [{'method': 'entity.spawn', 'params': {'surface': {'body': 'Luna'}}}]")));
    const char *early = hash_of("run w.json --for 10 --save world.db");
    write_file("w.json", json_text(BASE("{'name': 'Base', 'height': 5}",
                                        ", {'name': 'Selene', 'gm': 1e9, 'radius': 1e4, 'orbit': {'periapsis': 1e8}}",
                                        ", 'classes': [{'name': 'barge'}], 'players': {'spawn': {'class': 'barge', "
                                        "'surface': {'body': 'Selene'}}}")));
    expect_failure(1, "epicycle serve w.json --listen 127.0.0.1:0", "add --update");
    server *host = start_server("w.json --update");
    EXPECT_CONTAINS(read_file(".server"), "patches from w.json: 4.");
    EXPECT_TEXT(text_at(ask(connect_as(host, "player", false), "entity.get", "'entity': '2'"), "class"), "barge");
    stop_server(host, SIGKILL);
    EXPECT_EQUAL(stop_server(start_server("w.json"), SIGTERM), 0);
    output_of("epicycle replay world.db --verify");
    EXPECT_TEXT(hash_of("replay world.db --verify --at 9"), hash_of("replay world.db --at 9"));
    EXPECT(strcmp(hash_of("replay world.db --at 10"), early) != 0);

    const char *before = output_of("cksum world.db");
    output_of("sed -i 's/4e8/5e8/' w.json");
    expect_failure(1, "epicycle serve w.json --update --listen 127.0.0.1:0",
                   "w.json:1: systems[0].bodies[0].orbit.periapsis: the save has another value");
    EXPECT_TEXT(output_of("cksum world.db"), before);
}
