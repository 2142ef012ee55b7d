#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/memory.h"
#include "sim/base/text.h"
#include "tests/support/program.h"

/// From the top down. A file may include its own folder and any on a lower line, but none beside it.
static const char *const LAYERS[] = {
    "server/cli/",
    "server/io/",
    "server/store/",
    "server/core/",
    "server/rpc/",
    "server/cluster/",
    "server/replication/",
    "server/session/",
    "server/snapshot/ server/accounts/",
    "server/script/",
    "server/journal/",
    "proto/client/",
    "proto/json/",
    "proto/wire/ proto/worlds/",
    "proto/include/",
    "sim/plan/",
    "sim/transfer/",
    "sim/handoff/",
    "sim/world/",
    "sim/query/",
    "sim/commands/",
    "sim/cluster/",
    "sim/lookup/",
    "sim/rules/",
    "sim/state/",
    "sim/guidance/",
    "sim/universe/",
    "sim/space/ sim/orbit/ sim/contact/",
    "sim/math/",
    "sim/base/",
    "sim/include/",
};

static const char *folder_of(const char *path)
{
    const char *inner = strchr(path, '/') + 1;
    return text("%.*s", (int)(strchr(inner, '/') - path + 1), path);
}

static size_t layer_of(const char *path)
{
    for (size_t i = 0; i < EP_COUNT(LAYERS); i++) {
        if (strstr(LAYERS[i], folder_of(path)) != NULL) {
            return i;
        }
    }
    fail_at(PLACE, "%s is in no layer", path);
}

static bool may_include(const char *path, const char *header)
{
    if (ep_text_after(header, "epicycle/") != NULL) {
        bool is_sims = access(text(SOURCE_ROOT "/sim/include/%s", header), F_OK) == 0;
        header = text("%s/include/%s", is_sims ? "sim" : "proto", header);
    }
    return strstr(header, "..") == NULL &&
           (strcmp(folder_of(path), folder_of(header)) == 0 || layer_of(path) < layer_of(header));
}

static int check_includes(const char *path)
{
    int count = 0;
    char *rest = read_file(text(SOURCE_ROOT "/%s", path));
    for (char *line = strsep(&rest, "\n"); line != NULL; line = strsep(&rest, "\n")) {
        const char *header = ep_text_after(line, "#include \"");
        if (header != NULL) {
            header = text("%.*s", (int)strcspn(header, "\""), header);
            REQUIRE(may_include(path, header), "%s includes %s, which is not below it", path, header);
            count++;
        }
    }
    return count;
}

Test(project, includes_point_down_only)
{
    EXPECT(!may_include("sim/orbit/conic.c", "sim/space/frame.h") &&
           !may_include("sim/world/world.c", "epicycle/client.h"));
    glob_t found;
    EXPECT(glob(SOURCE_ROOT "/{sim,proto,server}/{*,*/*}/*.[ch]", GLOB_BRACE, NULL, &found) == 0);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        count += check_includes(found.gl_pathv[i] + sizeof SOURCE_ROOT);
    }
    globfree(&found);
    EXPECT(count > 300);
}
