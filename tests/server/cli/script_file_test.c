// Scripts as files, through the real program.
#include <signal.h>
#include <string.h>

#include "tests/support/program.h"
#include "tests/support/random.h"

TestSuite(script_files, .init = enter_sandbox);

/// It leans on all that differs between processes in plain Lua, and on the functions that differ with FMA.
static const char RESTLESS[] =
    "local noise = require('lib.noise')\n"
    "on('start', function()\n"
    "  call('entity.spawn', {name = 'ship', frame = 'Earth', orbit = {altitude = 4e5}})\n"
    "  call('timer.set', {name = 'beat', time = 7, every = 7})\n"
    "end)\n"
    "on('timer', function(event)\n"
    "  local value, text = noise(event.time)\n"
    "  call('data.set', {key = 'note/' .. event.seq, value = {value, text}})\n"
    "  call('maneuver.add', {entity = 'ship', trigger = {time = event.time + 3}, delta_v = {normal = value % 1}})\n"
    "end)\n"
    "on('burn', function(event) call('event.emit', {name = 'burnt', data = noise(event.position[1])}) end)\n";
static const char NOISE[] =
    "return function(x)\n"
    "  local keys, sum, ties, holes = {}, 0, {}, {}\n"
    "  for i = 1, 200 do keys['k' .. i], keys[{}], ties[i], holes[i] = i, i, {i % 3, i}, i end\n"
    "  for i = 1, 200, 3 do keys['k' .. i], holes[i], holes['h' .. i], holes[{}] = nil, nil, i, i end\n"
    "  for _, i in pairs(keys) do\n"
    "    sum = sum / 2 + math.sin(x + i) + math.exp(i / 77) + math.log(i + 0.1) + (i + x * x) ^ 0.37 + math.random()\n"
    "  end\n"
    "  table.sort(ties, function(a, b) return a[1] < b[1] end)\n"
    "  return sum + ties[100][2] + #holes, tostring({}) .. next(keys)\n"
    "end\n";

static void write_restless_world(void)
{
    output_of("mkdir -p game/lib");
    write_file("world.json", "{\"script\": \"game/main.lua\"}");
    write_file("game/main.lua", RESTLESS);
    write_file("game/lib/noise.lua", NOISE);
}

static const char *hash_of(const char *command)
{
    const char *lines = output_of("%s --json", command);
    EXPECT(strstr(lines, "script_failed") == NULL);
    return text_at(last_line(lines), "hash");
}

Test(script_files, one_hash_comes_from_every_process_with_and_without_fma_stepped_or_resumed)
{
    write_restless_world();
    const char *wanted = hash_of("epicycle run world.json --for 100");
    EXPECT_CONTAINS(output_of("epicycle run world.json --for 100 | grep -c burnt"), "13");
    for (int i = 0; i < 20; i++) {
        EXPECT_TEXT(
            hash_of(text("%s epicycle run world.json --for 100 %s",
                         i % 2 ? "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4" : "", i % 4 > 1 ? "--step" : "")),
            wanted);
    }
    ep_random random = {.seed = 3};
    for (int i = 0; i < 4; i++) {
        double pause = floor(between(&random, 0, 6400)) / 64;
        output_of("rm -f *.db; epicycle run world.json --for %.17g --save a.db", pause);
        EXPECT_TEXT(hash_of(text("epicycle run a.db --for %.17g --save b.db", 100 - pause)), wanted);
        EXPECT_CONTAINS(output_of("epicycle replay b.db --verify"), wanted);
    }
    output_of("epicycle fork b.db fork.db --at 40 && epicycle export state b.db --at 40 > moment.json && rm -r game");
    EXPECT_TEXT(hash_of("epicycle run fork.db --for 60"), wanted);
    EXPECT_TEXT(hash_of("epicycle run moment.json --for 60"), wanted);
}

