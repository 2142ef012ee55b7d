// epicycle import: run epicycle-import, which has the libraries that read models.
#include "server/cli/options.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define IMPORTER "epicycle-import"

/// Returns only if the importer is not in this program's folder.
static void run_beside(char **words)
{
    char folder[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", folder, sizeof folder - 1) > 0 ? strrchr(folder, '/') : NULL;
    if (slash != NULL) {
        char path[PATH_MAX + sizeof IMPORTER];
        ep_format(path, sizeof path, "%.*s/" IMPORTER, (int)(slash - folder), folder);
        execv(path, words);
    }
}

static int run_importer(const ep_arguments *arguments)
{
    char flags[EP_MOST_OPTIONS][32];
    char *words[2 * EP_MOST_OPTIONS + 4] = {IMPORTER};
    size_t count = 1;
    for (size_t i = 0; ep_option_at(arguments->subcommand, i) != NULL; i++) {
        const ep_option *option = ep_option_at(arguments->subcommand, i);
        if (arguments->flags[i] != NULL) {
            ep_format(flags[i], sizeof flags[i], "--%s", option->name);
            words[count++] = flags[i];
        }
        if (arguments->flags[i] != NULL && option->value != NULL) {
            words[count++] = (char *)arguments->flags[i];
        }
    }
    words[count++] = "--";
    words[count] = (char *)arguments->operands[0];
    run_beside(words);
    execvp(IMPORTER, words);
    ep_error error;
    ep_error_set(&error, EP_IO_ERROR, "",
                 "cannot run " IMPORTER " from beside this program or from the PATH: %s; it is built only where Assimp "
                 "and Qhull are found, so install libassimp-dev and libqhull-dev, and build with -Dimporter=enabled",
                 strerror(errno));
    return ep_report(&error);
}

static const ep_option OPTIONS[] = {
    {.name = "name", .value = "NAME", .help = "What a spawn calls the class."},
    {.name = "kind", .value = "KIND", .help = "hull, which is the default, structure or prop."},
    {.name = "scale", .value = "N", .help = "Multiply every length, as by 0.01 for a model in centimetres."},
    {.name = "up", .value = "AXIS", .help = "The model's axis that points up: x, y, z, -x, -y or -z. By default, y."},
    {.name = "forward", .value = "AXIS", .help = "The one that points ahead. By default -z, or y if z is up."},
    {.name = "centre", .help = "Put the class's origin in the middle of the model, and not at the model's origin."},
    {.name = "unmarked", .value = "COLLISION", .help = "What meshes with no mark become: mesh, convex, box or none."},
    {.name = "set", .value = "JSON", .help = "More keys of the class, as in '{\"mass\": 20000}'."},
    {0},
};

const ep_subcommand ep_import_subcommand = {
    .name = "import",
    .synopsis = "MODEL --name NAME [--kind KIND] [--scale N] [OPTIONS]",
    .summary = "Prints a class, as JSON, with the shapes and the markers of a glTF, GLB, OBJ or FBX file.",
    .example = "freighter.glb --name freighter > freighter.json",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS},
    .run = run_importer,
};
