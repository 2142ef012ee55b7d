// No source file may depend on itself by way of others. What depends on what is read from the linker's symbols.
#include <string.h>

#include "sim/base/map.h"
#include "sim/base/memory.h"
#include "tests/support/program.h"

/// Each is a table that lists handlers, some of which consult it. A file is named as its object is.
static const char *const KNOWN_CIRCLES[] = {
    " rpc_batch_method rpc_denied rpc_methods rpc_session_methods ",
    " world_body_patch world_checkpoint world_class_patch world_commands world_create world_install world_pad_patch "
    "world_patches world_rebuild world_script_patch world_world world_world_schema ",
};

enum {
    MOST_FILES = 512
};

typedef struct graph {
    const char *names[MOST_FILES];
    size_t count;
    bool reaches[MOST_FILES][MOST_FILES];
} graph;

/// `line` is "folder/name.c.o:".
static size_t file_of(graph *all, const char *line)
{
    const char *start = strrchr(line, '/') + 1;
    const char *name = text("%.*s", (int)strcspn(start, "."), start);
    if (all->count == 0 || strcmp(all->names[all->count - 1], name) != 0) {
        EXPECT(all->count < MOST_FILES);
        all->names[all->count++] = name;
    }
    return all->count - 1;
}

/// `listing` is what `nm -A -P -g` prints.
static graph *read_graph(char *listing)
{
    typedef struct use {
        size_t file;
        const char *symbol;
    } use;
    graph *all = keep(EP_NEW(graph), free);
    EP_ARRAY(use) uses = {0};
    ep_map definers = {0};
    for (char *line = strsep(&listing, "\n"); listing != NULL; line = strsep(&listing, "\n")) {
        size_t file = file_of(all, strsep(&line, " "));
        const char *symbol = strsep(&line, " ");
        if (line[0] == 'U') {
            EP_PUSH(&uses, (use){file, symbol});
        } else if (ep_map_get(&definers, symbol) == NULL) {
            ep_map_add(&definers, symbol, (void *)&all->names[file]);
        }
    }
    EP_EACH (next, &uses) {
        const char **definer = ep_map_get(&definers, next->symbol);
        if (definer != NULL) {
            all->reaches[next->file][definer - all->names] = true;
        }
    }
    free(uses.items);
    ep_map_free(&definers);
    return all;
}

static bool is_known(const char *one, const char *other)
{
    for (size_t i = 0; i < EP_COUNT(KNOWN_CIRCLES); i++) {
        if (strstr(KNOWN_CIRCLES[i], text(" %s ", one)) != NULL &&
            strstr(KNOWN_CIRCLES[i], text(" %s ", other)) != NULL) {
            return true;
        }
    }
    return false;
}

/// Two files of a circle that is not known, or "none". It closes the graph by Warshall's algorithm.
static const char *new_circle(graph *all)
{
    for (size_t via = 0; via < all->count; via++) {
        for (size_t from = 0; from < all->count; from++) {
            for (size_t to = 0; all->reaches[from][via] && to < all->count; to++) {
                all->reaches[from][to] |= all->reaches[via][to];
            }
        }
    }
    for (size_t one = 0; one < all->count; one++) {
        for (size_t other = one + 1; other < all->count; other++) {
            if (all->reaches[one][other] && all->reaches[other][one] && !is_known(all->names[one], all->names[other])) {
                return text("%s and %s", all->names[one], all->names[other]);
            }
        }
    }
    return "none";
}

Test(project, no_file_is_in_a_new_circle, .init = enter_sandbox)
{
    char planted[] = "x/a.c.o: f T\nx/a.c.o: g U\nx/b.c.o: g T\nx/b.c.o: h U\nx/c.c.o: f U\nx/c.c.o: h T\n";
    EXPECT_TEXT(new_circle(read_graph(planted)), "a and b");
    output_of("(cd \"$(dirname \"$(command -v epicycle)\")\" && nm -A -P -g sim/libepicycle-sim-parts.a "
              "proto/libepicycle-proto.a server/libepicycle-server.a) > symbols");
    graph *all = read_graph(read_file("symbols"));
    EXPECT_BETWEEN(all->count, 150, MOST_FILES);
    EXPECT_TEXT(new_circle(all), "none");
}