Test(script_files, a_server_gives_that_hash_at_any_warp_and_through_a_kill)
{
    write_restless_world();
    const char *wanted = hash_of("epicycle run world.json --for 100");
    static const double RATES[] = {150, 1e4, 1e9};
    for (size_t i = 0; i < EP_COUNT(RATES); i++) {
        output_of("rm -f world.db*");
        for (int until = 50; until <= 100; until += 50) {
            server *host = start_server("world.json --warp 0");
            ep_client *admin = connect_as(host, "admin", false);
            ask(admin, "warp.set", "'rate': %g, 'until': %d", RATES[i], until);
            while (number_at(ask(admin, "world.get", " "), "time") < until) {
            }
            if (until == 100) {
                ask(admin, "save.checkpoint", " ");
            }
            stop_server(host, SIGKILL);
        }
        EXPECT_TEXT(hash_of("epicycle replay world.db --at 100"), wanted);
        output_of("epicycle replay world.db --verify");
    }
}

Test(script_files, a_file_as_people_save_it_gives_the_same_world)
{
    write_restless_world();
    const char *wanted = hash_of("epicycle run world.json --for 20");
    static const char *const FILTERS[] = {"sed 's/$/\\r/'", "tr '\\n' '\\r'", "iconv -t UTF-16", "iconv -t UTF-16BE",
                                          "{ printf '\\357\\273\\277'; cat; }"};
    output_of("cp game/lib/noise.lua clean.lua");
    for (size_t i = 0; i < EP_COUNT(FILTERS); i++) {
        in_case("%s", FILTERS[i]);
        output_of("%s < clean.lua > game/lib/noise.lua", FILTERS[i]);
        EXPECT_TEXT(hash_of("epicycle run world.json --for 20"), wanted);
    }
    write_file("game/lib/noise.lua", "#!/usr/bin/lua\n-- Zo\xeb\n");
    expect_failure(1, "epicycle check world.json", "game/lib/noise.lua:2: this is not UTF-8");
}

Test(script_files, check_names_the_file_and_line_of_a_fault)
{
    static const char *const CASES[][2] = {
        {"\n\non('colision', print)", "game.lua:3: no event \"colision\"; did you mean \"collision\"?"},
        {"local x = = 1", "game.lua:1: unexpected symbol"},
        {"require 'rules.shop'", "require \"rules.shop\": rules/shop.lua: No such file"},
        {"require 'loop'", "loop.lua:1: the module \"loop\" requires itself"},
        {"require('lo' .. 'op')", "only if `require` is given its name in quotes"},
    };
    write_file("world.json", "{\"script\": \"game.lua\"}");
    expect_failure(1, "epicycle check world.json", "world.json:1: script: game.lua: No such file");
    write_file("loop.lua", "require 'loop'");
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        write_file("game.lua", CASES[i][0]);
        expect_failure(1, "epicycle check world.json", CASES[i][1]);
    }
    write_file("game.lua", "-- require 'a'\nlocal s, t = \"require 'b'\", [=[ ]] require 'c' ]=] --[[\nrequire 'd' ]]");
    EXPECT_CONTAINS(output_of("epicycle check world.json"), "ok");

    write_file("game.lua", "on('start', function()\n call('entity.spawn', {class = 'shutle'}) end)");
    outcome failed = shell("epicycle check world.json");
    EXPECT_EQUAL(failed.status, 1);
    EXPECT_CONTAINS(failed.err, "game.lua:2: entity.spawn: class: no class \"shutle\"");

    write_file("world.json",
               "{\"commands\": [\n{\"at\": 9, \"method\": \"script.set\", \"params\": {\"source\": \"(\"}}]}");
    expect_failure(1, "epicycle check world.json", "world.json:2: commands[0].params: script:1:");
}

Test(script_files, an_update_replaces_the_script_and_does_not_start_it_again)
{
    write_file("world.json", "{}");
    stop_server(start_server("world.json"), SIGTERM);
    write_file("world.json", "{\"script\": \"game.lua\"}");
    write_file("game.lua", "on('start', function() call('entity.spawn', {position = {1e11, 0, 0}}) end)\n"
                           "local edition = require 'edition' action('edition', function() return {edition} end)");
    for (int edition = 1; edition <= 2; edition++) {
        write_file("edition.lua", text("return %d", edition));
        expect_failure(1, "epicycle serve world.json --listen 127.0.0.1:0", "add --update");
        server *host = start_server("world.json --update");
        ep_client *player = connect_as(host, "player", false);
        EXPECT_EQUAL(number_at(ask(player, "action.call", "'name': 'edition'"), "0"), edition);
        EXPECT_EQUAL(number_at(ask(player, "action.call", "'name': 'edition', 'key': 'k'"), "0"), 1);
        EXPECT_EQUAL(count_at(ask(player, "entity.list", " "), "entities"), 1);
        stop_server(host, SIGKILL);
    }
    output_of("epicycle replay world.db --verify");
}

