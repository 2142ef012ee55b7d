#include <string.h>

#include "epicycle/event.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"
#include "tests/support/disk.h"
#include "tests/support/program.h"

TestSuite(docs, .init = enter_sandbox);

Test(docs, the_reference_pages_are_what_the_program_prints)
{
    output_of("epicycle reference methods | diff - '%s/docs/methods.md'", SOURCE_ROOT);
    output_of("epicycle reference world | diff - '%s/docs/world-keys.md'", SOURCE_ROOT);
    output_of("epicycle reference schema | diff - '%s/docs/world.schema.json'", SOURCE_ROOT);
    output_of("epicycle reference lua | diff - '%s/docs/epicycle.lua'", SOURCE_ROOT);
}

Test(docs, the_protocol_names_every_event_reason_kind_and_motion)
{
    const char *page = read_file(SOURCE_ROOT "/docs/protocol.md");
    for (ep_event_kind kind = 0; kind < EP_EVENT_KIND_COUNT; kind++) {
        EXPECT_CONTAINS(page, text("`%s`", ep_event_name(kind)));
    }
    for (ep_reason reason = EP_INVALID_PARAMS; reason <= EP_CANNOT_SAVE; reason++) {
        EXPECT_CONTAINS(page, text("`%s`", ep_reason_name(reason)));
    }
    const char *kinds = "|";
    for (ep_frame_kind kind = 0; kind < EP_FRAME_KIND_COUNT; kind++) {
        kinds = text("%s%s %s", kinds, kind > 0 ? "," : "", ep_frame_kind_name(kind));
    }
    const char *motions = "|";
    for (ep_motion motion = 0; motion < EP_MOTION_COUNT; motion++) {
        motions = text("%s%s %s", motions, motion > 0 ? "," : "", ep_motion_name(motion));
    }
    EXPECT_CONTAINS(page, kinds);
    EXPECT_CONTAINS(page, motions);
}

Test(docs, the_typescript_client_has_a_type_for_every_method)
{
    const char *types = read_file(SOURCE_ROOT "/proto/js/src/methods.ts");
    char *names = output_of("epicycle reference methods | sed -n '/^## Objects/q; s/^### //p'");
    EXPECT_CONTAINS(names, "entity.spawn\n");
    for (const char *name = strsep(&names, "\n"); *name != '\0'; name = strsep(&names, "\n")) {
        EXPECT_CONTAINS(types, strchr(name, '.') != NULL ? text("  '%s': ", name) : text("  %s: ", name));
    }
}

static char *first_block(const char *markdown, const char *language)
{
    const char *fence = text("```%s\n", language);
    const char *start = strstr(markdown, fence) + strlen(fence);
    return text("%.*s", (int)(strstr(start, "```") - start), start);
}

/// The first block of this language in a page.
static char *example_in(const char *page, const char *language)
{
    return first_block(read_file(page), language);
}

static const char *run_example_in(const char *page)
{
    write_file("example.json", example_in(page, "json"));
    return output_of("epicycle run example.json --for 400");
}

Test(docs, the_commands_and_queries_for_saves_work)
{
    output_of("set -e\n%s", example_in(SOURCE_ROOT "/docs/saves.md", "sh"));
    char *queries = example_in(SOURCE_ROOT "/docs/saves.md", "sql");
    EXPECT(run_sql("trip.db", strsep(&queries, ";")) > 400000);
    run_sql("trip.db", queries);
}

Test(docs, the_example_worlds_run)
{
    EXPECT_CONTAINS(run_example_in(SOURCE_ROOT "/docs/aboard.md"), "sat_down");
    EXPECT_CONTAINS(run_example_in(SOURCE_ROOT "/docs/combat.md"), "destroyed");
    const char *events = run_example_in(SOURCE_ROOT "/docs/world-file.md");
    EXPECT_CONTAINS(events, "lifted_off");
    EXPECT_CONTAINS(events, "burn");
}

