// Saves, through the program and real SQLite.
#include <signal.h>

#include "tests/support/disk.h"
#include "tests/support/program.h"

TestSuite(saves, .init = enter_sandbox);

static const char *state_line(const char *command)
{
    return printed(last_line(output_of("epicycle %s --json", command)));
}

Test(saves, any_moment_of_a_save_is_the_state_that_a_run_has_then)
{
    static const char *const MOMENTS[] = {"0", "28.69", "28.7", "2d", "5d", "6d"};
    output_of("epicycle run demo --for 2d --save a.db && epicycle run a.db --for 4d --save b.db");
    for (size_t i = 0; i < sizeof MOMENTS / sizeof *MOMENTS; i++) {
        EXPECT_TEXT(state_line(text("replay b.db --at %s", MOMENTS[i])),
                    state_line(text("run demo --for %s", MOMENTS[i])));
    }
    EXPECT_CONTAINS(output_of("epicycle replay b.db --verify"), "events: 3");
    EXPECT_EQUAL(number_at(parsed(state_line("replay a.db")), "time"), 2 * 86400);
    expect_failure(1, "epicycle replay b.db --at 7d", "the save ends at 518400 s");
}

Test(saves, a_ship_that_lands_off_any_pad_takes_off_in_a_new_process_as_in_an_unbroken_run)
{
    write_file(
        "hop.json",
        json_text("{'commands': ["
                  "{'method': 'entity.spawn', 'params': {'name': 'a', 'class': 'shuttle', 'surface': {'body': 'Moon', "
                  "'latitude_deg': -41, 'longitude_deg': 133}}},"
                  "{'method': 'entity.control', 'params': {'entity': 'a', 'assist': true, 'hold': 'surface_up', "
                  "'thrust': [0, 0.3, -0.5]}},"
                  "{'at': 60, 'method': 'entity.control', 'params': {'entity': 'a', 'thrust': [0, -0.04, 0]}},"
                  "{'at': 2000, 'method': 'entity.control', 'params': {'entity': 'a', 'thrust': [0, 0.2, 0]}}]}"));
    const char *first = output_of("epicycle run hop.json --for 1500 --save landed.db --json");
    EXPECT_TEXT(text_at(last_line(first), "entities.0.motion"), "landed");
    const char *second = output_of("epicycle run landed.db --for 520 --json");
    EXPECT_CONTAINS(second, "lifted_off");
    EXPECT_TEXT(text_at(last_line(second), "entities.0.motion"), "flying");
    EXPECT_TEXT(printed(last_line(second)), state_line("run hop.json --for 2020"));
}

Test(saves, verifying_catches_a_change_to_any_part_of_history)
{
    static const char *const CASES[][2] = {
        {"UPDATE journal SET params = replace(params, '400000', '400001')", "of its journal table fails its checksum"},
        {"UPDATE journal SET params = replace(params, '400000', '400001'); UPDATE journal SET checksum = checksum(seq, "
         "tick, method, params, inputs, hash, digests)",
         ", in entity 11: the state's hash"},
        {"DELETE FROM journal WHERE method = 'entity.spawn'", "of its journal is missing"},
        {"DELETE FROM journal WHERE seq = (SELECT max(seq) FROM journal)", "of its journal is missing"},
        {"UPDATE event SET json = replace(json, 'removed', 'landed'); UPDATE event SET checksum = checksum(seq, tick, "
         "kind, entity, json)",
         "in entity 1: event 2, a removed, is not as it was saved"},
        {"UPDATE entity_state SET frame = 's:SOL' WHERE entity = 11", "damaged"},
        {"UPDATE definition SET json = replace(json, 'Cape', 'Cope')", "damaged"},
    };
    server *host = start_server("demo");
    ep_client *client = connect_as(host, "admin", false);
    ask(client, "entity.spawn", "'frame': 'Earth', 'orbit': {'altitude': 400000}");
    ask(client, "entity.remove", "'entity': 'station'");
    EXPECT_EQUAL(stop_server(host, SIGINT), 0);
    output_of("epicycle replay world.db --verify");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        output_of("cp world.db changed.db");
        run_sql("changed.db", CASES[i][0]);
        expect_failure(1, "epicycle replay changed.db --verify", CASES[i][1]);
    }
}

