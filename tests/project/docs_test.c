#include <string.h>

#include "epicycle/event.h"
#include "sim/base/text.h"
#include "tests/support/disk.h"
#include "tests/support/program.h"

TestSuite(docs, .init = enter_sandbox);

Test(docs, the_reference_pages_are_what_the_program_prints)
{
    output_of("epicycle reference methods | diff - '%s/docs/methods.md'", SOURCE_ROOT);
    output_of("epicycle reference world | diff - '%s/docs/world-keys.md'", SOURCE_ROOT);
    output_of("epicycle reference schema | diff - '%s/docs/world.schema.json'", SOURCE_ROOT);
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

/// The first block of this language in a page.
static char *example_in(const char *page, const char *language)
{
    const char *fence = text("```%s\n", language);
    const char *start = strstr(read_file(page), fence) + strlen(fence);
    return text("%.*s", (int)(strstr(start, "```") - start), start);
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
    const char *events = run_example_in(SOURCE_ROOT "/docs/world-file.md");
    EXPECT_CONTAINS(events, "lifted_off");
    EXPECT_CONTAINS(events, "burn");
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
