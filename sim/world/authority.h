// What an account that is no admin may see and do. None of this changes the world.
#pragma once

#include "epicycle/world.h"

/// Whether the account owns the entity, or owns a character in its pilot's seat.
bool ep_world_is_commanded_by(const ep_world *world, ep_id entity, const char *account);

/// Whether a player with this account may give the command. It says nothing of whether the command would work.
bool ep_world_permits(ep_world *world, const char *account, const ep_command *command, ep_error *error);

/// Whether the entity with this id or name exists, and is in no cabin that is closed to the account.
bool ep_world_shows_entity(ep_world *world, const char *account, const char *entity);

/// False for the id or name of a cabin that is closed to the account.
bool ep_world_shows_frame(ep_world *world, const char *account, const char *frame);

/// The entity that the world gave this player, or else the oldest that they own, or else 0.
ep_id ep_world_player_entity(const ep_world *world, const char *account);

/// The account of a player whom the world gave an entity, and who has joined and not left, or NULL if there is none.
const char *ep_world_present_player(const ep_world *world);
