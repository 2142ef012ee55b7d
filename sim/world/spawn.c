// The commands that bring an entity into the world and take it out.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/rules/activity.h"
#include "sim/rules/landing.h"
#include "sim/rules/membership.h"
#include "sim/rules/tick.h"
#include "sim/world/placement.h"

static bool check_name(const ep_world *world, const char *name, ep_error *error)
{
    if (name == NULL) {
        return true;
    }
    if (!ep_check_name(name, error)) {
        return false;
    }
    if (ep_authored_body(&world->directory, name) != NULL) {
        return EP_FAIL(error, EP_NAME_TAKEN, "name", "\"%s\" is the name of a body", name);
    }
    return ep_roster_lookup(&world->state.roster, name) == NULL ||
           EP_FAIL(error, EP_NAME_TAKEN, "name", "there is already an entity \"%s\"", name);
}

static bool check_propellant(const ep_spawn *spawn, const ep_class_def *class, ep_error *error)
{
    return spawn->propellant == NULL || *spawn->propellant <= class->propellant ||
           EP_INVALID(error, "propellant", "the tanks of a %s hold %.10g kg", class->name, class->propellant);
}

static uint64_t doors_open_at_first(const ep_class_def *class)
{
    uint64_t open = 0;
    for (size_t i = 0; i < ep_doors_of(class).count; i++) {
        open |= (uint64_t) class->interior->doors[i].starts_open << i;
    }
    return open;
}

static ep_entity *new_entity(ep_state *state, const ep_spawn *spawn, const ep_class_def *class,
                             const ep_placement *place)
{
    ep_entity *entity = EP_NEW(ep_entity);
    *entity = (ep_entity){
        .id = ++state->entities_made,
        .class = class,
        .name = ep_text_copy(spawn->name),
        .owner = ep_text_copy(spawn->owner),
        .data = ep_text_copy(spawn->data),
        .motion = place->is_landed               ? EP_MOTION_LANDED
                  : ep_has_contact(place->frame) ? EP_MOTION_MOVING
                                                 : EP_MOTION_COASTING,
        .course = {.epoch = ep_now(state), .point = ep_point_of(place->pose)},
        .attitude_epoch = ep_now(state),
        .attitude = {place->pose.orientation, place->pose.angular_velocity},
        .propellant = spawn->propellant != NULL ? *spawn->propellant : class->propellant,
        .hold = EP_HOLD_NONE,
        .open_doors = doors_open_at_first(class),
    };
    return entity;
}

static bool check_room(const ep_state *state, const ep_placement *place, ep_error *error)
{
    if (state->roster.living >= EP_MAX_ENTITIES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world holds at most %d entities", EP_MAX_ENTITIES);
    }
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
    const ep_class_def *class =
        ep_world_get_class(world, spawn->class_name != NULL ? spawn->class_name : "probe", error);
    ep_placement place = {0};
    if (class == NULL || !check_name(world, spawn->name, error) || !check_propellant(spawn, class, error) ||
        !ep_place_spawn(world, spawn, class, &place, error) || !check_room(state, &place, error)) {
        return false;
    }
    ep_entity *entity = new_entity(state, spawn, class, &place);
    ep_state_add(state, entity);
    ep_state_place(state, entity, place.frame);
    if (place.frame->kind == EP_FRAME_BODY_FIXED) {
        ep_set_down(state, entity, ep_body_of(place.frame), place.pose);
    }
    ep_resolve_newcomer(state, entity);
    ep_linger_in_company(state, entity);
    ep_settle(state, entity);
    *created = entity->id;
    return true;
}

bool ep_apply_remove(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    ep_entity *entity = ep_roster_find(&world->state.roster, command->params.subject.entity, "entity", error);
    if (entity != NULL) {
        ep_raise(&world->state, EP_EVENT_REMOVED, entity, ep_now(&world->state));
        ep_retire(&world->state, entity);
    }
    return entity != NULL;
}
