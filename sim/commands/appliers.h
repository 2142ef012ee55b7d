// The functions that carry commands out, and what they share.
#pragma once

#include "sim/lookup/lookup.h"

/// The accounts, each followed by a newline, for the caller to free.
char *ep_account_lines(const ep_name *accounts, size_t count);
/// Gives an entity an access list, unless that is NULL, and each kind of data that is not NULL.
void ep_label(ep_entity *entity, const ep_name *access, size_t access_count, const ep_game_data *game);

// These two take controls that have been checked, and pay no heed to the entity or the target that they name.
void ep_set_controls(ep_state *state, ep_entity *entity, const ep_control *control);
void ep_set_walk(ep_state *state, ep_entity *character, const ep_character_control *control);

/// Checks a trigger and turns it into an armed trigger, whose `body` the caller frees.
bool ep_arm_trigger(ep_world *world, const ep_trigger *trigger, ep_armed_trigger *armed, ep_error *error);
/// Gives a maneuver its trigger and its change of velocity. The caller frees the trigger's `body`.
bool ep_make_maneuver(ep_world *world, const ep_maneuver_add *add, ep_maneuver *maneuver, ep_error *error);

/// Refuses a key or a timer that has no name, or that there is no room for.
bool ep_check_record(const ep_world *world, const ep_game_record *wanted, ep_error *error);
/// Removes a key or a timer, if there is one of that name.
void ep_delete_record(ep_world *world, ep_game_record_kind kind, const char *name);

/// Carries out a command whose params fit their schema. `created` receives an id, where it makes something.
typedef bool ep_applier(ep_world *world, const ep_command *command, ep_id *created, ep_error *error);
ep_applier ep_apply_spawn, ep_apply_remove, ep_apply_control, ep_apply_maneuver_add, ep_apply_maneuver_edit,
    ep_apply_maneuver_cancel, ep_apply_push, ep_apply_character_control, ep_apply_sit, ep_apply_stand, ep_apply_pick_up,
    ep_apply_drop, ep_apply_bolt, ep_apply_door_set, ep_apply_dock, ep_apply_undock, ep_apply_set, ep_apply_teleport,
    ep_apply_destroy, ep_apply_player_spawn, ep_apply_player_join, ep_apply_player_leave, ep_apply_part_move,
    ep_apply_fire, ep_apply_reload, ep_apply_data_set, ep_apply_timer_set, ep_apply_timer_cancel,
    ep_apply_autopilot_set, ep_apply_event_emit, ep_apply_replay_grant;
