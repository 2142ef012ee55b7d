// What the files of this folder share about making, restoring and running a world.
#pragma once

#include "sim/lookup/lookup.h"

/// A world at tick 0 with nothing in it and no command applied.
ep_world *ep_world_empty(const ep_world_def *definition, ep_error *error);

/// Gives a world that has none a checked definition, and the universe and classes that follow from it.
bool ep_world_init(ep_world *world, const ep_world_def *definition, ep_error *error);
/// Undoes that, and frees the state. The game records stay.
void ep_world_clear(ep_world *world);
void ep_write_row(ep_state *state, const ep_entity *entity, ep_row_writer *write, void *context);
/// Adds the entities of all the rows to a world that has none, with no look planned.
bool ep_restore_rows(ep_world *world, ep_row_reader *read, void *context, ep_error *error);
/// Gives an empty world the entities, shots and counters of another, with no look planned. It fails if an entity does
/// not fit.
bool ep_copy_state(ep_world *copy, ep_world *source, ep_error *error);
/// Tries the players' spawn in the world as it is, so that a mistake shows now and not when someone joins.
bool ep_check_players(ep_world *world, const ep_players_def *players, ep_error *error);
/// As `ep_world_apply`, for a command whose params have passed its schema.
bool ep_apply_checked(ep_world *world, const ep_command *command, ep_id *created, ep_error *error);
/// Applies the definition's commands that are due by the present tick.
void ep_apply_timed(ep_world *world);
