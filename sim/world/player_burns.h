// Which maneuvers a player may queue. An admin, a world file and the journal are held to none of this.
#pragma once

#include "sim/lookup/lookup.h"

/// `command` adds or edits a maneuver of `entity`. `paid_at` starts as its `impulses_paid_at`, and becomes what that
/// should be if the command succeeds.
bool ep_check_player_burn(const ep_world *world, const ep_entity *entity, const ep_command *command, double *paid_at,
                          ep_error *error);
