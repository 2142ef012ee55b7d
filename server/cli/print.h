// Events and states on standard output, for people or as lines of JSON.
#pragma once

#include "server/cli/world_source.h"

ep_event_printer ep_print_event, ep_print_event_json;

/// Prints every entity, in `frame` or else in its own.
bool ep_print_state(ep_world *world, const char *frame, bool as_json, ep_error *error);

/// Refuses a frame that `ep_print_state` could not use. NULL is fine.
bool ep_check_frame(ep_world *world, const char *frame, ep_error *error);
