// What only the server can check of a world: that its script loads, and that the methods which it denies players exist.
#pragma once

#include "epicycle/world.h"

bool ep_check_definition(const ep_world_def *definition, ep_error *error);

/// The same for a command, which may be one that sets those.
bool ep_check_patch(const ep_command *command, ep_error *error);
