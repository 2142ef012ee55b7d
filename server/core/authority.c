#include "server/core/authority.h"

#include <math.h>
#include <string.h>

#include "proto/json/records.h"
#include "server/core/methods.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/authority.h"

bool ep_check_denied(const ep_players_def *players, ep_error *error)
{
    ep_method command;
    for (size_t i = 0; i < players->denied_count; i++) {
        if (!ep_method_named(players->denied[i].name, &command) &&
            ep_query_named(players->denied[i].name, error) == NULL) {
            return EP_WITHIN(error, "players.denied[%zu]", i);
        }
    }
    return true;
}

bool ep_check_patch(const ep_command *command, ep_error *error)
{
    return command->method != EP_WORLD_SET || ep_check_denied(command->params.world_set.players, error);
}

bool ep_check_caller(const ep_core *core, const ep_session *session, const char *method, ep_access access,
                     ep_error *error)
{
    const ep_players_def *players = &ep_world_definition(core->world)->players;
    ep_role least = access == EP_ACCESS_ADMIN    ? EP_ROLE_ADMIN
                    : access == EP_ACCESS_ANYONE ? EP_ROLE_SPECTATOR
                                                 : EP_ROLE_PLAYER;
    for (size_t i = 0; i < players->denied_count && session->is_greeted; i++) {
        least = strcmp(players->denied[i].name, method) == 0 ? EP_ROLE_ADMIN : least;
    }
    return session->claims.role >= least ||
           EP_FAIL(error, EP_FORBIDDEN, "", "a %s may not call %s", ep_role_names[session->claims.role], method);
}

bool ep_check_rate(const ep_core *core, ep_session *session, double cost, ep_error *error)
{
    session->spent = fmax(session->spent - (core->now - session->spent_at) * EP_MAX_REQUESTS_PER_SECOND, 0);
    session->spent_at = core->now;
    if (session->claims.role != EP_ROLE_ADMIN && session->spent + cost > EP_MAX_REQUESTS_PER_SECOND) {
        return EP_FAIL(error, EP_RATE_LIMITED, "",
                       "the limit is %d requests a second, with each plan, path or patch counting as %d",
                       EP_MAX_REQUESTS_PER_SECOND, EP_COST_OF_PLANNING);
    }
    session->spent += cost;
    return true;
}

static bool names_entity(const char *key)
{
    return strcmp(key, "entity") == 0 || strcmp(key, "target") == 0 || strcmp(key, "prop") == 0 ||
           strcmp(key, "ignore") == 0;
}

/// The world's own message would give away the name of a hidden entity, in its hint.
static bool check_name(ep_world *world, const char *viewer, const char *key, const char *name, ep_error *error)
{
    ep_frame_info frame;
    bool is_frame = strcmp(key, "frame") == 0;
    bool is_body = strcmp(key, "target") == 0 &&
                   (name[0] == '\0' || ep_world_get_frame(world, name, (ep_instant){0}, &frame, error));
    if (is_frame && (ep_text_after(name, "i:") != NULL || strchr(name, '/') != NULL)) {
        return (ep_world_get_frame(world, name, (ep_instant){0}, &frame, error) &&
                ep_world_shows_frame(world, viewer, name)) ||
               EP_FAIL(error, EP_UNKNOWN_FRAME, key, "no frame \"%s\" that you can see into", name);
    }
    return !names_entity(key) || is_body || ep_world_shows_entity(world, viewer, name) ||
           EP_FAIL(error, EP_UNKNOWN_ENTITY, key, "no entity \"%s\" that you can see", name);
}

bool ep_check_sight(const ep_core *core, const ep_session *session, const ep_schema *schema, const void *params,
                    ep_error *error)
{
    for (size_t i = 0; ep_viewer_of(session) != NULL && i < schema->field_count; i++) {
        const ep_field *field = &schema->fields[i];
        const char *name = field->type == EP_TYPE_TEXT ? ep_field_value(field, params) : NULL;
        if (name != NULL && !check_name(core->world, ep_viewer_of(session), field->key, name, error)) {
            return false;
        }
    }
    return true;
}

ep_entity_info ep_redacted(const ep_session *session, ep_entity_info entity)
{
    const char *viewer = ep_viewer_of(session);
    if (viewer != NULL) {
        entity.game.server_data = NULL;
        if (entity.owner == NULL || strcmp(entity.owner, viewer) != 0) {
            entity.game.owner_data = entity.access = NULL;
        }
    }
    return entity;
}

cJSON *ep_record_for(const ep_session *session, ep_entity_info entity)
{
    entity = ep_redacted(session, entity);
    return ep_entity_json(&entity);
}
