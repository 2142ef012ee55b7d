// The command that changes what the game says of an entity: its name, owner, access list, load, damage and data.
#include <string.h>

#include "sim/base/error.h"
#include "sim/base/merge_patch.h"
#include "sim/base/text.h"
#include "sim/commands/appliers.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/tick.h"

/// NULL leaves the text as it is, and empty text clears it.
static void replace(char **text, const char *wanted)
{
    if (wanted != NULL) {
        char *copy = wanted[0] != '\0' ? ep_text_copy(wanted) : NULL;
        free(*text);
        *text = copy;
    }
}

char *ep_account_lines(const ep_name *accounts, size_t count)
{
    ep_bytes lines = {0};
    for (size_t i = 0; i < count; i++) {
        ep_put_bytes(&lines, accounts[i].name, strlen(accounts[i].name));
        ep_put_bytes(&lines, "\n", 1);
    }
    ep_put_bytes(&lines, "", 1);
    return (char *)lines.items;
}

void ep_label(ep_entity *entity, const ep_name *access, size_t access_count, const ep_game_data *game)
{
    if (access == NULL && game->data == NULL && game->owner_data == NULL && game->server_data == NULL) {
        return;
    }
    replace(&ep_edit_cold(entity)->data, game->data);
    replace(&ep_edit_cold(entity)->owner_data, game->owner_data);
    replace(&ep_edit_cold(entity)->server_data, game->server_data);
    if (access != NULL) {
        char *lines = ep_account_lines(access, access_count);
        replace(&ep_edit_cold(entity)->access, lines);
        free(lines);
    }
}

static bool is_change(const char *present, const char *wanted)
{
    return wanted != NULL && strcmp(present != NULL ? present : "", wanted) != 0;
}

/// The entity's data, or that which is given with the merge, once that is done. The caller frees it.
static char *merged_data(const ep_entity *entity, const ep_entity_set *set, ep_error *error)
{
    const char *data = set->game.data != NULL ? set->game.data : entity->cold->data;
    char *merged = ep_merge_patch(data != NULL && data[0] != '\0' ? data : NULL, set->merge);
    if (merged == NULL) {
        ep_error_set(error, EP_INVALID_PARAMS, "merge", "it and the entity's data must be JSON, at most %d deep",
                     EP_MAX_DATA_DEPTH);
    } else if (strlen(merged) > EP_MAX_DATA_BYTES) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "merge", "the data would be %zu bytes long, and the limit is %d",
                     strlen(merged), EP_MAX_DATA_BYTES);
        free(merged);
        return NULL;
    }
    return merged;
}

/// What is left of a game's subtractions, such as 1 - 0.9 - 0.1, counts as 0.
static double scale_of(const double *wanted, double present)
{
    if (wanted == NULL) {
        return present;
    }
    return *wanted >= EP_MIN_ENGINE_SCALE ? *wanted : 0;
}

static void set_scales(ep_state *state, ep_entity *entity, const ep_entity_set *set)
{
    double thrust = scale_of(set->thrust_scale, ep_thrust_scale(entity));
    double torque = scale_of(set->torque_scale, ep_torque_scale(entity));
    ep_entity_cold *cold = ep_edit_cold(entity);
    cold->is_scaled = thrust != 1 || torque != 1;
    cold->thrust_scale = cold->is_scaled ? thrust : 0;
    cold->torque_scale = cold->is_scaled ? torque : 0;
    if (torque == 0) {
        ep_unlock(state, entity, ep_now(state));
    }
}

bool ep_apply_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_entity_set *set = &command->params.set;
    ep_state *state = &world->state;
    ep_entity *entity = ep_find_to_change(world, set->entity, "entity", error);
    *created = 0;
    if (entity == NULL || !ep_check_tanks(set->propellant, entity->class, error) ||
        (is_change(entity->name, set->name) && set->name[0] != '\0' &&
         !ep_check_entity_name(world, set->name, error))) {
        return false;
    }
    char *merged = set->merge != NULL ? merged_data(entity, set, error) : NULL;
    if (set->merge != NULL && merged == NULL) {
        return false;
    }
    if (is_change(entity->cold->owner, set->owner)) {
        entity->is_avatar = entity->is_present = ep_edit_cold(entity)->is_left_behind = false;
    }
    ep_entities_unindex_labels(&state->entities, entity);
    replace(&entity->name, set->name);
    replace(&ep_edit_cold(entity)->owner, set->owner);
    ep_edit_cold(entity)->relabellings++;
    ep_label(entity, set->access, set->access_count, &set->game);
    ep_entities_index_labels(&state->entities, entity);
    replace(&ep_edit_cold(entity)->data, merged);
    free(merged);
    ep_mark_dirty(state, entity);
    if (set->propellant != NULL || set->extra_mass != NULL || set->thrust_scale != NULL || set->torque_scale != NULL) {
        set_scales(state, entity, set);
        if (set->propellant != NULL) {
            entity->propellant = *set->propellant + 0;
        }
        ep_edit_cold(entity)->extra_mass = set->extra_mass != NULL ? *set->extra_mass + 0 : entity->cold->extra_mass;
        ep_wake(state, entity);
        ep_settle(state, entity);
    }
    return true;
}
