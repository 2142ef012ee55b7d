#include "tools/bench/freighter.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/hash.h"
#include "tools/bench/child.h"

// The sheet's squares, of two triangles each.
enum {
    COLUMNS = 150,
    ROWS = 200
};

static const double SQUARE = 0.07; ///< Metres.

/// Each vertex is at a height of its own, so that no triangles can be merged.
static void write_sheet(FILE *json)
{
    ep_random random = {7};
    (void)fputs("{\"vertices\": [", json);
    for (int row = 0; row <= ROWS; row++) {
        for (int column = 0; column <= COLUMNS; column++) {
            (void)fprintf(json, "%s[%f, %f, %f]", row + column > 0 ? "," : "", SQUARE * (column - COLUMNS / 2.0),
                          ep_random_between(&random, 3.9, 4), SQUARE * (row - ROWS / 2.0));
        }
    }
    (void)fputs("], \"triangles\": [", json);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int near = i + i / COLUMNS;
        int far = near + COLUMNS + 1;
        (void)fprintf(json, "%s[%d, %d, %d], [%d, %d, %d]", i > 0 ? "," : "", near, far, near + 1, near + 1, far,
                      far + 1);
    }
    (void)fputs("]},", json);
}

static ep_world *import_world(bool wants_sheet)
{
    char *text = NULL;
    size_t size = 0;
    FILE *json = open_memstream(&text, &size);
    bench_require(json != NULL, "there is no memory");
    bench_child importer = bench_start(
        (const char *const[]){PROGRAM, "import", "tests/import/three_decks.glb", "--name", "freighter", NULL});
    (void)fprintf(json, "{\"classes\": [%s", bench_await(importer, "{"));
    for (char line[1024]; fgets(line, sizeof line, importer.output) != NULL;) {
        (void)fputs(line, json);
        if (wants_sheet && strstr(line, "\"colliders\": [\n") != NULL) {
            write_sheet(json);
            wants_sheet = false;
        }
    }
    bench_finish(importer);
    bench_require(!wants_sheet, "the freighter has no list of colliders");
    (void)fputs("]}", json);
    (void)fclose(json);
    ep_world *world = bench_read_world(text, size);
    free(text);
    return world;
}

ep_world *bench_freighter_world(void)
{
    return import_world(false);
}

ep_world *bench_cluttered_freighter_world(void)
{
    return import_world(true);
}
