#include "sim/world/authority.h"

#include <inttypes.h>
#include <string.h>

#include "sim/base/error.h"
#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/turrets.h"
#include "sim/state/parts.h"
#include "sim/world/commands.h"
#include "sim/world/internal.h"
#include "sim/world/player_burns.h"

bool ep_world_is_commanded_by(const ep_world *world, ep_id entity, const char *account)
{
    const ep_entity *found = ep_entities_get(&world->state.entities, entity);
    return found != NULL && ep_is_commanded_by(found, account);
}

bool ep_world_shows_entity(const ep_world *world, const char *account, ep_id entity)
{
    const ep_entity *found = ep_entities_get(&world->state.entities, entity);
    return found != NULL && ep_is_shown_to(&world->state, account, found);
}

bool ep_world_shows_plans(const ep_world *world, const char *account, ep_id entity)
{
    const ep_entity *found = ep_entities_get(&world->state.entities, entity);
    return found != NULL && ep_are_plans_shown_to(&world->state, account, found);
}

void ep_world_ask_as(ep_world *world, const char *account)
{
    world->state.asker = account;
}

static bool shows_frame(ep_world *world, const char *account, const char *reference)
{
    if (!ep_names_interior(reference)) {
        return true;
    }
    ep_frame *frame = ep_frame_named(world, reference, "", &(ep_error){0});
    return frame != NULL && ep_is_open_to(&world->state, account, frame);
}

/// The world's own message would tell what is hidden from what is absent, and give away a name in its hint.
static bool check_name(ep_world *world, const char *account, const ep_field *field, const char *name, ep_error *error)
{
    if (field->meaning == EP_MEANS_PUBLIC) {
        return true;
    }
    if (field->meaning == EP_MEANS_FRAME) {
        return shows_frame(world, account, name) ||
               EP_FAIL(error, EP_UNKNOWN_FRAME, field->key, "no frame \"%s\" that you can see into", name);
    }
    const ep_entity *entity = ep_entities_lookup(&world->state.entities, name);
    bool is_shown = entity != NULL && ep_is_shown_to(&world->state, account, entity);
    if (entity == NULL && field->meaning == EP_MEANS_TARGET) {
        is_shown = name[0] == '\0' || ep_find_body(&world->directory, name, field->key, error) != NULL;
    }
    return is_shown || EP_FAIL(error, EP_UNKNOWN_ENTITY, field->key, "no entity \"%s\" that you can see", name);
}

static bool check_names(ep_world *world, const char *account, const ep_schema *schema, const void *object,
                        ep_error *error)
{
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const char *value = ep_field_value(field, object);
        if (value != NULL && field->type == EP_TYPE_TEXT && !check_name(world, account, field, value, error)) {
            return false;
        }
        size_t count = field->type == EP_TYPE_LIST ? ep_field_count(field, object) : 1;
        for (size_t i = 0; value != NULL && field->schema != NULL && i < count; i++) {
            if (!check_names(world, account, field->schema, value + i * field->schema->size, error)) {
                return field->type == EP_TYPE_LIST ? EP_WITHIN(error, "%s[%zu]", field->key, i)
                                                   : EP_WITHIN(error, "%s", field->key);
            }
        }
    }
    return true;
}

bool ep_world_check_sight(ep_world *world, const char *account, const ep_schema *schema, const void *params,
                          ep_error *error)
{
    ep_enter(world);
    return account == NULL || schema->field_count == 0 || check_names(world, account, schema, params, error);
}

/// What nobody owns, anybody may use. What is missing is left for the command itself to report.
static bool check_use(const ep_entity *entity, const char *account, ep_error *error)
{
    return entity == NULL || entity->cold->owner == NULL || ep_is_commanded_by(entity, account) ||
           ep_is_granted(entity, account) ||
           EP_FAIL(error, EP_FORBIDDEN, "", "you are not on the access list of entity %" PRIu64, entity->id);
}

