#include <stdlib.h>
#include <string.h>

#include "tests/support/program.h"

TestSuite(cli, .init = enter_sandbox);

static cJSON *state_after(const char *arguments)
{
    return last_line(output_of("epicycle run %s --json", arguments));
}

Test(cli, run_prints_a_line_for_each_event_and_then_the_state)
{
    char *lines = output_of("epicycle run demo --for 5d --json --frame Sun");
    cJSON *state = last_line(lines);
    EXPECT_EQUAL(number_at(state, "tick"), 5 * 86400 * 64);
    EXPECT_TEXT(text_at(state, "entities.2.frame"), "s:SOL");
    EXPECT_NEAR(ep_length(vector_at(state, "entities.2.velocity")), 30000, 800);
    EXPECT_TEXT(text_at(parsed(strsep(&lines, "\n")), "event"), "door_opened");
    cJSON *burn = parsed(strsep(&lines, "\n"));
    EXPECT(number_at(burn, "seq") == 2 && number_at(burn, "tick") == 1836 && number_at(burn, "time") == 28.7);
    EXPECT_TEXT(text_at(parsed(strsep(&lines, "\n")), "to"), "b:g:milky-way/s:SOL/b:2.0");
}

Test(cli, a_stepped_run_prints_what_a_fast_one_does)
{
    EXPECT_TEXT(output_of("epicycle run demo --for 20m --step"), output_of("epicycle run demo --for 1200"));
}

Test(cli, a_duration_takes_a_unit_and_rounds_up_to_a_tick)
{
    EXPECT_EQUAL(number_at(state_after("sol --for 0"), "tick"), 0);
    EXPECT_EQUAL(number_at(state_after("sol --for 0.001"), "tick"), 1);
    EXPECT_EQUAL(number_at(state_after("sol --for 1.1h"), "time"), 3960);
    EXPECT_EQUAL(number_at(state_after("sol --for=2y"), "time"), 2 * 365.25 * 86400);
}

Test(cli, wrong_usage_exits_with_2)
{
    expect_failure(2, "epicycle", "usage:");
    expect_failure(2, "epicycle serv", "did you mean \"serve\"?");
    expect_failure(2, "epicycle run demo", "--for is missing");
    expect_failure(2, "epicycle run demo --for soon", "\"soon\" is no duration");
    expect_failure(2, "epicycle run demo --for 1 --jsno", "did you mean \"--json\"?");
    expect_failure(2, "epicycle token --role king --account a", "--role must be");
    expect_failure(2, "epicycle serve --listen nowhere:99999", "--listen");
    EXPECT_CONTAINS(output_of("epicycle replay --help"), "--verify");
}

Test(cli, bad_input_exits_with_1_and_leaves_nothing_behind)
{
    write_file("broken.json", "{\n\"tick_hz\": 0}");
    expect_failure(1, "epicycle check broken.json", "broken.json:2: tick_hz");
    expect_failure(1, "epicycle serve broken.json --listen 127.0.0.1:0", "broken.json:2: tick_hz");
    expect_failure(1, "echo '{\"players\": {\"denied\": [\"plan.homan\"]}}' | epicycle check /dev/stdin",
                   "players.denied[0]: no method \"plan.homan\"; did you mean \"plan.hohmann\"?");
    expect_failure(1, "epicycle run dmeo --for 1", "no such bundled world (demo, frames_in_anger, sol)");
    expect_failure(1, "epicycle run demo --for 1d --frame Marss --save a.db", "did you mean \"Mars\"?");
    expect_failure(1, "epicycle run demo --for 1 --save no/a.db", "No such file or directory");
    expect_failure(1, "EPICYCLE_SECRET=short epicycle serve --listen 127.0.0.1:0", "at least 32 bytes");
    expect_failure(1, "epicycle check demo > /dev/full", "cannot write the output");
    EXPECT_TEXT(output_of("ls"), "broken.json\n");
}

Test(cli, ctl_finds_the_secret_and_reports_refusals)
{
    server *host = start_server("--warp 0");
    const char *ctl = text("epicycle ctl --server %s", host->address);
    EXPECT_TEXT(output_of("stat -c %%a world.db.secret"), "600\n");
    EXPECT_TEXT(text_at(parsed(output_of("%s entity.get '{\"entity\": \"station\"}'", ctl)), "class"), "station");
    expect_failure(1, text("%s entity.get '{\"entity\": \"staton\"}'", ctl), "did you mean \"station\"?");
    expect_failure(1, text("%s entity.get '{entity}'", ctl), "PARAMS");
    expect_failure(1, text("%s warp.set '{\"rate\": 9}' --token $(epicycle token --role player --account a)", ctl),
                   "forbidden");
    expect_failure(1, text("%s world.get --token $(epicycle token --role admin --account a --db other.db)", ctl),
                   "wrong signature");
    expect_failure(1, text("epicycle serve --db second.db --listen %s", host->address), "in use");
    EXPECT_TEXT(output_of("ls second* 2>/dev/null || true"), "");
}

