// Queries about entities and their maneuvers.
#include "sim/query/entities.h"
#include "epicycle/query.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/character.h"
#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "sim/state/autopilot.h"

#include <inttypes.h>
#include <string.h>

bool ep_world_find_entity(const ep_world *world, const char *reference, ep_id *id, ep_error *error)
{
    const ep_entity *entity = ep_entities_find(&world->state.entities, reference, "entity", error);
    *id = entity != NULL ? entity->id : 0;
    return entity != NULL;
}

bool ep_world_has_entity(const ep_world *world, ep_id id)
{
    return ep_entities_get(&world->state.entities, id) != NULL;
}

ep_id ep_world_next_entity(const ep_world *world, ep_id after)
{
    const ep_entity *entity = ep_entities_next(&world->state.entities, after);
    return entity != NULL ? entity->id : 0;
}

static ep_controls controls_of(const ep_state *state, const ep_entity *entity)
{
    ep_id target =
        ep_entities_get(&state->entities, entity->cold->target_entity) != NULL ? entity->cold->target_entity : 0;
    return (ep_controls){.thrust = entity->thrust,
                         .torque = entity->torque,
                         .assist = entity->assist,
                         .hold = entity->hold,
                         .target_entity = target,
                         .target_body = entity->cold->target_body};
}

bool ep_world_get_entity(ep_world *world, ep_id id, const char *frame, ep_entity_info *info, ep_error *error)
{
    const ep_state *state = ep_enter(world);
    const ep_entity *entity = ep_entities_get(&state->entities, id);
    if (entity == NULL) {
        return EP_FAIL(error, EP_UNKNOWN_ENTITY, "entity", "no entity \"%" PRIu64 "\"", id);
    }
    world->universe.visits++;
    ep_course course = entity->course;
    ep_frame *wanted = frame != NULL ? ep_frame_named(world, frame, "frame", error) : course.frame;
    if (wanted == NULL) {
        return false;
    }
    *info = (ep_entity_info){
        .id = id,
        .name = entity->name,
        .class_name = entity->class->name,
        .owner = entity->cold->owner,
        .access = entity->cold->access,
        .game = {.data = entity->cold->data,
                 .owner_data = entity->cold->owner_data,
                 .server_data = entity->cold->server_data},
        .extra_mass = entity->cold->extra_mass,
        .thrust_scale = ep_thrust_scale(entity),
        .torque_scale = ep_torque_scale(entity),
        .motion = entity->motion,
        .pose = ep_reframe(ep_pose_at(state, entity, ep_now(state)), course.frame, wanted, ep_now(state)),
        .propellant = ep_class_needs_propellant(entity->class) ? entity->propellant : NAN,
        .controls = controls_of(state, entity),
        .class_def = entity->class,
        .open_doors = entity->cold->open_doors,
        .parts = entity->cold->parts.items,
        .part_count = entity->cold->parts.count,
        .weapons = entity->cold->weapons.items,
        .weapon_count = entity->cold->weapons.count,
        .tick_hz = ep_state_hz(&world->state),
    };
    if (ep_is_character(entity)) {
        info->character = ep_describe_character(state, entity);
    }
    const ep_autopilot *pilot = entity->cold->autopilot;
    if (pilot != NULL) {
        info->autopilot =
            (ep_autopilot_info){.mode = pilot->mode, .stage = ep_stage_names[pilot->stage], .target = pilot->target};
    }
    if (entity->motion == EP_MOTION_DOCKED) {
        info->port = entity->class->ports[entity->cold->port].name;
        info->host_port = ep_host_of(course.frame)->class->ports[entity->cold->berth].name;
    }
    memcpy(info->frame, wanted->id, sizeof info->frame);
    if (wanted != course.frame || !ep_course_is_conic(&course)) {
        course = ep_course_falling(wanted, ep_now(state), ep_point_of(info->pose));
    }
    info->has_orbit = ep_course_orbit(&course, info->pose.position, &info->orbit);
    return true;
}