/// Someone else's door or bolt has to be worked by hand.
static bool check_handling(const ep_state *state, const ep_entity *entity, const char *account,
                           const ep_command *command, ep_error *error)
{
    ep_frame *frame = entity->course.frame;
    ep_box_def handle = {.position = ep_point_at(state, entity, ep_now(state)).position, .size = entity->class->size};
    size_t door;
    if (command->method == EP_DOOR_SET) {
        if (!ep_find_part(entity->class, ep_doors_of(entity->class), command->params.door_set.door, "door", &door,
                          error)) {
            return false;
        }
        frame = &entity->interior->frame;
        handle = entity->class->interior->doors[door].closed;
    }
    return check_use(entity, account, error) &&
           (ep_is_beside(state, account, frame, handle.position, ep_length(handle.size) / 2) ||
            EP_FAIL(error, EP_FORBIDDEN, "entity", "it is not yours, and you have no character beside it"));
}

/// Someone else's part is worked from beside it, or from beside the stop that it is called to.
static bool check_calling(const ep_state *state, const ep_entity *hull, const char *account, const ep_part_move *move,
                          ep_error *error)
{
    size_t part;
    size_t stop;
    if (!check_use(hull, account, error) || !ep_find_stop(hull->class, move->part, move->stop, &part, &stop, error)) {
        return false;
    }
    const ep_part_model *model = &ep_model_of(hull->class)->parts[part];
    ep_frame *frame = &hull->interior->frame;
    ep_vec3 now = ep_part_pose(hull, part, state->tick, ep_state_hz(state)).position;
    return ep_is_beside(state, account, frame, now, model->geometry.extent) ||
           ep_is_beside(state, account, frame, model->stops[stop].position, model->geometry.extent) ||
           EP_FAIL(error, EP_FORBIDDEN, "entity",
                   "it is not yours, and you have no character beside that part or its stop");
}

/// What a command asks of the entities that it names besides its own.
static bool check_details(const ep_world *world, const ep_entity *entity, const char *account,
                          const ep_command *command, ep_error *error)
{
    const ep_entity_table *entities = &world->state.entities;
    switch (command->method) {
    case EP_CHARACTER_SIT:
        return check_use(ep_host_of(entity->course.frame), account, error);
    case EP_CHARACTER_PICK_UP:
        return check_use(ep_entities_lookup(entities, command->params.pick_up.prop), account, error);
    case EP_AUTOPILOT_SET: {
        const ep_autopilot_set *set = &command->params.autopilot_set;
        bool boards = set->target != NULL && (set->mode == EP_AUTOPILOT_DOCK || set->mode == EP_AUTOPILOT_LAND);
        return !boards || check_use(ep_entities_lookup(entities, set->target), account, error);
    }
    case EP_HULL_DOCK:
        return check_use(ep_entities_lookup(entities, command->params.dock.target), account, error);
    default:
        return true;
    }
}

/// A turret answers only to its seat, even against the hull's owner.
static bool check_firing(const ep_entity *entity, const char *account, const ep_weapon_fire *fire, ep_error *error)
{
    size_t weapon;
    if (fire->outcome != NULL || fire->account != NULL) {
        return EP_FAIL(error, EP_FORBIDDEN, fire->outcome != NULL ? "outcome" : "account", "only an admin may give it");
    }
    if (!ep_find_part(entity->class, ep_weapons_of(entity->class), fire->weapon, "weapon", &weapon, error)) {
        return false;
    }
    const char *seat = entity->class->weapons[weapon].seat;
    if (seat == NULL) {
        return ep_is_commanded_by(entity, account) ||
               EP_FAIL(error, EP_FORBIDDEN, "entity", "you neither own nor pilot \"%s\"", fire->entity);
    }
    const ep_entity *gunner = ep_gunner_of(entity, weapon);
    return (gunner != NULL && ep_is_owned_by(gunner, account)) ||
           EP_FAIL(error, EP_FORBIDDEN, "weapon", "you have no character in the seat \"%s\"", seat);
}