Test(saves, a_file_that_is_no_save_is_refused_by_name_and_left_alone)
{
    static const char *const CASES[][2] = {{"notes.db", "notes.db: this is no save: it is not an SQLite database"},
                                           {"foreign.db", "some other program's"},
                                           {"newer.db", "from a newer Epicycle"},
                                           {"cut.db", "cut.db: "}};
    write_file("notes.db", "my notes");
    run_sql("foreign.db", "CREATE TABLE things (name)");
    output_of("epicycle run demo --for 1 --save newer.db && head -c 10000 newer.db > cut.db");
    run_sql("newer.db", "PRAGMA user_version = 999");
    const char *before = output_of("cksum *");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        expect_failure(1, text("epicycle serve --listen 127.0.0.1:0 --db %s", CASES[i][0]), CASES[i][1]);
        expect_failure(1, text("epicycle replay %s", CASES[i][0]), CASES[i][1]);
        expect_failure(1, text("epicycle run demo --for 1 --save %s", CASES[i][0]), "never overwrites");
    }
    EXPECT_TEXT(output_of("cksum *"), before);
}

Test(saves, a_save_serves_one_world_from_one_server)
{
    server *host = start_server("demo --warp 0");
    expect_failure(1, "epicycle serve --listen 127.0.0.1:0", "in use by another server");
    EXPECT_CONTAINS(output_of("epicycle replay world.db --verify"), "verified");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    expect_failure(1, "epicycle serve sol --listen 127.0.0.1:0", "holds a different world");
    EXPECT_TEXT(output_of("ls"), "world.db\nworld.db.secret\n");
}

Test(saves, a_players_text_stays_text)
{
    const char *name = "x\\u0027); DROP TABLE journal; -- %s é";
    server *host = start_server("sol");
    ask(connect_as(host, "admin", false), "entity.spawn",
        "'name': '%s', 'data': {'n': 12345678901234567890}, 'position': [1e11, 0, 0]", name);
    stop_server(host, SIGKILL);
    const char *state = output_of("epicycle replay world.db --verify --json");
    EXPECT_TEXT(text_at(last_line(state), "entities.0.name"), "x'); DROP TABLE journal; -- %s é");
    EXPECT_CONTAINS(state, "12345678901234567890");
}

Test(saves, one_taken_mid_tumble_goes_on_to_the_same_hash_in_a_new_process)
{
    const char *crates = "";
    for (int i = 0; i < 6; i++) {
        crates = text("%s, {'method': 'entity.spawn', 'params': {'class': 'crate', 'frame': 'a/interior', 'position': "
                      "[%g, %d, 0], 'rotation_deg': [%d, 20, 30]}}",
                      crates, 0.2 * i, 2 * i - 12, 25 * i);
    }
    write_file("heap.json", json_text("{'commands': [{'method': 'entity.spawn', 'params': {'name': 'a', 'class': "
                                      "'carrier', 'position': [1e11, 0, 0]}}%s]}",
                                      crates));
    EXPECT_TEXT(
        text_at(last_line(output_of("epicycle run heap.json --for 1.5 --save mid.db --json")), "entities.3.motion"),
        "moving");
    EXPECT_TEXT(state_line("run mid.db --for 8.5"), state_line("run heap.json --for 10"));
}

Test(saves, a_world_with_one_ship_has_under_a_kilobyte_of_state)
{
    write_file(
        "one.json",
        json_text(
            "{'commands': [{'method': 'entity.spawn', 'params': {'class': 'shuttle', 'surface': {'body': 'Moon'}}}]}"));
    output_of("epicycle run one.json --for 1y --save one.db");
    EXPECT_BETWEEN(run_sql("one.db", "SELECT sum(length(frame) + length(state) + 24) + 80 * (SELECT count(*) FROM "
                                     "checkpoint) FROM entity_state"),
                   100, 1000);
}

Test(saves, a_checkpoint_writes_only_what_changed)
{
    server *host = start_server("demo --warp 0");
    ep_client *admin = connect_as(host, "admin", false);
    ask(admin, "entity.set", "'entity': 'ring', 'data': 1");
    ask(admin, "save.checkpoint", " ");
    EXPECT_EQUAL(run_sql("world.db", "SELECT count(*) FROM entity_state WHERE checkpoint > 1"), 1);
    EXPECT_EQUAL(run_sql("world.db", "SELECT count(*) FROM checkpoint"), 2);
}
