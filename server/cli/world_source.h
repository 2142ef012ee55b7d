// What WORLD names: a world file, a bundled world, a save or an exported moment.
#pragma once

#include "proto/json/world_file.h"
#include "server/journal/recorder.h"
#include "server/store/store.h"

typedef enum ep_source_kind {
    EP_SOURCE_NONE,
    EP_SOURCE_FILE,
    EP_SOURCE_SAVE,
    EP_SOURCE_MOMENT
} ep_source_kind;

/// Empty when zeroed. Its kind says which member is in use.
typedef struct ep_world_source {
    ep_source_kind kind;
    ep_world_file file;
    ep_store *save;
    ep_world *moment;
    uint64_t fingerprint;
} ep_world_source;

/// A file of that name comes before a bundled world. Close the source even if this fails.
bool ep_source_open(ep_world_source *source, const char *name, ep_error *error);
void ep_source_close(ep_world_source *source);

/// Sees an event of a world.
typedef void ep_event_printer(ep_world *world, const ep_event *event);

/// The world at its start, or for a save at its end. If the empty store `save` is not NULL, the world's history so far
/// goes into it. If `print` is not NULL, it sees the events of a new world's first commands.
ep_world *ep_source_load(ep_world_source *source, ep_store *save, ep_event_printer *print, ep_error *error);

/// Takes the world's new events to the recorder and the printer, either of which may be NULL.
void ep_pass_events(ep_world *world, ep_recorder *recorder, ep_event_printer *print);
