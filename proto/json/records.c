#include "proto/json/records.h"

#include "proto/json/codec.h"
#include "proto/json/shot_events.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "sim/state/autopilot.h"
#include "sim/world/commands.h"

#include <inttypes.h>
#include <string.h>

static void set_pose(cJSON *json, const ep_pose *pose)
{
    ep_json_set(json, "position", ep_json_vector(pose->position));
    ep_json_set(json, "velocity", ep_json_vector(pose->velocity));
    ep_json_set(json, "orientation", ep_json_quaternion(pose->orientation));
    ep_json_set(json, "angular_velocity", ep_json_vector(pose->angular_velocity));
}

/// `orbit` holds just the six elements, so that it can be handed to a spawn as it is.
static void set_orbit(cJSON *json, const ep_orbit *orbit)
{
    cJSON *elements = ep_json_set(json, "orbit", cJSON_CreateObject());
    ep_json_set_number(elements, "semi_major_axis", orbit->semi_major_axis);
    ep_json_set_number(elements, "eccentricity", orbit->eccentricity);
    ep_json_set_number(elements, "inclination_deg", orbit->inclination_deg);
    ep_json_set_number(elements, "ascending_node_deg", orbit->ascending_node_deg);
    ep_json_set_number(elements, "periapsis_argument_deg", orbit->periapsis_argument_deg);
    ep_json_set_number(elements, "true_anomaly_deg", orbit->true_anomaly_deg);
    cJSON *apsides = ep_json_set(json, "apsides", cJSON_CreateObject());
    ep_json_set_number(apsides, "periapsis", orbit->periapsis);
    ep_json_set_number(apsides, "apoapsis", orbit->apoapsis);
    ep_json_set_number(apsides, "period", orbit->period);
}

static void set_controls(cJSON *json, const ep_controls *controls)
{
    bool has_target = controls->target_entity != 0 || controls->target_body != NULL;
    if (ep_is_zero(controls->thrust) && ep_is_zero(controls->torque) && !controls->assist &&
        controls->hold == EP_HOLD_NONE && !has_target) {
        return;
    }
    cJSON *set = ep_json_set(json, "controls", cJSON_CreateObject());
    ep_json_set(set, "thrust", ep_json_vector(controls->thrust));
    ep_json_set(set, "torque", ep_json_vector(controls->torque));
    ep_json_set(set, "assist", cJSON_CreateBool(controls->assist));
    ep_json_set_text(set, "hold", ep_hold_names[controls->hold]);
    ep_json_set(set, "target",
                controls->target_entity ? ep_json_id(controls->target_entity) : ep_json_text(controls->target_body));
}

static void set_gait(cJSON *set, const ep_character_info *character)
{
    ep_json_set(set, "move", ep_json_vector(character->move));
    ep_json_set(set, "run", cJSON_CreateBool(character->run));
    ep_json_set_number(set, "yaw_deg", character->yaw_deg);
    ep_json_set_number(set, "pitch_deg", character->pitch_deg);
    ep_json_set(set, "grounded", cJSON_CreateBool(character->is_grounded));
}

static void set_character(cJSON *json, const ep_character_info *character, bool with_motion)
{
    cJSON *set = ep_json_set(json, "character", cJSON_CreateObject());
    if (with_motion) {
        set_gait(set, character);
    }
    ep_json_set_text(set, "seat", character->seat != NULL ? character->seat->name : NULL);
    ep_json_set(set, "carrying", character->carrying != 0 ? ep_json_id(character->carrying) : cJSON_CreateNull());
}

static cJSON *part_json(const ep_part_def *def, const ep_part_state *part)
{
    static const char *const PHASES[EP_PART_PHASE_COUNT] = {"at_stop", "moving", "blocked", "aimed"};
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "name", def->name);
    ep_json_set_text(json, "stop", def->stops[part->stop].name);
    ep_json_set_text(json, "state", PHASES[part->phase]);
    if (part->phase != EP_PART_AT_STOP) {
        cJSON *from = ep_json_set(json, "from", cJSON_CreateObject());
        ep_json_set(from, "position", ep_json_vector(part->position));
        ep_json_set(from, "orientation", ep_json_quaternion(part->orientation));
    }
    if (part->phase == EP_PART_MOVING) {
        ep_json_set_number(json, "since", (double)part->since);
        ep_json_set_number(json, "ticks", (double)part->ticks);
    }
    return json;
}

