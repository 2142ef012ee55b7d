// What an account that is no admin may see and do. An account of NULL is an admin, who may see and do all.
#pragma once

#include "epicycle/world.h"
#include "sim/base/schema.h"
#include "sim/commands/players.h"

/// Whether the account owns the entity, or owns a character in its pilot's seat.
bool ep_world_is_commanded_by(const ep_world *world, ep_id entity, const char *account);

/// Whether the account, which is not NULL, may give a command.
bool ep_world_permits(ep_world *world, const char *account, const ep_command *command, ep_error *error);

/// Applies a command if the account may give it.
bool ep_world_apply_for(ep_world *world, const char *account, const ep_command *command, ep_id *created,
                        ep_error *error);

/// Whether the entity exists, and the account may see it: `ep_is_shown_to`, by id.
bool ep_world_shows_entity(const ep_world *world, const char *account, ep_id entity);

/// The same for `ep_are_plans_shown_to`.
bool ep_world_shows_plans(const ep_world *world, const char *account, ep_id entity);

/// Until this is called with NULL, paths and plans leave out the maneuvers that are private from the account.
void ep_world_ask_as(ep_world *world, const char *account);

/// Whether distance hides anything from the account.
static inline bool ep_world_has_sensors(const ep_world *world, const char *account)
{
    return account != NULL && ep_world_definition(world)->players.sensor_range > 0;
}

/// Refuses params that name something that is hidden from the account, just as if it did not exist. Each
/// field's `meaning` says what it names.
bool ep_world_check_sight(ep_world *world, const char *account, const ep_schema *schema, const void *params,
                          ep_error *error);
