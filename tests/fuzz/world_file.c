// World files. One that is accepted must run, and must give the same world once it has been written out as a save does.
// The pieces after the first are the files that it names, in the order in which they are read.
#include <string.h>

#include "proto/json/world_file.h"
#include "proto/worlds/bundled.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "tests/fuzz/target.h"

static void insist_on_round_trip(const ep_world_def *definition, ep_world *world)
{
    ep_error error;
    ep_world_file file = {0};
    char *written = ep_write_definition(definition);
    bool is_read = ep_world_file_read(&file, "written", written, strlen(written), EP_AS_WRITTEN, &error);
    ep_world *copy = is_read ? ep_world_file_create(&file, &error) : NULL;
    INSIST(copy != NULL, "%s", error.message);
    INSIST(ep_world_hash(copy) == ep_world_hash(world), "a written definition gives another world");
    ep_world_destroy(copy);
    ep_world_file_free(&file);
    free(written);
}

/// A reader of files has no context.
static ep_reader unread_files;

static bool read_next_file(const char *path, size_t most, ep_bytes *bytes, ep_error *error)
{
    ep_reader piece;
    if (!next_piece(&unread_files, &piece)) {
        return ep_read_bundled_file(path, most, bytes, error);
    }
    ep_put_bytes(bytes, piece.next, piece.left);
    return true;
}

static bool run(ep_reader input)
{
    ep_error error;
    ep_world_file file = {.read_file = read_next_file};
    unread_files = input;
    next_piece(&unread_files, &input);
    bool is_read = ep_world_file_read(&file, "fuzz", input.next, input.left, EP_WITH_BUNDLED, &error);
    ep_world *world = is_read ? ep_world_file_create(&file, &error) : NULL;
    bool is_accepted = world != NULL;
    if (is_accepted) {
        insist_on_round_trip(&file.definition, world);
        insist_on_health(world);
    } else {
        insist_on_explanation(&error);
        INSIST(file.class_files.count > 0 || ep_text_after(error.message, "fuzz:") != NULL,
               "a refusal names no line: %s", error.message);
    }
    ep_world_destroy(world);
    ep_world_file_free(&file);
    return is_accepted;
}

static void sow(seed_taker *take, void *context)
{
    static const char *const SMALL[] = {
        "\xef\xbb\xbf{ // A comment.\r\n\"tick_hz\": 6e1, /* \"seed\": 1 */ \"about\": \"Zoë \\u00e9\",\r\n}",
        "{\"systems\":[{\"id\":\"A\",\"gm\":4e14,\"radius\":6e6,\"position\":[1e18,0,0],\"bodies\":[{\"name\":\"B\","
        "\"gm\":5e12,\"radius\":2e6,\"rotation_period\":9e4,\"relief\":900,\"atmosphere\":{\"density\":1,"
        "\"scale_height\":8e3},\"orbit\":{\"periapsis\":4e8,\"eccentricity\":0.1,\"period\":2e6}}]}],\"commands\":["
        "{\"method\":\"entity.spawn\",\"params\":{\"frame\":\"B\",\"position\":[2.01e6,0,0],\"velocity\":[-90,0,9]}},"
        "{\"method\":\"entity.spawn\",\"params\":{\"class\":\"crate\",\"surface\":{\"body\":\"B\"},\"data\":[{}]}}]}",
        "{\"systems\":[{\"id\":\"A\",\"gm\":4e14}],\"classes\":[{\"name\":\"c\",\"mass\":800,\"propellant\":400,"
        "\"exhaust_velocity\":3000,\"size\":[4,4,9],\"thrust\":[10,4000,900],\"interior\":{\"gravity\":[0,-9,0],"
        "\"colliders\":[{\"size\":[4,1,9],\"position\":[0,-2,0]}]}}],\"commands\":["
        "{\"method\":\"entity.spawn\",\"params\":{\"class\":\"c\",\"orbit\":{\"periapsis\":7e6}}},"
        "{\"method\":\"entity.spawn\",\"params\":{\"class\":\"character\",\"frame\":\"i:1\",\"position\":[0,0,0]}},"
        "{\"at\":0.01,\"method\":\"entity.control\",\"params\":{\"entity\":1,\"thrust\":[0,1,0],\"torque\":[1,0,0]}}]}",
    };
    for (size_t i = 0; i < EP_COUNT(SMALL); i++) {
        take(context, SMALL[i], strlen(SMALL[i]));
    }
    sow_json("{'systems':[{'id':'A','gm':4e14}],'script':'game.lua','classes':['ships/tug.json']}\n--\n"
             "{'name':'tug','size':[4,4,9]} // Imported.\n--\n#!lua\r\nrequire 'rules.shop'\n--\nreturn {}",
             take, context);
    take(context, "\xff\xfe{\0}\0", 6);
    take(context, busy_world_text(), strlen(busy_world_text()));
    for (const ep_embedded *world = ep_bundled_worlds; world->name != NULL; world++) {
        take(context, world->text, strlen(world->text));
    }
}

const fuzz_target world_file_target = {"world_file", run, sow};