static void set_fittings(cJSON *json, const ep_entity_info *entity, bool with_motion)
{
    const ep_interior_def *interior = entity->class_def->interior;
    cJSON *doors =
        interior != NULL && interior->door_count > 0 ? ep_json_set(json, "open_doors", cJSON_CreateArray()) : NULL;
    for (size_t i = 0; doors != NULL && i < interior->door_count; i++) {
        if (entity->open_doors >> i & 1) {
            cJSON_AddItemToArray(doors, ep_json_text(interior->doors[i].name));
        }
    }
    cJSON *parts = with_motion && interior != NULL && interior->part_count > 0
                       ? ep_json_set(json, "parts", cJSON_CreateArray())
                       : NULL;
    for (size_t i = 0; parts != NULL && i < entity->part_count; i++) {
        cJSON_AddItemToArray(parts, part_json(&interior->parts[entity->parts[i].part], &entity->parts[i]));
    }
    if (entity->port != NULL) {
        ep_json_set_text(json, "port", entity->port);
        ep_json_set_text(json, "host_port", entity->host_port);
    }
    if (entity->class_def->kind == EP_CLASS_CHARACTER) {
        set_character(json, &entity->character, with_motion);
    }
}

static void set_weapons(cJSON *json, const ep_entity_info *entity)
{
    const ep_class_def *class = entity->class_def;
    cJSON *list = class->weapon_count > 0 ? ep_json_set(json, "weapons", cJSON_CreateArray()) : NULL;
    for (size_t i = 0; i < class->weapon_count; i++) {
        ep_weapon_state state = i < entity->weapon_count ? entity->weapons[i] : (ep_weapon_state){0};
        cJSON *weapon = cJSON_CreateObject();
        ep_json_set_text(weapon, "name", class->weapons[i].name);
        ep_json_set_number(weapon, "ready_at",
                           ep_instant_seconds(ep_at_tick(ep_instant_ceiling(state.ready)), entity->tick_hz));
        if (class->weapons[i].ammunition > 0) {
            ep_json_set_number(weapon, "ammunition", class->weapons[i].ammunition - state.spent);
        }
        if (!ep_is_zero(state.aim)) {
            ep_json_set(weapon, "aim", ep_json_vector(state.aim));
        }
        cJSON_AddItemToArray(list, weapon);
    }
}

static void set_labels(cJSON *json, const ep_entity_info *entity)
{
    if (entity->owner != NULL) {
        ep_json_set_text(json, "owner", entity->owner);
    }
    cJSON *access = entity->access != NULL ? ep_json_set(json, "access", cJSON_CreateArray()) : NULL;
    for (const char *line = entity->access; line != NULL && *line != '\0'; line += strcspn(line, "\n") + 1) {
        char account[EP_MAX_NAME_BYTES + 1];
        ep_format(account, sizeof account, "%.*s", (int)strcspn(line, "\n"), line);
        cJSON_AddItemToArray(access, ep_json_text(account));
    }
    const char *const data[][2] = {{"data", entity->game.data},
                                   {"owner_data", entity->game.owner_data},
                                   {"server_data", entity->game.server_data}};
    for (size_t i = 0; i < sizeof data / sizeof *data; i++) {
        if (data[i][1] != NULL) {
            ep_json_set(json, data[i][0], cJSON_CreateRaw(data[i][1]));
        }
    }
}

static cJSON *identity_of(const ep_entity_info *entity)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set(json, "id", ep_json_id(entity->id));
    ep_json_set_text(json, "name", entity->name);
    ep_json_set_text(json, "class", entity->class_name);
    return json;
}

cJSON *ep_entity_facts_json(const ep_entity_info *entity)
{
    cJSON *json = identity_of(entity);
    set_fittings(json, entity, false);
    set_labels(json, entity);
    return json;
}

cJSON *ep_entity_json(const ep_entity_info *entity)
{
    cJSON *json = identity_of(entity);
    ep_json_set_text(json, "frame", entity->frame);
    ep_json_set_text(json, "motion", ep_motion_name(entity->motion));
    set_pose(json, &entity->pose);
    if (entity->has_orbit) {
        set_orbit(json, &entity->orbit);
    }
    if (!isnan(entity->propellant)) {
        ep_json_set_number(json, "propellant", entity->propellant);
    }
    set_controls(json, &entity->controls);
    if (entity->autopilot.mode != EP_AUTOPILOT_UNSET) {
        cJSON *autopilot = ep_json_set(json, "autopilot", cJSON_CreateObject());
        ep_json_set_text(autopilot, "mode", ep_autopilot_mode_names[entity->autopilot.mode]);
        ep_json_set_text(autopilot, "stage", entity->autopilot.stage);
        ep_json_set(autopilot, "target",
                    entity->autopilot.target != 0 ? ep_json_id(entity->autopilot.target) : cJSON_CreateNull());
    }
    set_fittings(json, entity, true);
    set_weapons(json, entity);
    if (entity->extra_mass > 0) {
        ep_json_set_number(json, "extra_mass", entity->extra_mass);
    }
    if (entity->thrust_scale != 1) {
        ep_json_set_number(json, "thrust_scale", entity->thrust_scale);
    }
    if (entity->torque_scale != 1) {
        ep_json_set_number(json, "torque_scale", entity->torque_scale);
    }
    set_labels(json, entity);
    return json;
}

