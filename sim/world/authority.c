#include "sim/world/authority.h"

#include <inttypes.h>
#include <string.h>

#include "sim/base/error.h"
#include "sim/world/commands.h"
#include "sim/world/internal.h"
#include "sim/world/privacy.h"

static bool commands(const ep_entity *entity, const char *account)
{
    return ep_is_owned_by(entity, account) || ep_pilot_of(entity, account) != NULL;
}

bool ep_world_is_commanded_by(const ep_world *world, ep_id entity, const char *account)
{
    const ep_entity *found = ep_roster_get(&world->state.roster, entity);
    return found != NULL && commands(found, account);
}

bool ep_world_shows_entity(ep_world *world, const char *account, const char *entity)
{
    const ep_entity *found = ep_roster_lookup(&ep_enter(world)->roster, entity);
    return found != NULL && ep_is_shown_to(&world->state, account, found);
}

bool ep_world_shows_frame(ep_world *world, const char *account, const char *frame)
{
    ep_error error;
    const ep_state *state = ep_enter(world);
    ep_frame *found = ep_frame_named(world, frame, "", &error);
    return found == NULL || ep_is_open_to(state, account, found);
}

/// What nobody owns, anybody may use. What is missing is left for the command itself to report.
static bool check_use(const ep_entity *entity, const char *account, ep_error *error)
{
    return entity == NULL || entity->annex->owner == NULL || commands(entity, account) ||
           ep_is_granted(entity, account) ||
           EP_FAIL(error, EP_FORBIDDEN, "", "you are not on the access list of entity %" PRIu64, entity->id);
}

/// Someone else's door or bolt has to be worked by hand.
static bool check_handling(const ep_state *state, const ep_entity *entity, const char *account,
                           const ep_command *command, ep_error *error)
{
    ep_frame *frame = entity->course.frame;
    ep_box_def handle = {ep_point_at(state, entity, ep_now(state)).position, entity->class->size};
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

static bool check_finite(const ep_world *world, bool is_finite, ep_error *error)
{
    return is_finite || !world->definition.players.finite_burns ||
           EP_FAIL(error, EP_FORBIDDEN, "finite", "in this world a player's burn must be finite");
}

/// What a command asks of the entities that it names besides its own.
static bool check_details(const ep_world *world, const ep_entity *entity, const char *account,
                          const ep_command *command, ep_error *error)
{
    const ep_roster *roster = &world->state.roster;
    switch (command->method) {
    case EP_CHARACTER_SIT:
        return check_use(ep_host_of(entity->course.frame), account, error);
    case EP_CHARACTER_PICK_UP:
        return check_use(ep_roster_lookup(roster, command->params.pick_up.prop), account, error);
    case EP_HULL_DOCK:
        return check_use(ep_roster_lookup(roster, command->params.dock.target), account, error);
    case EP_MANEUVER_ADD:
        return check_finite(world, command->params.maneuver_add.finite, error);
    case EP_MANEUVER_EDIT: {
        const ep_maneuver_edit *edit = &command->params.maneuver_edit;
        const ep_maneuver *queued = ep_entity_maneuver(entity, edit->id);
        return check_finite(world, edit->finite != NULL ? *edit->finite : queued == NULL || queued->is_finite, error);
    }
    default:
        return true;
    }
}

bool ep_world_permits(ep_world *world, const char *account, const ep_command *command, ep_error *error)
{
    const ep_state *state = ep_enter(world);
    const ep_command_type *type = &ep_command_types[command->method];
    if (type->access == EP_ACCESS_ADMIN) {
        return EP_FAIL(error, EP_FORBIDDEN, "", "only an admin may call %s", type->name);
    }
    if (!ep_schema_check(&type->params, &command->params, error)) {
        return false;
    }
    const char *subject = ep_field_value(&type->params.fields[0], &command->params);
    if (type->access == EP_ACCESS_PLAYER) {
        return strcmp(subject, account) == 0 || EP_FAIL(error, EP_FORBIDDEN, "account", "that is not your account");
    }
    const ep_entity *entity = ep_roster_find(&state->roster, subject, "entity", error);
    if (entity == NULL || commands(entity, account)) {
        return entity != NULL && check_details(world, entity, account, command, error);
    }
    if (command->method == EP_DOOR_SET || command->method == EP_PROP_BOLT) {
        return check_handling(state, entity, account, command, error);
    }
    return EP_FAIL(error, EP_FORBIDDEN, "entity", "you neither own nor pilot \"%s\"", subject);
}
