// The command that changes what the game says of an entity: its name, owner, access list, load and data.
#include <string.h>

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
    if (is_change(entity->cold->owner, set->owner)) {
        entity->is_avatar = entity->is_present = ep_edit_cold(entity)->is_left_behind = false;
    }
    ep_entities_unindex_labels(&state->entities, entity);
    replace(&entity->name, set->name);
    replace(&ep_edit_cold(entity)->owner, set->owner);
    ep_entities_index_labels(&state->entities, entity);
    ep_edit_cold(entity)->relabellings++;
    ep_label(entity, set->access, set->access_count, &set->game);
    ep_mark_dirty(state, entity);
    if (set->propellant != NULL || set->extra_mass != NULL) {
        if (set->propellant != NULL) {
            entity->propellant = *set->propellant + 0;
        }
        ep_edit_cold(entity)->extra_mass = set->extra_mass != NULL ? *set->extra_mass + 0 : entity->cold->extra_mass;
        ep_wake(state, entity);
        ep_settle(state, entity);
    }
    return true;
}