cJSON *ep_frame_json(const ep_frame_info *frame)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "id", frame->id);
    ep_json_set_text(json, "parent", frame->parent[0] != '\0' ? frame->parent : NULL);
    ep_json_set_text(json, "kind", ep_frame_kind_name(frame->kind));
    set_pose(json, &frame->pose);
    if (frame->kind == EP_FRAME_SECTOR || frame->kind == EP_FRAME_SYSTEM) {
        ep_json_set(json, "sector", ep_json_vector(frame->sector));
        ep_json_set(json, "offset", ep_json_vector(frame->offset));
    }
    if (frame->orbit_gm > 0) {
        ep_json_set_number(json, "orbit_gm", frame->orbit_gm);
    }
    if (frame->body != NULL) {
        ep_json_set_text(json, "name", frame->body->name);
        ep_json_set_number(json, "radius", frame->body->radius);
        ep_json_set_number(json, "gm", frame->body->gm);
        ep_json_set_number(json, "sphere", frame->sphere);
    }
    return json;
}

cJSON *ep_message_json(const ep_error *error)
{
    ep_error located = *error;
    ep_error_locate(&located, "");
    return ep_json_text(located.message);
}

static void set_game_data(cJSON *json, const char *data)
{
    if (data != NULL) {
        ep_json_set(json, "data", cJSON_CreateRaw(data));
    }
}

static void set_details(cJSON *json, const ep_event *event)
{
    if (event->name != NULL) {
        ep_json_set_text(json, event->kind == EP_EVENT_SCRIPT_FAILED ? "handler" : "name", event->name);
    }
    if (event->traceback != NULL) {
        ep_json_set_text(json, "traceback", event->traceback);
    }
    set_game_data(json, event->data);
    if (event->account[0] != '\0') {
        ep_json_set_text(json, "account", event->account);
    }
    if (event->kind == EP_EVENT_FRAME_CHANGED || event->kind == EP_EVENT_TELEPORTED) {
        ep_json_set_text(json, "from", event->from);
        ep_json_set_text(json, "to", event->frame);
    }
    if (event->other != 0) {
        ep_json_set(json, "other", ep_json_id(event->other));
    }
    if (event->part != NULL) {
        ep_json_set_text(json, "part", event->part);
    }
    if (event->stop != NULL) {
        ep_json_set_text(json, "stop", event->stop);
    }
    if (event->kind == EP_EVENT_COLLISION) {
        ep_json_set(json, "point", ep_json_vector(event->point));
        ep_json_set(json, "normal", ep_json_vector(event->normal));
    }
    if (event->maneuver != 0) {
        ep_json_set(json, "maneuver", ep_json_id(event->maneuver));
    }
    if (event->kind == EP_EVENT_BURN || event->kind == EP_EVENT_BURN_STARTED) {
        ep_json_set(json, "delta_v", ep_json_vector(event->delta_v));
    }
    if (event->kind == EP_EVENT_LANDED || event->kind == EP_EVENT_COLLISION || event->kind == EP_EVENT_DESTROYED) {
        ep_json_set_number(json, "speed", event->speed);
    }
    if (event->kind == EP_EVENT_REPLAY_GRANTED) {
        ep_json_set_number(json, "seconds", event->seconds);
    }
    if (event->kind == EP_EVENT_COMMAND_FAILED || event->kind == EP_EVENT_PATCHED) {
        ep_json_set_text(json, "method", ep_command_types[event->method].name);
    }
    if (event->mode != EP_AUTOPILOT_UNSET) {
        ep_json_set_text(json, "mode", ep_autopilot_mode_names[event->mode]);
    }
    if (event->error.reason != EP_OK) {
        ep_json_set_text(json, "reason", ep_reason_name(event->error.reason));
        ep_json_set(json, "message", ep_message_json(&event->error));
    }
}

cJSON *ep_event_json(const ep_event *event, int tick_hz)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "event", ep_event_name(event->kind));
    ep_json_set_number(json, "seq", (double)event->seq);
    ep_json_set_number(json, "tick", (double)event->at.tick);
    ep_json_set_number(json, "time", ep_instant_seconds(event->at, tick_hz));
    if (event->entity != 0) {
        ep_json_set(json, "entity", ep_json_id(event->entity));
    }
    if (ep_is_shot_event(event)) {
        ep_set_shot_details(json, event);
        return json;
    }
    set_details(json, event);
    if (event->entity != 0 && event->to == NULL) {
        ep_json_set_text(json, "frame", event->frame);
        ep_json_set(json, "position", ep_json_vector(event->position));
        ep_json_set(json, "velocity", ep_json_vector(event->velocity));
    }
    return json;
}

