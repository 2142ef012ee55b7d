// Classes that a world file gives by the path of another file.
#include <signal.h>
#include <stdio.h>

#include "tests/support/program.h"

TestSuite(class_files, .init = enter_sandbox);

static void write_world(const char *tug)
{
    output_of("mkdir -p game/ships");
    write_file("game/world.json",
               json_text("{'classes': [{'name': 'buoy'},\n'ships/tug.json'], 'commands': [{'method': 'entity.spawn', "
                         "'params': {'name': 'one', 'class': 'tug', 'frame': 'Earth', 'orbit': {'altitude': 5e5}}}]}"));
    write_file("game/ships/tug.json", json_text("%s", tug));
}

static double mass_of_tug(const char *arguments)
{
    server *host = start_server(arguments);
    double mass = number_at(ask(connect_as(host, "admin", false), "class.get", "'class': 'tug'"), "mass");
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    return mass;
}

Test(class_files, the_path_is_from_the_world_file_and_the_save_holds_the_class)
{
    write_world("// A comment.\n{'name': 'tug', 'mass': 1234,}");
    output_of("epicycle check game/world.json && cd game && epicycle check world.json");
    output_of("epicycle run game/world.json --for 10 --save world.db && rm -r game");
    output_of("epicycle replay world.db --verify");
    EXPECT_EQUAL(mass_of_tug(""), 1234);
}

Test(class_files, an_edit_to_one_is_an_edit_to_the_world)
{
    write_world("{'name': 'tug', 'mass': 1000}");
    EXPECT_EQUAL(mass_of_tug("game/world.json"), 1000);
    write_world("{'mass': 1e3,\n'name': 'tug'}");
    EXPECT_EQUAL(mass_of_tug("game/world.json"), 1000);
    write_world("{'name': 'tug', 'mass': 2000}");
    expect_failure(1, "epicycle serve game/world.json --listen 127.0.0.1:0", "add --update");
    EXPECT_EQUAL(mass_of_tug("game/world.json --update"), 2000);
    output_of("rm -r game && epicycle replay world.db --verify");
}

Test(class_files, an_error_names_the_class_file_and_the_place_in_it)
{
    const char *const cases[][2] = {
        {"{'name': 'tug',\n\n'mass': -1}", "game/ships/tug.json:3: mass: "},
        {"{'name': 'tug',\n'mass' 1}", "game/ships/tug.json:2: "},
        {"{'name': 'tug', 'interior': {'colliders': [{'size': [1, 1, 1]},\n{}]}}",
         "game/ships/tug.json:2: interior.colliders[1]"},
        {"{\n'name': 'buoy'}", "game/ships/tug.json:2: name: there is already a class"},
        {"{}", "game/ships/tug.json:1: \"name\" is missing"},
        {"'other.json'", "game/ships/tug.json:1: a class file must hold one class"},
        {"", "game/ships/tug.json:1: the file is empty"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        write_world(cases[i][0]);
        expect_failure(1, "epicycle check game/world.json", cases[i][1]);
    }
}

Test(class_files, one_that_cannot_be_read_or_is_past_a_limit_is_refused)
{
    const char *const cases[][2] = {
        {"true", "game/world.json:2: classes[1]: game/ships/tug.json: No such file"},
        {"mkfifo tug.json", "game/ships/tug.json: it is not a regular file"},
        {"truncate -s 65M tug.json", "class files may be at most 64 MiB in all"},
        {"{ echo '{\"data\": ['; yes 0, | head -n 2000000; echo ']}'; } > tug.json", "at most 2000000 values in all"},
    };
    write_world("");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        output_of("cd game/ships && rm -f tug.json && %s", cases[i][0]);
        expect_failure(1, "epicycle check game/world.json", cases[i][1]);
    }
}

Test(class_files, a_command_never_names_one)
{
    write_world("{'name': 'tug'}");
    server *host = start_server("sol");
    expect_failure(1, text("epicycle ctl class.set '{\"class\": \"game/ships/tug.json\"}' --server %s", host->address),
                   "an object");
}

/// The most text that so many triangles can take: no vertex is shared, and every digit counts.
static void write_largest_mesh(const char *path)
{
    FILE *out = fopen(path, "w");
    (void)fputs("{\"name\": \"tug\", \"size\": [400, 10, 400], \"interior\": {\"colliders\": [{\"vertices\": [", out);
    for (int i = 0; i < 3 * EP_MAX_TRIANGLES; i++) {
        int column = i / 3 % 317 + (i % 3 == 1);
        int row = i / 3 / 317 + (i % 3 == 2);
        (void)fprintf(out, "[%.17g, %.17g, %.17g],\n", column / 1.1 - 150, -1.0 / 3, row / 1.1 - 150);
    }
    (void)fputs("], \"triangles\": [", out);
    for (int i = 0; i < EP_MAX_TRIANGLES; i++) {
        (void)fprintf(out, "[%d, %d, %d],\n", 3 * i, 3 * i + 2, 3 * i + 1);
    }
    (void)fputs("]}]}}", out);
    EXPECT_EQUAL(fclose(out), 0);
}

Test(class_files, a_player_can_fetch_a_world_with_the_largest_mesh)
{
    write_world("");
    write_largest_mesh("game/ships/tug.json");
    ep_client *player = connect_as(start_server("game/world.json"), "player", false);
    cJSON *world = ask(player, "world.definition", " ");
    EXPECT_EQUAL(number_at(world, text("classes.1.interior.colliders.0.triangles.%d.1", EP_MAX_TRIANGLES - 1)),
                 3 * EP_MAX_TRIANGLES - 1);
}
