#include "server/cli/world_source.h"

#include "proto/worlds/bundled.h"
#include "server/cli/moment_file.h"
#include "server/cli/offline_script.h"
#include "server/cli/open_save.h"
#include "server/cli/progress.h"
#include "server/rpc/denied.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/// Stops once it has more than `most` bytes.
static bool read_up_to(FILE *in, const char *path, size_t most, ep_bytes *bytes, ep_error *error)
{
    uint8_t block[1 << 16];
    for (size_t size = 1; size > 0 && bytes->count <= most;) {
        size = fread(block, 1, sizeof block, in);
        ep_put_bytes(bytes, block, size);
    }
    return !ferror(in) || EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", path, strerror(errno));
}

/// A file that a world names. A pipe or a device is refused, since it might never end.
static bool read_named_file(const char *path, size_t most, ep_bytes *bytes, ep_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: it is not a regular file", path);
    }
    FILE *in = fopen(path, "rb");
    if (in == NULL) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", path, strerror(errno));
    }
    bool is_read = read_up_to(in, path, most, bytes, error);
    (void)fclose(in);
    return is_read;
}

static bool read_stream(FILE *in, const char *path, ep_bytes *bytes, ep_error *error)
{
    if (!read_up_to(in, path, EP_MAX_WORLD_FILE_BYTES, bytes, error)) {
        return false;
    }
    return bytes->count <= EP_MAX_WORLD_FILE_BYTES ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "%s: a world file may be at most %d MiB", path,
                   EP_MAX_WORLD_FILE_BYTES >> 20);
}

static bool refuse_name(const char *name, int cause, ep_error *error)
{
    char names[128] = "";
    for (const ep_embedded *world = ep_bundled_worlds; world->name != NULL; world++) {
        ep_format(names + strlen(names), sizeof names - strlen(names), "%s%s", names[0] != '\0' ? ", " : "",
                  world->name);
    }
    return cause == ENOENT
               ? EP_FAIL(error, EP_IO_ERROR, "", "%s: no such file, and no such bundled world (%s)", name, names)
               : EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", name, strerror(cause));
}

static bool take_text(ep_world_source *source, const char *name, ep_span text, ep_file_reader *read_file,
                      ep_error *error)
{
    size_t size = (size_t)(text.end - text.start);
    if (ep_is_moment(text)) {
        *source = (ep_world_source){.kind = EP_SOURCE_MOMENT, .moment = ep_read_moment(name, text, error)};
        source->fingerprint = source->moment != NULL ? ep_world_hash(source->moment) : 0;
        return source->moment != NULL;
    }
    source->kind = EP_SOURCE_FILE;
    source->file.read_file = read_file;
    bool is_read = ep_world_file_read(&source->file, name, text.start, size, EP_WITH_BUNDLED, error) &&
                   (ep_check_definition(&source->file.definition, error) || ep_world_file_blame(&source->file, error));
    source->fingerprint = source->file.fingerprint;
    return is_read;
}

static bool read_text(ep_world_source *source, const char *name, ep_error *error)
{
    struct stat status;
    const ep_embedded *bundled = ep_embedded_named(ep_bundled_worlds, name);
    if (bundled != NULL && (stat(name, &status) != 0 || S_ISDIR(status.st_mode))) {
        return take_text(source, name, (ep_span){bundled->text, bundled->text + bundled->size}, ep_read_bundled_file,
                         error);
    }
    FILE *in = fopen(name, "rb");
    if (in == NULL) {
        return refuse_name(name, errno, error);
    }
    ep_bytes bytes = {0};
    bool is_read = read_stream(in, name, &bytes, error);
    EP_PUSH(&bytes, 0);
    is_read = is_read && take_text(source, name, (ep_span){(char *)bytes.items, (char *)bytes.items + bytes.count - 1},
                                   read_named_file, error);
    (void)fclose(in);
    free(bytes.items);
    return is_read;
}

bool ep_source_open(ep_world_source *source, const char *name, ep_error *error)
{
    if (!ep_is_database(name)) {
        return read_text(source, name, error);
    }
    *source = (ep_world_source){.kind = EP_SOURCE_SAVE, .save = ep_store_open(name, EP_STORE_READ, error)};
    return source->save != NULL && ep_store_fingerprint(source->save, &source->fingerprint, error);
}

void ep_source_close(ep_world_source *source)
{
    ep_close_with_warning(source->save);
    ep_world_destroy(source->moment);
    ep_world_file_free(&source->file);
    *source = (ep_world_source){0};
}

static ep_world *load_save(ep_store *source, ep_store *copy, ep_error *error)
{
    // The source is tried first, so that a damaged one leaves no copy behind.
    ep_world *world = ep_store_load(source, EP_THE_END, error);
    if (world == NULL || copy == NULL) {
        return world;
    }
    // The source may be live, and have moved on by the time that it is copied.
    ep_world_destroy(world);
    return ep_store_copy(copy, source, error) ? ep_store_resume(copy, error) : NULL;
}

static bool start_script(ep_world *world, const ep_world_file *file, ep_error *error)
{
    ep_scripting *scripting = ep_open_offline_script(world, NULL);
    ep_scripting_start(scripting);
    ep_scripting_destroy(scripting);
    return ep_check_start(world, error) || ep_world_file_blame(file, error);
}

static bool begin(ep_world *world, const ep_world_source *source, ep_store *save, ep_event_printer *print,
                  ep_error *error)
{
    if (source->kind == EP_SOURCE_FILE && !start_script(world, &source->file, error)) {
        return false;
    }
    ep_recorder recorder = ep_recorder_start(world);
    ep_pass_events(world, save != NULL ? &recorder : NULL, print);
    return save == NULL || ep_start_save(save, &recorder, source->fingerprint, NULL, error);
}

ep_world *ep_source_load(ep_world_source *source, ep_store *save, ep_event_printer *print, ep_error *error)
{
    if (source->save != NULL) {
        return load_save(source->save, save, error);
    }
    ep_world *world =
        source->moment != NULL ? ep_world_copy(source->moment) : ep_world_file_create(&source->file, error);
    if (world != NULL && !begin(world, source, save, print, error)) {
        ep_world_destroy(world);
        return NULL;
    }
    return world;
}

void ep_pass_events(ep_world *world, ep_recorder *recorder, ep_event_printer *print)
{
    size_t count;
    const ep_event *events = ep_world_take_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        if (recorder != NULL) {
            ep_record_event(recorder, &events[i]);
        }
        if (print != NULL) {
            ep_end_progress();
            print(world, &events[i]);
        }
    }
}
