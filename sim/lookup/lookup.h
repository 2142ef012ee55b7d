// What a world is inside, for the files of this folder.
#pragma once

#include "epicycle/checkpoint.h"
#include "sim/state/state.h"
#include "sim/universe/directory.h"

typedef struct ep_timed_command {
    int64_t tick;
    const ep_command *command;
} ep_timed_command;

struct ep_world {
    ep_arena arena;  ///< Holds all that `definition` points to but its commands.
    ep_arena script; ///< Holds those, which outlast a patch.
    ep_world_def definition;
    ep_map classes;
    ep_universe universe;
    ep_directory directory;
    ep_state state;
    EP_ARRAY(ep_timed_command) timed; ///< By tick, and then in the definition's order.
    size_t next_timed;
    const char
        *caller; ///< The player whose command is being applied, or NULL. It decides only how a refusal is worded.
};

/// A world at tick 0 with nothing in it and no command applied.
ep_world *ep_world_empty(const ep_world_def *definition, ep_error *error);

/// Gives a world that has none a checked definition, and the universe and classes that follow from it.
bool ep_world_init(ep_world *world, const ep_world_def *definition, ep_error *error);
/// Undoes that, and frees the state.
void ep_world_clear(ep_world *world);
void ep_write_row(ep_state *state, const ep_entity *entity, ep_row_writer *write, void *context);
/// Adds the entities of all the rows to a world that has none, with no look planned.
bool ep_restore_rows(ep_world *world, ep_row_reader *read, void *context, ep_error *error);
/// Gives an empty world the state of another, with no look planned. It fails if an entity does not fit.
bool ep_copy_state(ep_world *copy, ep_world *source, ep_error *error);
/// Tries the players' spawn in the world as it is, so that a mistake shows now and not when someone joins.
bool ep_check_players(ep_world *world, ep_error *error);
/// Applies the definition's commands that are due by the present tick.
void ep_apply_timed(ep_world *world);

/// Every public function that can install a frame starts here, so that the cache stays bounded even in a pause.
static inline ep_state *ep_enter(ep_world *world)
{
    ep_universe_trim(&world->universe);
    return &world->state;
}

/// Whether a frame's id or name is in the form of an interior's.
bool ep_names_interior(const char *reference);

/// The frame with this id or name, interiors included. It blames `key` if there is none.
ep_frame *ep_frame_named(ep_world *world, const char *reference, const char *key, ep_error *error);

/// The entity with this id or name, which must be of this kind. It blames `key` if it fails.
ep_entity *ep_find_kind(ep_world *world, const char *reference, ep_class_kind kind, const char *key, ep_error *error);

/// Refuses a name that no new entity could have. NULL is fine.
bool ep_check_entity_name(const ep_world *world, const char *name, ep_error *error);

/// Refuses more propellant than the class's tanks hold. NULL is fine.
bool ep_check_tanks(const double *propellant, const ep_class_def *class, ep_error *error);

/// Gives an entity an access list, unless that is NULL, and each kind of data that is not NULL.
void ep_label(ep_entity *entity, const ep_name *access, size_t access_count, const ep_game_data *game);

/// Refuses an entity whose motion is not this one.
bool ep_check_motion(const ep_entity *entity, ep_motion motion, const char *key, ep_error *error);

/// The entity or the body that `reference` names. Exactly one of the two is set if it succeeds.
typedef struct ep_target {
    ep_entity *entity;
    ep_body *body;
} ep_target;

bool ep_find_target(ep_world *world, const char *reference, const ep_entity *self, ep_target *target, ep_error *error);

/// Checks a trigger and turns it into an armed trigger, whose `body` the caller frees.
bool ep_arm_trigger(ep_world *world, const ep_trigger *trigger, ep_armed_trigger *armed, ep_error *error);

/// Carries out a command whose params fit their schema. `created` receives an id, where it makes something.
typedef bool ep_applier(ep_world *world, const ep_command *command, ep_id *created, ep_error *error);
ep_applier ep_apply_spawn, ep_apply_remove, ep_apply_control, ep_apply_maneuver_add, ep_apply_maneuver_edit,
    ep_apply_maneuver_cancel, ep_apply_push, ep_apply_character_control, ep_apply_sit, ep_apply_stand, ep_apply_pick_up,
    ep_apply_drop, ep_apply_bolt, ep_apply_door_set, ep_apply_dock, ep_apply_undock, ep_apply_set, ep_apply_teleport,
    ep_apply_destroy, ep_apply_player_spawn, ep_apply_player_join, ep_apply_player_leave, ep_apply_class_set,
    ep_apply_pad_set, ep_apply_body_add, ep_apply_world_set;
