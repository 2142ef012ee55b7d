// Every name that the release offered is still offered. surface.py says how a fixture is read.
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "epicycle/event.h"
#include "tests/release/recording.h"

TestSuite(release_surface, .init = enter_release);

static void expect_offered(const char *part)
{
    outcome result = shell("/usr/bin/python3 -B '%s/tests/release/surface.py' %s '%s' '%s/%s.txt'", SOURCE_ROOT, part,
                           dirname(text("%s", PROGRAM)), RECORDINGS, part);
    REQUIRE(result.status == 0, "against the release's %s.txt:\n%s", part, result.err);
}

Test(release_surface, every_method_takes_its_params_from_the_same_callers)
{
    expect_offered("methods");
}

Test(release_surface, a_world_file_takes_every_key)
{
    expect_offered("world-keys");
}

Test(release_surface, every_subcommand_has_its_flags_and_variables)
{
    expect_offered("command-line");
}

Test(release_surface, every_metric_has_its_type_and_labels)
{
    expect_offered("metrics");
}

Test(release_surface, a_save_has_every_table_and_column)
{
    expect_offered("tables");
}

Test(release_surface, the_libraries_export_every_symbol)
{
    expect_offered("symbols");
}

/// The numbers matter too, since a program that was built against the release's headers has them in it.
Test(release_surface, every_event_reason_motion_and_kind_keeps_its_name_and_number)
{
    const char *offered = "\n";
    for (int i = 0; i < EP_EVENT_KIND_COUNT; i++) {
        offered = text("%sevent %s %d\n", offered, ep_event_name((ep_event_kind)i), i);
    }
    for (int i = 0; i < EP_FRAME_KIND_COUNT; i++) {
        offered = text("%sframe_kind %s %d\n", offered, ep_frame_kind_name((ep_frame_kind)i), i);
    }
    for (int i = 0; i < EP_MOTION_COUNT; i++) {
        offered = text("%smotion %s %d\n", offered, ep_motion_name((ep_motion)i), i);
    }
    for (int i = 0; i < EP_REASON_COUNT; i++) {
        offered = text("%sreason %s %d\n", offered, ep_reason_name((ep_reason)i), i);
    }
    const char *missing = "";
    char *rest = read_file(RECORDINGS "/names.txt");
    for (const char *line = strsep(&rest, "\n"); rest != NULL; line = strsep(&rest, "\n")) {
        if (strstr(offered, text("\n%s\n", line)) == NULL) {
            missing = text("%s\n%s", missing, line);
        }
    }
    REQUIRE(missing[0] == '\0', "these are gone:%s", missing);
}