Test(cli, ctl_has_words_for_an_operators_day)
{
    server *host = start_server("");
    connect_as(host, "player", false);
    setenv("EPICYCLE_SERVER", host->address, true);
    EXPECT_CONTAINS(output_of("epicycle ctl players"), "account   name  role    entity\nada       -     player  11\n");
    output_of("epicycle ctl pause && epicycle ctl teleport courier Sun -1e11,0,5");
    EXPECT_CONTAINS(output_of("epicycle ctl inspect courier"), " -100000000000, 0, 5\n");
    output_of("epicycle ctl teleport courier '{\"frame\": \"Mars\", \"orbit\": {\"altitude\": 4e5}}' && epicycle ctl "
              "warp 2.5");
    EXPECT_TEXT(text_at(parsed(output_of("epicycle ctl inspect courier --json")), "frame"), "b:g:milky-way/s:SOL/b:3");
    EXPECT_CONTAINS(output_of("epicycle ctl ban ada 'no reason' && epicycle ctl status | tr -s ' '"), "\nwarp 2.5\n");
    output_of("epicycle ctl events 0 > events 2>&1 &");
    EXPECT_CONTAINS(await_text("events", "player_left"),
                    "teleported       entity=2 from=s:SOL to=b:g:milky-way/s:SOL/b:3\n");

    expect_failure(2, "epicycle ctl kick", "kick takes ACCOUNT [REASON]");
    expect_failure(1, "epicycle ctl warp fast", "rate");
}

static void write_timed_world(const char *method, const char *params)
{
    write_file(
        "timed.json",
        json_text(
            "{'commands': [\n{'method': 'entity.spawn', 'params': {'name': 'a', 'frame': 'Earth', 'orbit': "
            "{'altitude': 4e5}}},\n"
            "{'at': 5, 'method': '%s', 'params': {%s}},\n"
            "{'at': 2, 'method': 'class.set', 'params': {'class': {'name': 'late', 'mass': 1, 'size': [1, 1, 1]}}}]}",
            method, params));
}

Test(cli, check_refuses_a_timed_command_that_can_only_fail)
{
    static const char *const FAULTS[][3] = {
        {"entity.spawn", "'name': '25544', 'frame': 'Earth', 'orbit': {'altitude': 4e5}",
         "timed.json:3: commands[1].params.name"},
        {"entity.spawn", "'name': 'Mars', 'frame': 'Earth', 'orbit': {'altitude': 4e5}", "is the name of a body"},
        {"entity.spawn", "'class': 'shutle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}", "no class \"shutle\""},
        {"entity.spawn", "'frame': 'Eart', 'orbit': {'altitude': 4e5}", "no frame \"Eart\""},
        {"entity.spawn", "'frame': 'Earth', 'orbit': {'altitude': 4e5, 'periapsis': 7e6}", "give exactly one"},
        {"entity.spawn", "'surface': {'body': 'Earth', 'pad': 'Kape'}", "has no pad"},
        {"entity.set", "'entity': 'a', 'name': '7'", "params.name"},
        {"maneuver.add", "'entity': 'a', 'trigger': {'time': 4}, 'delta_v': [1, 0, 0]", "4 is in the past by then"},
        {"timer.set", "'name': 'bell', 'time': 4", "4 is in the past by then"},
    };
    for (size_t i = 0; i < EP_COUNT(FAULTS); i++) {
        write_timed_world(FAULTS[i][0], FAULTS[i][1]);
        expect_failure(1, "epicycle check timed.json", FAULTS[i][2]);
        EXPECT_CONTAINS(output_of("epicycle run timed.json --for 6"), "command_failed");
    }
}

Test(cli, check_passes_a_timed_command_that_may_work)
{
    static const char *const SOUND[][3] = {
        {"entity.spawn", "'class': 'late', 'frame': 'Earth', 'orbit': {'altitude': 5e5}", "timed.json: ok"},
        {"entity.spawn", "'frame': 'Earth', 'orbit': {'altitude': -1e4, 'eccentricity': 2, 'epoch': -30}",
         "timed.json: ok"},
        {"hull.undock", "'entity': 'a'", "timed.json: ok"},
        {"entity.remove", "'entity': 'b'", "warning: timed.json:3: commands[1].params.entity"},
    };
    for (size_t i = 0; i < EP_COUNT(SOUND); i++) {
        write_timed_world(SOUND[i][0], SOUND[i][1]);
        const char *said = output_of("epicycle check timed.json 2>&1");
        EXPECT(strncmp(said, SOUND[i][2], strlen(SOUND[i][2])) == 0);
    }
}
