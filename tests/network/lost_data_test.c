// Ways in which an operator, or a harmless tool, could once have cost a world its history.
#include <signal.h>
#include <unistd.h>

#include "tests/support/disk.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(lost_data, .init = enter_sandbox);

static void set_data(const server *host, int value)
{
    ask(connect_as(host, "admin", false), "entity.set", "'entity': 'courier', 'data': %d", value);
}

static double data_in(const char *save)
{
    return number_at(last_line(output_of("epicycle replay %s --verify --json", save)), "entities.1.data");
}

Test(lost_data, a_reader_leaves_the_log_of_a_server_that_resumed_after_a_kill)
{
    static const char *const WAYS_TO_NAME_IT[] = {"", "world.db", "./world.db", "link.db"};
    stop_server(start_server("demo"), SIGKILL);
    EXPECT(symlink("world.db", "link.db") == 0);
    for (int i = 0; i < 4; i++) {
        in_case("serve %s", WAYS_TO_NAME_IT[i]);
        server *host = start_server(WAYS_TO_NAME_IT[i]);
        set_data(host, 100);
        run_sql("world.db", "SELECT count(*) FROM journal");
        set_data(host, i);
        output_of("epicycle backup world.db copy-%d.db", i);
        EXPECT_EQUAL(data_in(text("copy-%d.db", i)), i);
        EXPECT_EQUAL(stop_server(host, SIGKILL), 128 + SIGKILL);
        EXPECT_EQUAL(data_in("world.db"), i);
    }
}

Test(lost_data, a_server_whose_log_is_taken_stops_with_an_error_and_keeps_what_it_acknowledged)
{
    static const char *const CASES[] = {"demo", "demo --warp 0"};
    for (int i = 0; i < 2; i++) {
        in_case("serve %s", CASES[i]);
        output_of("rm -f world.db*");
        server *host = start_server(CASES[i]);
        set_data(host, 7);
        EXPECT(unlink("world.db-wal") == 0);
        EXPECT_EQUAL(stop_server(host, 0), 1);
        EXPECT_CONTAINS(read_file(".server"), "world.db-wal, was removed or replaced");
        EXPECT_EQUAL(data_in("world.db"), 7);
    }
}

Test(lost_data, a_server_whose_save_is_moved_stops_with_an_error)
{
    server *host = start_server("demo");
    set_data(host, 7);
    output_of("mv world.db moved.db");
    EXPECT_EQUAL(stop_server(host, 0), 1);
    EXPECT_CONTAINS(read_file(".server"), "the file was moved");
    EXPECT_EQUAL(data_in("moved.db"), 7);
}

Test(lost_data, a_small_size_needs_its_unit)
{
    expect_failure(2, "epicycle serve --listen 127.0.0.1:0 --keep 20", "give a unit, as in 20GB");
    expect_failure(2, "EPICYCLE_KEEP=500 epicycle serve --listen 127.0.0.1:0", "give a unit");
    EXPECT_TEXT(output_of("ls"), "");
    EXPECT_EQUAL(stop_server(start_server("sol --keep 20000000000"), SIGTERM), 0);
}

static const char *spawn_once(ep_client *admin, const char *key)
{
    return text_at(ask(admin, "entity.spawn", "'key': '%s', 'frame': 'Mars', 'orbit': {'altitude': 4e5}", key), "id");
}

static bool is_banned(const server *host, const char *account)
{
    return shell("epicycle ctl world.get --server %s --token %s", host->address, token_of("player", account)).status !=
           0;
}

