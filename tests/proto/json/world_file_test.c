#include <string.h>

#include "proto/json/world_file.h"
#include "tests/support/test_world.h"

/// The hash of the file's world, or else its error.
static const char *fate_of(const void *bytes, size_t size)
{
    ep_error error;
    ep_world_file file = {0};
    bool is_read = ep_world_file_read(&file, "moon.json", bytes, size, EP_WITH_BUNDLED, &error);
    ep_world *world = is_read ? ep_world_file_create(&file, &error) : NULL;
    ep_world_file_free(&file);
    return world != NULL ? text_at(call(test_world_around(world), "world.get", " "), "hash")
                         : text("%s", error.message);
}

static const char *fate(const char *source)
{
    return fate_of(json_text("%s", source), strlen(source));
}

#define SYSTEM(bodies) "{'systems': [{'id': 'A', 'gm': 4e14, 'radius': 6e6, 'bodies': [" bodies "]}]}"

Test(world_files, an_error_names_the_line_the_path_and_the_cause)
{
    static const char *const CASES[][2] = {
        {"{'commands': [\n{'method': 'entity.spawn',\n 'params': {'frame': 'Eart'}}]}",
         "moon.json:3: commands[0].params.frame: no frame \"Eart\"; did you mean \"Earth\"?"},
        {" \n", "moon.json:1: the file is empty"},
        {"{\n'seed': 'a'\n'tick_hz': 60}", "moon.json:3: invalid JSON"},
        {"{\r\n'tickhz': 60}", "moon.json:2: tickhz"},
        {"{'players': {'spawn': {'frame': 'base/interior'}}}", "players.spawn.frame: no frame \"base/interior\""},
        {"{'classes': [{'name': 'a', 'interior': {'colliders': [{'size': [1, 1, 1]}], 'seats': [{'name': 's', "
         "'position': [9, 0, 0]}]}}]}",
         "classes[0].interior.seats[0].position: it is outside"},
        {"{'classes': [{'name': 'a', 'kind': 'prop', 'shape': 'sphere', 'size': [1, 2, 1]}]}",
         "classes[0].size: a sphere"},
        {"{'seed': 'a',\n'seed': 'b'}", "moon.json:2: seed: this key is given twice; keep one"},
        {"{'commands': [],\n'commands': []}", "moon.json:2: commands: this key is given twice"},
        {"{'systems': [{'mass': 1}]}", "unknown key \"mass\"; the keys here are id, name, about, gm, radius"},
        {"{'colour': 1}", "unknown key \"colour\"; the keys here are about, tick_hz"},
        {"{'Seed': 1}", "did you mean \"seed\"?"},
        {"{\n\u201cseed\u201d: 1}", "moon.json:2: invalid JSON: text goes between straight double quotes"},
        {"{'seed':\u00a01}", "an invisible character"},
        {"{'players': {'guests': True}}", "in lower case"},
        {"{'tick_hz': NaN}", "must be finite"},
        {"{'tick_hz': .5}", "a malformed number"},
        {"```json\n{}", "Markdown"},
        {"{}\n/* open", "moon.json:2: invalid JSON: a comment"},
        {"{\n'seed': 'caf\xe9'}", "moon.json:2: this is not valid UTF-8"},
        {"{'systems': [{'id': 'A', 'name': 'Été', 'gm': 1}], 'players': {'spawn': {'frame': 'E\u0301te\u0301'}}}",
         "did you mean \"Été\", whose accents are encoded differently?"},
        {"{'classes': [{'name': 'a', 'mass': -1}]}", "classes[0].mass: -1 is out of range"},
        {"{'players': {'spawn': {'orientation': {'w': 0}}}}", "orientation: a zero or infinite quaternion"},
        {SYSTEM("{'gm': 1e12, 'radius': 1e6, 'orbit': {'periapsis': 4e8}, 'bodies': [{'gm': 1, 'radius': 1, "
                "'orbit': {'periapsis': 1e8}}]}"),
         "bodies[0].bodies[0].orbit: it reaches 100000000 m, outside the"},
        {"{'tick_hz': 241}", "tick_hz: 241 is out of range"},
        {"{'tick_hz': '60'}", "tick_hz: expected"},
        {"{'systems': ['Vega']}", "systems[0]: no bundled system \"Vega\""},
        {"{'commands': [{'method': 'warp.set'}]}", "no command \"warp.set\""},
        {"{'commands': [{'at': 5, 'method': 'entity.remove', 'params': {}}]}", "commands[0].params"},
        {"{'classes': [{'name': 'tug', 'propellant': 5}]}", "classes[0].propellant: a class with propellant needs"},
        {SYSTEM("{'radius': 1e6, 'orbit': {'periapsis': 4e8}}"), "systems[0].bodies[0]: \"gm\" is missing"},
        {SYSTEM("{'gm': 1e12, 'radius': 1e6, 'orbit': {'periapsis': 4e8, 'eccentricity': 1.5}}"),
         "systems[0].bodies[0].orbit"},
        {SYSTEM("{'gm': 1e12, 'radius': 1e6, 'orbit': {'periapsis': 5e6}}"), "systems[0].bodies[0].orbit"},
        {SYSTEM("{'name': 'a', 'gm': 1e12, 'radius': 1e6, 'orbit': {'periapsis': 4e8}}"), "is already the name of"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_CONTAINS(fate(CASES[i][0]), CASES[i][1]);
    }
}

Test(world_files, marks_comments_trailing_commas_and_utf_16_give_the_same_world)
{
    const char *clean = json_text("{'seed': 'a // b', 'tick_hz': 60}");
    const char *hash = fate(clean);
    EXPECT_EQUAL(strlen(hash), 16);
    EXPECT_TEXT(fate("\xef\xbb\xbf{ // rate\r\n'tick_hz': 6e1, /* 'seed': 'x' */ 'seed': 'a // b',\r\n}"), hash);
    char wide[200] = "\xff\xfe";
    for (size_t i = 0; i < strlen(clean); i++) {
        wide[2 + 2 * i] = clean[i];
    }
    EXPECT_TEXT(fate_of(wide, 2 + 2 * strlen(clean)), hash);
}

Test(world_files, key_order_the_case_of_a_body_and_a_schema_make_no_difference)
{
    const char *hash = fate("{'seed': 's', 'commands': [{'method': 'entity.spawn', 'params': {'name': 'Zoë', 'frame': "
                            "'Earth', 'orbit': {'altitude': 400000}, 'data': {'a': [{'x': 1, 'y': 2}], 'b': 3}}}]}");
    EXPECT_EQUAL(strlen(hash), 16);
    EXPECT_TEXT(fate("{'commands': [{'params': {'data': {'b': 3, 'a': [{'y': 2, 'x': 1}]}, 'orbit': {'altitude': 4e5}, "
                     "'frame': 'earth', 'name': 'Zo\\u00eb'}, 'method': 'entity.spawn'}], 'seed': 's', "
                     "'$schema': 'world.schema.json'}"),
                hash);
}

Test(world_files, utf_16_of_either_order_with_or_without_its_mark_keeps_accents_and_astral_letters)
{
    static const uint16_t UNITS[] = u"\ufeff{\"seed\": \"Zoë \U0001f680\"}\r\n";
    const char *hash = fate("{'seed': 'Zoë \U0001f680'}");
    EXPECT_EQUAL(strlen(hash), 16);
    for (size_t form = 0; form < 4; form++) {
        uint8_t bytes[sizeof UNITS];
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (uint8_t)(UNITS[i / 2] >> 8 * ((i + form) % 2));
        }
        size_t skipped = form / 2 * 2;
        EXPECT_TEXT(fate_of(bytes + skipped, sizeof bytes - 2 - skipped), hash);
    }
}