cJSON *ep_data_json(const ep_data_info *data)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "key", data->key);
    ep_json_set(json, "value", cJSON_CreateRaw(data->value));
    ep_json_set(json, "public", cJSON_CreateBool(data->is_public));
    return json;
}

cJSON *ep_timer_json(const ep_timer_info *timer)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "name", timer->name);
    ep_json_set_number(json, "time", timer->time);
    if (timer->every > 0) {
        ep_json_set_number(json, "every", timer->every);
    }
    set_game_data(json, timer->data);
    return json;
}

cJSON *ep_maneuver_json(const ep_maneuver_info *maneuver)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set(json, "id", ep_json_id(maneuver->id));
    ep_json_set(json, "trigger", ep_encode(&ep_trigger_schema, &maneuver->trigger));
    ep_json_set(json, "delta_v", ep_encode(&ep_delta_v_schema, &maneuver->delta_v));
    ep_json_set(json, "finite", cJSON_CreateBool(maneuver->finite));
    ep_json_set_number(json, "due", maneuver->due);
    ep_json_set_number(json, "remaining", maneuver->remaining);
    return json;
}

cJSON *ep_system_json(const ep_system_info *system)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "frame", system->frame);
    ep_json_set_text(json, "name", system->name);
    ep_json_set(json, "position", ep_json_vector(system->position));
    ep_json_set_number(json, "distance", system->distance);
    ep_json_set_number(json, "gm", system->gm);
    ep_json_set_number(json, "radius", system->radius);
    ep_json_set_number(json, "reach", system->reach);
    return json;
}

static cJSON *segment_json(const ep_segment *segment)
{
    static const char *const ENDS[EP_END_COUNT] = {"burn", "frame_change", "descent", "duration", "settled", "limit"};
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "frame", segment->frame);
    ep_json_set_number(json, "start_time", segment->start_time);
    ep_json_set(json, "position", ep_json_vector(segment->position));
    ep_json_set(json, "velocity", ep_json_vector(segment->velocity));
    if (segment->has_orbit) {
        set_orbit(json, &segment->orbit);
    }
    ep_json_set_text(json, "end", ENDS[segment->end]);
    ep_json_set_number(json, "end_time", segment->end_time);
    ep_json_set(json, "end_position", ep_json_vector(segment->end_position));
    ep_json_set(json, "end_velocity", ep_json_vector(segment->end_velocity));
    if (segment->maneuver != 0) {
        ep_json_set(json, "maneuver", ep_json_id(segment->maneuver));
    }
    return json;
}

cJSON *ep_path_json(const ep_path *path)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *segments = ep_json_set(json, "segments", cJSON_CreateArray());
    for (size_t i = 0; i < path->count; i++) {
        cJSON_AddItemToArray(segments, segment_json(&path->segments[i]));
    }
    return json;
}

static cJSON *warning_json(const ep_plan_warning *warning)
{
    static const char *const KINDS[EP_WARNING_KIND_COUNT] = {"descent", "sphere", "hull", "unchecked"};
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "kind", KINDS[warning->kind]);
    ep_json_set_number(json, "time", warning->time);
    ep_json_set_text(json, "message", warning->message);
    return json;
}

cJSON *ep_plan_json(const ep_plan *plan, ep_id entity)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *maneuvers = ep_json_set(json, "maneuvers", cJSON_CreateArray());
    ep_id_text id = ep_id_as_text(entity);
    for (size_t i = 0; i < plan->burn_count; i++) {
        ep_maneuver_add add = {.entity = id.text,
                               .trigger = {.time = &plan->burns[i].time},
                               .delta_v = {.vector = &plan->burns[i].delta_v}};
        cJSON_AddItemToArray(maneuvers, ep_encode(&ep_command_types[EP_MANEUVER_ADD].params, &add));
    }
    ep_json_set_number(json, "delta_v", plan->delta_v);
    ep_json_set_number(json, "arrival_time", plan->arrival_time);
    ep_json_set_number(json, "miss", plan->miss);
    cJSON *warnings = ep_json_set(json, "warnings", cJSON_CreateArray());
    for (size_t i = 0; i < plan->warning_count; i++) {
        cJSON_AddItemToArray(warnings, warning_json(&plan->warnings[i]));
    }
    return json;
}

cJSON *ep_moment_json(ep_world *world)
{
    char hash[17];
    ep_format(hash, sizeof hash, "%016" PRIx64, ep_world_hash(world));
    cJSON *json = cJSON_CreateObject();
    ep_json_set_number(json, "tick", (double)ep_world_tick(world));
    ep_json_set_number(json, "time", ep_world_time(world));
    ep_json_set_text(json, "hash", hash);
    return json;
}
