// Finding frames by id and by name.
#pragma once

#include "sim/base/text.h"
#include "sim/universe/universe.h"

/// The names of a universe's authored stars and bodies.
typedef struct ep_directory {
    ep_universe *universe;
    ep_map by_name; ///< Keyed in lower case.
    EP_ARRAY(ep_body *) named;
    ep_arena keys;
} ep_directory;

/// Fills in a zeroed `directory`, and fails on a name that is malformed or used twice. Free it even then.
bool ep_directory_init(ep_directory *directory, ep_universe *universe, ep_error *error);
void ep_directory_free(ep_directory *directory);

/// The frame with this id, installed if need be, or NULL.
ep_frame *ep_frame_by_id(ep_universe *universe, const char *id);

/// The authored star or body with this name, whatever its case, or NULL.
ep_body *ep_authored_body(const ep_directory *directory, const char *name);

// Each of these takes an id or a name, and blames `key` if it fails.
ep_frame *ep_find_frame(const ep_directory *directory, const char *reference, const char *key, ep_error *error);
/// The body that the frame belongs to.
ep_body *ep_find_body(const ep_directory *directory, const char *reference, const char *key, ep_error *error);
/// The same, for a body that has ground.
ep_body *ep_find_solid_body(const ep_directory *directory, const char *reference, const char *key, ep_error *error);

/// Offers the name of each star and body.
void ep_suggest_bodies(const ep_directory *directory, ep_suggestion *suggestion);

/// A name must not be mistakable for an id, or for a name with a suffix.
bool ep_check_name(const char *name, ep_error *error);
