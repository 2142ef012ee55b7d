// The JSON that describes a world: entities, frames, events, maneuvers, paths and plans.
#pragma once

#include "epicycle/plan.h"
#include "epicycle/query.h"
#include "proto/json/value.h"

cJSON *ep_entity_json(const ep_entity_info *entity);
/// The same without what changes as it moves.
cJSON *ep_entity_facts_json(const ep_entity_info *entity);
cJSON *ep_frame_json(const ep_frame_info *frame);
cJSON *ep_event_json(const ep_event *event, int tick_hz);
cJSON *ep_data_json(const ep_data_info *data);
cJSON *ep_timer_json(const ep_timer_info *timer);
cJSON *ep_maneuver_json(const ep_maneuver_info *maneuver);
cJSON *ep_system_json(const ep_system_info *system);
cJSON *ep_path_json(const ep_path *path);
/// Each maneuver is the params of a `maneuver.add` for `entity`.
cJSON *ep_plan_json(const ep_plan *plan, ep_id entity);

/// An object with the world's `tick`, `time` and `hash`.
cJSON *ep_moment_json(ep_world *world);

/// The error as one line that starts with its path.
cJSON *ep_message_json(const ep_error *error);
