// The commands that bring an entity into the world, put it somewhere else, and take it out.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"
#include "sim/commands/placement.h"
#include "sim/rules/activity.h"
#include "sim/rules/disengage.h"
#include "sim/rules/landing.h"
#include "sim/rules/maneuver.h"
#include "sim/rules/membership.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/tick.h"
#include "sim/rules/zones.h"
#include <string.h>

static uint64_t doors_open_at_first(const ep_class_def *class)
{
    uint64_t open = 0;
    for (size_t i = 0; i < ep_doors_of(class).count; i++) {
        open |= (uint64_t) class->interior->doors[i].starts_open << i;
    }
    return open;
}

static ep_motion motion_at(const ep_spot *place)
{
    return place->is_landed ? EP_MOTION_LANDED : ep_has_contact(place->frame) ? EP_MOTION_MOVING : EP_MOTION_COASTING;
}

static void arrive(ep_state *state, ep_entity *entity, const ep_spot *place)
{
    if (place->frame->kind == EP_FRAME_BODY_FIXED) {
        ep_set_down(state, entity, ep_body_of(place->frame), place->pose);
    }
    ep_resolve_newcomer(state, entity);
    ep_disturb_zones(state, entity);
    ep_linger_in_company(state, entity);
}

static ep_entity *new_entity(ep_state *state, const ep_spawn *spawn, const ep_class_def *class, const ep_spot *place)
{
    ep_entity *entity = EP_NEW(ep_entity);
    *entity = (ep_entity){
        .id = ++state->entities_made,
        .class = class,
        .name = ep_text_copy(spawn->name),
        .cold = &ep_no_cold,
        .motion = motion_at(place),
        .course = {.epoch = ep_now(state), .point = ep_point_of(place->pose)},
        .attitude_epoch = ep_now(state),
        .attitude = {.orientation = place->pose.orientation, .angular_velocity = place->pose.angular_velocity},
        .propellant = spawn->propellant != NULL ? *spawn->propellant : class->propellant,
        .hold = EP_HOLD_NONE,
    };
    if (spawn->owner != NULL || doors_open_at_first(class) != 0) {
        ep_add_cold(entity,
                    &(ep_entity_cold){.owner = ep_text_copy(spawn->owner), .open_doors = doors_open_at_first(class)});
    }
    ep_label(entity, spawn->access, spawn->access_count, &spawn->game);
    return entity;
}

static bool check_room(const ep_state *state, const ep_spot *place, ep_error *error)
{
    return !ep_is_crowded(state, place->frame, place->pose.position) ||
           EP_FAIL(
               error, EP_LIMIT_EXCEEDED, "",
               "it is too crowded there: the limit is %d entities within %.0f m, or in one surface frame or interior",
               EP_MAX_CROWD, EP_VICINITY);
}

bool ep_apply_spawn(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_spawn *spawn = &command->params.spawn;
    ep_state *state = &world->state;
    if (state->entities.living >= EP_MAX_ENTITIES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world holds at most %d entities", EP_MAX_ENTITIES);
    }
    const ep_class_def *class =
        ep_world_get_class(world, spawn->class_name != NULL ? spawn->class_name : "probe", error);
    ep_spot place = {0};
    if (class == NULL || !ep_check_entity_name(world, spawn->name, error) ||
        !ep_check_tanks(spawn->propellant, class, error) ||
        !ep_find_place(world, &spawn->where, class, &place, error) || !check_room(state, &place, error)) {
        return false;
    }
    ep_entity *entity = new_entity(state, spawn, class, &place);
    ep_state_add(state, entity);
    ep_state_place(state, entity, place.frame);
    arrive(state, entity, &place);
    ep_settle(state, entity);
    *created = entity->id;
    return true;
}

bool ep_apply_teleport(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, command->params.teleport.entity, "entity", error);
    ep_spot place = {0};
    *created = 0;
    if (entity == NULL || !ep_find_place(world, &command->params.teleport.where, entity->class, &place, error) ||
        !check_room(state, &place, error)) {
        return false;
    }
    if (ep_is_hull(entity) && ep_host_of(place.frame) != NULL && !ep_can_board(entity, ep_host_of(place.frame))) {
        return EP_FAIL(error, EP_WRONG_STATE, "frame", "a hull cannot be inside itself, or nest more than %d deep",
                       EP_MAX_NESTING);
    }
    const ep_frame *from = entity->course.frame;
    ep_disturb_zones(state, entity);
    ep_wake_around(state, entity);
    ep_edit_cold(entity)->berth = ep_edit_cold(entity)->port = ep_edit_cold(entity)->contacts.count = 0;
    ep_edit_cold(entity)->sleep_time = 0;
    ep_edit_cold(entity)->walk.is_grounded = false;
    ep_set_pose(state, entity, motion_at(&place), place.frame, place.pose);
    arrive(state, entity, &place);
    memcpy(ep_raise(state, EP_EVENT_TELEPORTED, entity, ep_now(state))->from, from->id, sizeof from->id);
    ep_rearm(state, entity, ep_now(state));
    ep_upset_autopilot(entity);
    ep_settle(state, entity);
    return true;
}

static bool take_out(ep_world *world, const char *reference, ep_event_kind kind, ep_error *error)
{
    ep_entity *entity = ep_find_to_change(world, reference, "entity", error);
    if (entity != NULL) {
        ep_raise(&world->state, kind, entity, ep_now(&world->state));
        ep_retire(&world->state, entity);
    }
    return entity != NULL;
}

bool ep_apply_remove(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    return take_out(world, command->params.subject.entity, EP_EVENT_REMOVED, error);
}

bool ep_apply_destroy(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    return take_out(world, command->params.subject.entity, EP_EVENT_DESTROYED, error);
}