Test(world_files, an_empty_list_in_a_timed_command_is_not_taken_for_one_left_out)
{
    test_world *place =
        open_test_world("'commands': [{'at': 1, 'method': 'entity.set', 'params': {'entity': 'a', 'access': []}}]");
    SPAWN(place, "'name': 'a', 'frame': 'Earth', 'orbit': {'altitude': 5e5}, 'access': ['ada']");
    EXPECT(entity(place, "a").access != NULL);
    EXPECT(entity(run_every_way(place, 2), "a").access == NULL);
}

Test(world_files, a_written_definition_needs_nothing_bundled_and_reads_back_the_same)
{
    test_world *place =
        open_test_world("'commands': [{'at': 1, 'method': 'entity.spawn', 'params': {'class': 'shuttle', 'surface': "
                        "{'body': 'Moon', 'pad': 'Tranquility'}}}]");
    const char *written = keep(ep_write_definition(ep_world_definition(place->world)), free);
    ep_error error;
    ep_world_file file = {0};
    EXPECT(ep_world_file_read(&file, "save", written, strlen(written), EP_AS_WRITTEN, &error));
    test_world *copy = test_world_around(ep_world_file_create(&file, &error));
    ep_world_file_free(&file);
    run_to(place, 2);
    run_to(copy, 2);
    EXPECT_EQUAL(entity(copy, "1").motion, EP_MOTION_LANDED);
    expect_same_history(copy, place);
}