Test(script_files, the_line_of_each_event_says_who_did_what)
{
    static const char *const LINES[] = {
        "script_failed    handler timer: game.lua:",
        "timer            bell",
        "custom           note {\"n\":1}",
        "shot             entity 1: gun at Earth",
        "hit              entity 2: on its ramp, by gun of entity 1 (ada), 1000.00 m/s at Earth",
        "replay_granted   entity 1: 30 s for bo",
        "zone_entered     entity 2: near of entity 1 at Earth",
        "part_arrived     entity 1: lift to up at Earth",
        "arrived          entity 3: orbit at Earth",
        "autopilot_failed entity 4: ram: ",
    };
    write_file(
        "world.json",
        "{\"script\": \"game.lua\", \"classes\": [{\"name\": \"fighter\", \"size\": [8, 4, 20], "
        "\"weapons\": [{\"name\": \"gun\", \"speed\": 1000}], \"zones\": [{\"name\": \"near\", \"radius\": 900}], "
        "\"interior\": {\"colliders\": [{\"size\": [1, 1, 1], \"position\": [0, 0, 5]}], \"parts\": [{\"name\": "
        "\"lift\", \"colliders\": [{\"size\": [1, 1, 1]}], "
        "\"speed\": 1, \"stops\": [{\"name\": \"down\"}, {\"name\": \"up\", \"position\": [0, 1, 0]}]}]}}]}");
    write_file("game.lua",
               "local function spawn(class, z, owner)\n"
               "  call('entity.spawn', {class = class, owner = owner, frame = 'Earth', position = {6771000, 0, z},\n"
               "                        velocity = {0, 0, -7673}})\n"
               "end\n"
               "on('start', function()\n"
               "  spawn('fighter', 0, 'ada') spawn('shuttle', -500) spawn('shuttle', 2e4) spawn('shuttle', -1e4)\n"
               "  call('timer.set', {name = 'bell', time = 2})\n"
               "  call('event.emit', {name = 'note', data = {n = 1}})\n"
               "  call('weapon.fire', {entity = '1', weapon = 'gun'})\n"
               "  call('part.move', {entity = '1', part = 'lift', stop = 'up'})\n"
               "  call('autopilot.set', {entity = '3', mode = 'orbit', altitude = 5e5})\n"
               "  call('autopilot.set', {entity = '4', mode = 'ram', target = '2'})\n"
               "end)\n"
               "on('hit', function() call('replay.grant', {account = 'bo', entity = '1'}) end)\n"
               "on('timer', function() error('x') end)\n"
               "on('timer', function() call('entity.remove', {entity = '2'}) end)\n");
    const char *lines = output_of("epicycle run world.json --for 3h");
    for (size_t i = 0; i < EP_COUNT(LINES); i++) {
        EXPECT_CONTAINS(lines, LINES[i]);
    }
}

Test(script_files, an_update_whose_start_fails_saves_nothing_and_can_be_mended)
{
    write_file("world.json", "{}");
    output_of("epicycle run world.json --for 100 --save world.db");
    write_file("world.json", json_text("{'script': 'game.lua'}"));
    write_file("game.lua", "on('start', function() call('timer.set', {name = 'wave', time = 60}) end)");
    expect_failure(1, "epicycle serve world.json --update --listen 127.0.0.1:0", "world.json:1: script: ");
    write_file("game.lua", "on('start', function() call('data.set', {key = 'has_begun', value = 7}) end)");
    ep_client *admin = connect_as(start_server("world.json --update"), "admin", false);
    EXPECT_EQUAL(number_at(ask(admin, "data.get", "'key': 'has_begun'"), "value"), 7);
}
