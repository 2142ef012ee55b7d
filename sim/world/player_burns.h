// Which maneuvers a player may queue. An admin, a world file and the journal are held to none of this.
#pragma once

#include "sim/lookup/lookup.h"

/// `command` adds or edits a maneuver of `entity`.
bool ep_check_player_burn(const ep_world *world, const ep_entity *entity, const ep_command *command, ep_error *error);