/// Runs a page's shell blocks in order, and returns what they print. A block that serves goes on in the background.
static const char *follow(const char *page)
{
    const char *printed = "";
    const char *address = "";
    for (const char *rest = read_file(page); (rest = strstr(rest, "```sh\n")) != NULL; rest++) {
        char *block = first_block(rest, "sh");
        const char *world = ep_text_after(block, "epicycle serve ");
        if (world != NULL) {
            address = start_server(text("%.*s", (int)strcspn(world, "\n"), world))->address;
        } else {
            printed = text("%s%s", printed, output_of("set -e; export EPICYCLE_LISTEN=%s\n%s", address, block));
        }
    }
    return printed;
}

Test(docs, the_tutorial_does_what_it_says)
{
    write_file("tutorial.json", example_in(SOURCE_ROOT "/docs/tutorial.md", "json"));
    const char *printed = follow(SOURCE_ROOT "/docs/tutorial.md");
    const char *claims[] = {" burn ", " flying", "\"maneuvers\":[{", "lifted_off", "door_opened", "verified to tick"};
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++) {
        EXPECT_CONTAINS(printed, claims[i]);
    }
}

Test(docs, the_maneuver_and_the_plans_for_flight_are_taken)
{
    const char *page = SOURCE_ROOT "/docs/flight.md";
    const char *setting = text("set -e; export EPICYCLE_LISTEN=%s", start_server("--warp 0")->address);
    EXPECT_CONTAINS(output_of("%s\nepicycle ctl maneuver.add '%s'", setting, example_in(page, "json")), "\"id\"");
    const char *path =
        output_of("%s\n%s epicycle ctl path.get '{\"entity\": \"carrier\"}' | jq -c '.segments[-1] | [.frame, .end]'",
                  setting, example_in(page, "sh"));
    EXPECT_CONTAINS(path, "/b:2.0\",\"settled\"]");
}

Test(docs, the_transfer_to_mars_and_back_is_taken)
{
    const char *path = output_of("set -e; export EPICYCLE_LISTEN=%s\n%s epicycle ctl path.get '{\"entity\": "
                                 "\"carrier\"}' | jq -r '.segments[].frame' | uniq",
                                 start_server("--warp 0")->address, example_in(SOURCE_ROOT "/docs/transfers.md", "sh"));
    EXPECT_CONTAINS(path, "/b:2\ns:SOL\nb:g:milky-way/s:SOL/b:3\ns:SOL\nb:g:milky-way/s:SOL/b:2\n");
}

Test(docs, the_rules_for_players_give_a_newcomer_a_character)
{
    const char *setting = text("set -e; export EPICYCLE_LISTEN=%s", start_server("")->address);
    output_of("%s\nepicycle ctl world.set '%s'", setting, example_in(SOURCE_ROOT "/docs/games.md", "json"));
    EXPECT_CONTAINS(
        output_of("%s\nepicycle ctl entity.list '{\"owner\": \"bo\", \"frame\": \"station/interior\"}' --token %s",
                  setting, token_of("player", "bo")),
        "\"class\":\"character\"");
}

Test(docs, the_example_of_sensors_shows_the_picket_and_hides_the_mine)
{
    write_file("sensors.json", example_in(SOURCE_ROOT "/docs/sensors.md", "json"));
    const char *address = start_server("sensors.json")->address;
    EXPECT_CONTAINS(output_of("EPICYCLE_LISTEN=%s epicycle ctl entity.list --token %s | jq -c '[.entities[].name]'",
                              address, token_of("player", "ada")),
                    "[\"scout\",\"picket\"]");
}

Test(docs, the_readme_lists_every_page)
{
    const char *readme = read_file(SOURCE_ROOT "/README.md");
    char *pages = output_of("cd '%s' && ls docs/*.md", SOURCE_ROOT);
    for (const char *page = strsep(&pages, "\n"); *page != '\0'; page = strsep(&pages, "\n")) {
        EXPECT_CONTAINS(strstr(readme, "## Docs"), text("](%s)", page));
    }
}