static bool answers_to(const ep_entity *entity, const char *search)
{
    const char *const labels[] = {entity->name, entity->class->name, entity->cold->owner};
    for (size_t i = 0; i < EP_COUNT(labels); i++) {
        if (labels[i] != NULL && ep_text_contains_ignoring_case(labels[i], search)) {
            return true;
        }
    }
    ep_id id;
    return ep_parse_id(search, &id) && id == entity->id;
}

bool ep_world_scan_entities(ep_world *world, ep_filter *filter, const char *search, size_t budget, ep_id *ids,
                            size_t *count, ep_error *error)
{
    const ep_entity_table *entities = &ep_enter(world)->entities;
    const ep_frame *frame = ep_frame_named(world, filter->frame ? filter->frame : "universe", "frame", error);
    const ep_class_def *class =
        frame && filter->class_name ? ep_world_get_class(world, filter->class_name, error) : NULL;
    size_t capacity = *count;
    *count = 0;
    if (frame == NULL || (filter->class_name != NULL && class == NULL)) {
        return false;
    }
    size_t first = ep_entities_index_after(entities, filter->after);
    size_t next = first;
    for (; next < entities->entries.count && *count < capacity && next - first < budget; next++) {
        const ep_entity *entity = entities->entries.items[next].entity;
        if (entity != NULL && (class == NULL || entity->class == class) &&
            (filter->owner == NULL || ep_is_owned_by(entity, filter->owner)) &&
            (search == NULL || answers_to(entity, search)) && ep_frame_is_within(entity->course.frame, frame) &&
            ep_is_shown_to(&world->state, filter->viewer, entity)) {
            ids[(*count)++] = entity->id;
        }
        filter->after = entities->entries.items[next].id;
    }
    world->universe.visits += next - first;
    return true;
}

bool ep_world_list_entities(ep_world *world, const ep_filter *filter, ep_id *ids, size_t *count, ep_error *error)
{
    ep_filter scan = *filter;
    return ep_world_scan_entities(world, &scan, NULL, SIZE_MAX, ids, count, error);
}

ep_id ep_world_host_of(const ep_world *world, ep_id entity)
{
    const ep_entity *found = ep_entities_get(&world->state.entities, entity);
    const ep_entity *host = found != NULL ? ep_host_of(found->course.frame) : NULL;
    return host != NULL ? host->id : 0;
}

static ep_trigger trigger_of(const ep_armed_trigger *armed)
{
    return (ep_trigger){
        .at = (int)armed->kind < EP_AT_COUNT ? (ep_landmark)armed->kind : EP_AT_NO_LANDMARK,
        .time = armed->kind == EP_BY_TIME ? &armed->value : NULL,
        .true_anomaly_deg = armed->kind == EP_BY_ANOMALY ? &armed->value : NULL,
        .altitude = armed->kind == EP_BY_ALTITUDE ? &armed->value : NULL,
        .direction = armed->direction,
        .body = armed->body,
    };
}

bool ep_world_get_maneuver(const ep_world *world, ep_id entity, size_t index, ep_maneuver_info *info)
{
    const ep_entity *owner = ep_entities_get(&world->state.entities, entity);
    if (owner == NULL || index >= owner->maneuvers.count) {
        return false;
    }
    const ep_maneuver *maneuver = &owner->maneuvers.items[index];
    const ep_vec3 *parts = &maneuver->delta_v;
    *info = (ep_maneuver_info){
        .id = maneuver->id,
        .trigger = trigger_of(&maneuver->armed),
        .delta_v = maneuver->is_orbital
                       ? (ep_delta_v){.vector = NULL, .prograde = parts->x, .normal = parts->y, .radial = parts->z}
                       : (ep_delta_v){.vector = parts},
        .finite = maneuver->is_finite,
        .due = maneuver->due.tick != EP_NEVER ? ep_instant_seconds(maneuver->due, ep_world_tick_hz(world)) : NAN,
        .remaining = maneuver->id == owner->cold->burn.maneuver ? owner->cold->burn.remaining : NAN,
    };
    return true;
}
