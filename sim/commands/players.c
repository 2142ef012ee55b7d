// The commands that follow a player's coming and going.

#include "sim/commands/players.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/membership.h"

static ep_entity *avatar_of(const ep_world *world, const char *account)
{
    ep_entities owned = ep_entities_owned(&world->state.entities, account);
    EP_EACH (entity, &owned) {
        if ((*entity)->is_avatar) {
            return *entity;
        }
    }
    return NULL;
}

ep_id ep_world_player_entity(const ep_world *world, const char *account)
{
    const ep_entity *avatar = avatar_of(world, account);
    ep_entities owned = ep_entities_owned(&world->state.entities, account);
    ep_id oldest = 0;
    EP_EACH (entity, &owned) {
        if (oldest == 0 || (*entity)->id < oldest) {
            oldest = (*entity)->id;
        }
    }
    return avatar != NULL ? avatar->id : oldest;
}

const char *ep_world_present_player(const ep_world *world)
{
    EP_EACH (entry, &world->state.entities.entries) {
        if (entry->entity != NULL && entry->entity->is_present) {
            return entry->entity->cold->owner;
        }
    }
    return NULL;
}

bool ep_world_has_present_character(const ep_world *world, const char *account)
{
    ep_entities owned = ep_entities_owned(&world->state.entities, account);
    EP_EACH (entity, &owned) {
        if (ep_is_character(*entity) && !ep_is_absent(*entity)) {
            return true;
        }
    }
    return false;
}

const char *ep_world_player_of(const ep_world *world, ep_id entity, bool *is_away)
{
    const ep_entity *found = ep_entities_get(&world->state.entities, entity);
    if (found == NULL || !(found->is_avatar || ep_is_character(found))) {
        return NULL;
    }
    *is_away = found->is_avatar ? !found->is_present : ep_is_absent(found);
    return found->cold->owner;
}

static void set_present(ep_state *state, ep_entity *avatar, bool is_present)
{
    if (avatar != NULL) {
        ep_before_change(state, avatar);
        avatar->is_avatar = true;
        avatar->is_present = is_present;
        ep_mark_dirty(state, avatar);
    }
}

static void leave_characters_behind(ep_state *state, const char *account, bool is_left_behind)
{
    ep_entities owned = ep_entities_owned(&state->entities, account);
    EP_EACH (entity, &owned) {
        if (ep_is_character(*entity) && !(*entity)->is_avatar && (*entity)->cold->is_left_behind != is_left_behind) {
            ep_before_change(state, *entity);
            ep_edit_cold(*entity)->is_left_behind = is_left_behind;
            ep_mark_dirty(state, *entity);
        }
    }
}

static bool is_placed(const ep_placement *where)
{
    return where->frame != NULL || where->position != NULL || where->velocity != NULL || where->orbit != NULL ||
           where->surface != NULL;
}

static const void *either(const void *chosen, const void *usual)
{
    return chosen != NULL ? chosen : usual;
}

/// A place is taken whole from one or the other, since its keys exclude each other. Only the turning can be mixed in.
static ep_placement overlay_place(ep_placement chosen, ep_placement usual)
{
    if (is_placed(&chosen)) {
        return chosen;
    }
    if (chosen.orientation != NULL || chosen.rotation_deg != NULL) {
        usual.orientation = chosen.orientation;
        usual.rotation_deg = chosen.rotation_deg;
    }
    usual.angular_velocity = either(chosen.angular_velocity, usual.angular_velocity);
    return usual;
}

/// What the caller left out is as the world has it.
static ep_spawn overlay(const ep_spawn *chosen, const ep_spawn *usual)
{
    const ep_spawn *listed = chosen->access != NULL ? chosen : usual;
    return (ep_spawn){
        .name = chosen->name,
        .class_name = either(chosen->class_name, usual->class_name),
        .where = overlay_place(chosen->where, usual->where),
        // Another class has other tanks.
        .propellant = chosen->class_name != NULL ? chosen->propellant : either(chosen->propellant, usual->propellant),
        .access = listed->access,
        .access_count = listed->access_count,
        .game = {.data = either(chosen->game.data, usual->game.data),
                 .owner_data = either(chosen->game.owner_data, usual->game.owner_data),
                 .server_data = either(chosen->game.server_data, usual->game.server_data)},
    };
}

static bool move_avatar(ep_world *world, const ep_entity *avatar, ep_placement where, ep_error *error)
{
    ep_id_text id = ep_id_as_text(avatar->id);
    ep_command teleport = {.method = EP_ENTITY_TELEPORT, .params.teleport = {.entity = id.text, .where = where}};
    return ep_apply_teleport(world, &teleport, &(ep_id){0}, error);
}