Test(docs, every_command_in_the_readme_works)
{
    server *host = start_server("");
    char *rest = read_file(SOURCE_ROOT "/README.md");
    int count = 0;
    for (char *line = strsep(&rest, "\n"); line != NULL; line = strsep(&rest, "\n")) {
        const char *params = ep_text_after(line, "epicycle ctl ");
        if (ep_text_after(line, "epicycle ") != NULL) {
            output_of("%s", params != NULL ? text("epicycle ctl --server %s %s", host->address, params) : line);
            count++;
        }
    }
    EXPECT(count >= 6);
}

Test(docs, the_operators_commands_work)
{
    output_of("set -e; export EPICYCLE_LISTEN=%s\n%s", start_server("")->address,
              example_in(SOURCE_ROOT "/docs/hosting.md", "sh"));
}

Test(docs, every_subcommand_has_help_with_an_example_and_is_in_the_manual)
{
    const char *manual = output_of("epicycle --manual");
    char *names = output_of("epicycle --help | awk '$1 == \"epicycle\" { print $2 }'");
    for (const char *name = strsep(&names, "\n"); *name != '\0'; name = strsep(&names, "\n")) {
        EXPECT_CONTAINS(output_of("epicycle %s --help", name), text("example: epicycle %s ", name));
        EXPECT_CONTAINS(manual, text("Example: epicycle %s ", name));
    }
    EXPECT_CONTAINS(manual, "Example: epicycle serve ");
}

/// Reads the next "(-z, x, y)" or "(z, -x, -y, w)" of a row, and applies its first three parts to `v`.
static ep_vec3 converted(const char **row, ep_vec3 v)
{
    double parts[3];
    *row = strchr(*row, '(');
    for (int i = 0; i < 3; i++) {
        *row = strpbrk(*row + 1, "xyz");
        parts[i] = ((*row)[-1] == '-' ? -1 : 1) * (double[]){v.x, v.y, v.z}[**row - 'x'];
    }
    return (ep_vec3){parts[0], parts[1], parts[2]};
}

static ep_vec3 position_in(const char *row, ep_vec3 v)
{
    return converted(&row, v);
}

/// Every engine turns a vector by a quaternion, and takes a cross product, with the same formulas in its own axes.
Test(docs, each_engines_axes_give_the_same_motion)
{
    static const struct {
        const char *name;
        ep_vec3 up, forward, right;
    } ENGINES[] = {{"| Godot", {0, 1, 0}, {0, 0, -1}, {1, 0, 0}},
                   {"| Unity", {0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
                   {"| Unreal", {0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
    const ep_quat turn = ep_normalise((ep_quat){1, 2, -3, 5});
    const ep_vec3 point = {7, -11, 13};
    const ep_vec3 spin = {0.2, 0.3, -0.7};
    for (size_t i = 0; i < EP_COUNT(ENGINES); i++) {
        const char *row = strstr(read_file(SOURCE_ROOT "/docs/c-client.md"), ENGINES[i].name);
        const char *rest = row;
        ep_vec3 their_point = converted(&rest, point);
        ep_vec3 axis = converted(&rest, (ep_vec3){turn.x, turn.y, turn.z});
        ep_vec3 their_spin = converted(&rest, spin);
        in_case("%s", ENGINES[i].name);
        EXPECT(ep_distance(position_in(row, EP_UP), ENGINES[i].up) == 0);
        EXPECT(ep_distance(position_in(row, EP_FORWARD), ENGINES[i].forward) == 0);
        EXPECT(ep_distance(position_in(row, EP_RIGHT), ENGINES[i].right) == 0);
        EXPECT(ep_distance(ep_rotate((ep_quat){turn.w, axis.x, axis.y, axis.z}, their_point),
                           position_in(row, ep_rotate(turn, point))) < 1e-13);
        EXPECT(ep_distance(ep_cross(their_spin, their_point), position_in(row, ep_cross(spin, point))) < 1e-13);
    }
}
