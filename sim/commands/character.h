// What the commands and queries about characters share.
#pragma once

#include "epicycle/query.h"
#include "sim/lookup/lookup.h"

ep_character_info ep_describe_character(const ep_state *state, const ep_entity *character);

/// The way that a character looks, in its own axes.
ep_vec3 ep_gaze_of(const ep_entity *character);

/// Refuses a ball in the character's frame that is too far to reach, or behind a wall.
bool ep_check_reach(const ep_state *state, const ep_entity *character, ep_vec3 position, double radius, const char *key,
                    ep_error *error);