/// The fork is at a moment whose keys the source has long forgotten, and whose ban it has lifted.
Test(lost_data, a_fork_has_the_events_keys_and_bans_of_its_own_moment)
{
    server *host = start_server("demo --warp 0");
    ep_client *admin = connect_as(host, "admin", false);
    const char *early = spawn_once(admin, "early");
    ask(admin, "entity.destroy", "'entity': 'courier'");
    ask(admin, "player.ban", "'account': 'mallory'");
    double events = number_at(ask(admin, "event.subscribe", " "), "seq");
    ask(admin, "bookmark.add", "'name': 'then'");
    run_until(admin, 10);
    ask(admin, "player.unban", "'account': 'mallory'");
    ask(admin, "player.ban", "'account': 'trent'");
    ask(admin, "entity.destroy", "'entity': 'station'");
    for (int i = 0; i < EP_MAX_RECEIPTS; i++) {
        ask(admin, "entity.set", "'key': 'late %d', 'entity': 'ring', 'data': %d", i, i + 1);
    }
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);

    static const char *const MOMENTS[] = {"then", "0"};
    for (int i = 0; i < 2; i++) {
        in_case("--at %s", MOMENTS[i]);
        output_of("rm -f fork.db; epicycle fork world.db fork.db --at %s", MOMENTS[i]);
        host = start_server("--db fork.db --secret-file world.db.secret --warp 0");
        admin = connect_as(host, "admin", false);
        EXPECT_EQUAL(number_at(ask(admin, "event.subscribe", "'after': %g", events - 1), "seq"), events);
        EXPECT_CONTAINS(await_message(admin, EP_MESSAGE_EVENT)->json, "\"destroyed\"");
        EXPECT_TEXT(spawn_once(admin, "early"), early);
        ask(admin, "entity.set", "'key': 'late 0', 'entity': 'ring', 'data': 1");
        EXPECT_EQUAL(number_at(ask(admin, "entity.get", "'entity': 'ring'"), "data"), 1);
        EXPECT(is_banned(host, "mallory") && !is_banned(host, "trent"));
        EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
        output_of("epicycle replay fork.db --verify");
    }
}

Test(lost_data, a_key_from_format_2_holds_in_a_fork_only_from_its_command_on)
{
    output_of("cp " SOURCE_ROOT "/tests/fixtures/format-2.db old.db");
    output_of("epicycle fork old.db before.db --at 1 && epicycle fork old.db after.db --at 3");
    EXPECT_EQUAL(run_sql("before.db", "SELECT count(*) FROM receipt"), 0);
    EXPECT_EQUAL(run_sql("after.db", "SELECT created FROM receipt WHERE key = 'once'"), 13);
}

Test(lost_data, a_crash_leaves_no_character_that_a_controller_spawned_in_its_seat_for_good)
{
    server *host = start_server("demo --warp 0");
    ep_client *admin = connect_as(host, "admin", false);
    connect_as(host, "player", false);
    ask(admin, "entity.spawn",
        "'name': 'one', 'owner': 'ada', 'class': 'character', 'frame': 'shuttle/interior', 'position': [0.5, -1.4, "
        "-7]");
    ask(admin, "entity.spawn",
        "'name': 'two', 'class': 'character', 'frame': 'shuttle/interior', 'position': [-0.5, -1.4, -7]");
    ask(admin, "character.sit", "'entity': 'one', 'seat': 'pilot'");
    // She has no entity of the world's giving, by which it would know that she was there.
    ask(admin, "entity.remove", "'entity': '%s'", text_at(ask(admin, "player.spawn", "'account': 'ada'"), "id"));
    stop_server(host, SIGKILL);
    ask(connect_as(start_server(""), "admin", false), "character.sit", "'entity': 'two', 'seat': 'pilot'");
}

Test(lost_data, a_batch_with_a_key_is_applied_once_across_a_crash)
{
    static const char BATCH[] =
        "'key': 'k', 'commands': [{'method': 'entity.spawn', 'params': {'position': [1e11, 0, 0]}}, "
        "{'method': 'entity.set', 'params': {'entity': 'made:0', 'data': %d}}]";
    server *host = start_server("sol");
    EXPECT_TEXT(printed(ask(connect_as(host, "admin", false), "batch", BATCH, 1)), "{\"ids\":[\"1\",null]}");
    stop_server(host, SIGKILL);
    host = start_server("");
    ep_client *admin = connect_as(host, "admin", false);
    EXPECT_TEXT(printed(ask(admin, "batch", BATCH, 1)), "{\"ids\":[\"1\",null]}");
    EXPECT_EQUAL(count_at(ask(admin, "entity.list", " "), "entities"), 1);
    ep_error error;
    EXPECT(ep_client_call(admin, "batch", text("{%s}", json_text(BATCH, 2)), &error) == NULL &&
           error.reason == EP_KEY_REUSED);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    output_of("epicycle replay world.db --verify");
}
