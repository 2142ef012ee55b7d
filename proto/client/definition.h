// The world that a server describes to a client, for prediction and for terrain.
#pragma once

#include <cjson/cJSON.h>

#include "epicycle/world.h"

/// A world with no entities, from a definition that has no commands. NULL on failure.
ep_world *ep_world_of_definition(const cJSON *json, ep_error *error);
