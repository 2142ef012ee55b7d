// Which entity is a player's, and who is in the world.
#pragma once

#include "epicycle/world.h"

/// The entity that the world gave this player, or else the oldest that they own, or else 0.
ep_id ep_world_player_entity(const ep_world *world, const char *account);

/// The account of a player whom the world gave an entity, and who has joined and not left, or NULL if there is none.
const char *ep_world_present_player(const ep_world *world);

/// Whether the account owns a character that is not marked as absent.
bool ep_world_has_present_character(const ep_world *world, const char *account);

/// The owner of a character, or of an entity that the world gave to a player. It is NULL for any other entity.
/// `is_away` is set if that player has left.
const char *ep_world_player_of(const ep_world *world, ep_id entity, bool *is_away);