/// Nearly every command of a player's is such. It names nothing else that could be hidden.
static bool steers_own_entity(const ep_state *state, const char *account, const ep_command *command)
{
    const char *subject = NULL;
    if (command->method == EP_CHARACTER_CONTROL) {
        subject = command->params.character_control.entity;
    } else if (command->method == EP_ENTITY_CONTROL && command->params.control.target == NULL) {
        subject = command->params.control.entity;
    }
    const ep_entity *entity = subject != NULL ? ep_entities_lookup(&state->entities, subject) : NULL;
    if (entity == NULL) {
        return false;
    }
    // All of this is about to be needed, and would otherwise be waited for a line at a time.
    ep_prefetch_entity(entity);
    ep_prefetch(&entity->cold->walk);
    ep_prefetch(&entity->cold->autopilot);
    ep_prefetch(&entity->cold->parts.count);
    return ep_is_owned_by(entity, account) && ep_is_shown_to(state, account, entity);
}

bool ep_world_permits(ep_world *world, const char *account, const ep_command *command, ep_error *error)
{
    const ep_state *state = &world->state;
    const ep_command_type *type = &ep_command_types[command->method];
    if (type->access == EP_ACCESS_ADMIN) {
        return EP_FAIL(error, EP_FORBIDDEN, "", "only an admin may call %s", type->name);
    }
    if (command->method == EP_PLAYER_SPAWN && command->params.player.spawn != NULL) {
        return EP_FAIL(error, EP_FORBIDDEN, "spawn", "only an admin may choose what a player gets, or where");
    }
    if (!ep_schema_check(&type->params, &command->params, error)) {
        return false;
    }
    if (steers_own_entity(state, account, command)) {
        return true;
    }
    if (!ep_world_check_sight(world, account, &type->params, &command->params, error)) {
        return false;
    }
    const char *subject = ep_field_value(&type->params.fields[0], &command->params);
    if (type->access == EP_ACCESS_PLAYER) {
        return strcmp(subject, account) == 0 || EP_FAIL(error, EP_FORBIDDEN, "account", "that is not your account");
    }
    const ep_entity *entity = ep_entities_find(&state->entities, subject, "entity", error);
    if (entity != NULL && command->method == EP_WEAPON_FIRE && entity->class->weapon_count > 0) {
        return check_firing(entity, account, &command->params.weapon_fire, error);
    }
    if (entity == NULL || ep_is_commanded_by(entity, account)) {
        return entity != NULL && check_details(world, entity, account, command, error);
    }
    if (command->method == EP_PART_MOVE) {
        return check_calling(state, entity, account, &command->params.part_move, error);
    }
    if (command->method == EP_DOOR_SET || command->method == EP_PROP_BOLT) {
        return check_handling(state, entity, account, command, error);
    }
    return EP_FAIL(error, EP_FORBIDDEN, "entity", "you neither own nor pilot \"%s\"", subject);
}

static bool apply_burn(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const char *subject =
        command->method == EP_MANEUVER_ADD ? command->params.maneuver_add.entity : command->params.maneuver_edit.entity;
    ep_entity *entity = ep_entities_lookup(&world->state.entities, subject);
    double paid_at = entity->cold->impulses_paid_at;
    if (!ep_check_player_burn(world, entity, command, &paid_at, error) ||
        !ep_world_apply(world, command, created, error)) {
        return false;
    }
    ep_edit_cold(entity)->impulses_paid_at = paid_at;
    return true;
}

bool ep_world_apply_for(ep_world *world, const char *account, const ep_command *command, ep_id *created,
                        ep_error *error)
{
    if (account == NULL) {
        return ep_world_apply(world, command, created, error);
    }
    bool is_burn = command->method == EP_MANEUVER_ADD || command->method == EP_MANEUVER_EDIT;
    world->caller = account;
    bool is_applied = ep_world_permits(world, account, command, error) &&
                      (is_burn ? apply_burn : ep_apply_checked)(world, command, created, error);
    world->caller = NULL;
    return is_applied;
}