bool ep_apply_player_spawn(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    static const ep_spawn NOTHING = {0};
    const char *account = command->params.player.account;
    const ep_spawn *chosen = command->params.player.spawn;
    const ep_spawn *usual = world->definition.players.spawn;
    const ep_entity *avatar = avatar_of(world, account);
    *created = avatar != NULL ? avatar->id : 0;
    if (chosen == NULL && (avatar != NULL || usual == NULL)) {
        return avatar != NULL || EP_FAIL(error, EP_WRONG_STATE, "", "this world has no \"players.spawn\"");
    }
    if (chosen != NULL && chosen->owner != NULL) {
        return EP_INVALID(error, "spawn.owner", "the player owns it, so leave it out");
    }
    ep_command spawn = {.method = EP_ENTITY_SPAWN,
                        .params.spawn = overlay(either(chosen, &NOTHING), either(usual, &NOTHING))};
    spawn.params.spawn.owner = account;
    if (avatar != NULL) {
        return move_avatar(world, avatar, spawn.params.spawn.where, error) || EP_WITHIN(error, "spawn");
    }
    if (!ep_apply_spawn(world, &spawn, created, error)) {
        return EP_WITHIN(error, "%s", chosen != NULL ? "spawn" : "players.spawn");
    }
    set_present(&world->state, ep_entities_get(&world->state.entities, *created), true);
    return true;
}

static void announce(ep_world *world, ep_event_kind kind, const char *account)
{
    const ep_entity *entity = ep_entities_get(&world->state.entities, ep_world_player_entity(world, account));
    ep_event *event = ep_raise(&world->state, kind, entity, ep_now(&world->state));
    ep_format(event->account, sizeof event->account, "%s", account);
}

bool ep_apply_player_join(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    (void)error;
    *created = 0;
    set_present(&world->state, avatar_of(world, command->params.player.account), true);
    leave_characters_behind(&world->state, command->params.player.account, false);
    announce(world, EP_EVENT_PLAYER_JOINED, command->params.player.account);
    return true;
}

/// Queued maneuvers, holds and autopilots go on, since they are the server's to fly.
static void let_go_of_controls(ep_state *state, ep_entity *entity, bool hovers)
{
    ep_control control = {.thrust = &EP_ZERO, .torque = &EP_ZERO};
    if (hovers && entity->cold->autopilot == NULL && ep_is_hull(entity) && entity->motion == EP_MOTION_FLYING &&
        ep_class_can_turn(entity->class)) {
        control.assist = &hovers;
        control.hold = EP_HOLD_SURFACE_UP;
    }
    if (control.assist != NULL || !ep_is_zero(entity->thrust) || !ep_is_zero(entity->torque)) {
        ep_set_controls(state, entity, &control);
    }
    if (!ep_is_zero(entity->cold->walk.move)) {
        ep_set_walk(state, entity, &(ep_character_control){.move = &EP_ZERO});
    }
}

static void release_all(ep_world *world, const char *account, bool hovers)
{
    ep_entities owned = ep_entities_owned(&world->state.entities, account);
    ep_entities commanded = {0};
    EP_EACH (entity, &owned) {
        ep_entity *host = ep_host_of((*entity)->course.frame);
        EP_PUSH(&commanded, *entity);
        if ((*entity)->motion == EP_MOTION_SEATED && host->class->interior->seats[(*entity)->cold->berth].pilot) {
            EP_PUSH(&commanded, host);
        }
    }
    ep_sort_by_id(&commanded);
    EP_EACH (entity, &commanded) {
        // A ship that its owner has lent stays with whoever is flying it.
        const ep_entity *pilot = ep_pilot_of(*entity, NULL);
        if (pilot == NULL || !pilot->is_present || ep_pilot_of(*entity, account) != NULL) {
            let_go_of_controls(&world->state, *entity, hovers);
        }
    }
    free(commanded.items);
}

bool ep_apply_player_leave(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_player *player = &command->params.player;
    const ep_players_def *rules = &world->definition.players;
    ep_entity *avatar = avatar_of(world, player->account);
    (void)error;
    *created = 0;
    if (rules->on_disconnect != EP_DISCONNECT_UNCHANGED) {
        release_all(world, player->account, rules->on_disconnect == EP_DISCONNECT_HOVER);
    }
    set_present(&world->state, avatar, false);
    leave_characters_behind(&world->state, player->account, true);
    announce(world, EP_EVENT_PLAYER_LEFT, player->account);
    if (avatar != NULL && (rules->remove_absent || player->forget)) {
        ep_raise(&world->state, EP_EVENT_REMOVED, avatar, ep_now(&world->state));
        ep_retire(&world->state, avatar);
    }
    return true;
}
