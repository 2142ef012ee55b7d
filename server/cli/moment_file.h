// One moment of a world as a JSON file, which loads again to the same hash.
#pragma once

#include "epicycle/world.h"
#include "proto/json/value.h"

/// An entity's record, with its `maneuvers` if it has any, and its data as trees.
cJSON *ep_full_record(ep_world *world, ep_id entity);
void ep_print_moment(ep_world *world);
/// Whether a file's bytes are meant as a moment, rather than as a world file.
bool ep_is_moment(ep_span text);
/// Errors start with `name`.
ep_world *ep_read_moment(const char *name, ep_span text, ep_error *error);
/// The same JSON with a game's data as a tree, so that it can be compared. It takes `json`.
cJSON *ep_reparsed(cJSON *json);
