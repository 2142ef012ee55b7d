#include "server/rpc/dispatch.h"

#include <string.h>

#include "proto/json/codec.h"
#include "proto/wire/packet.h"
#include "server/rpc/denied.h"
#include "server/rpc/keys.h"
#include "server/rpc/methods.h"
#include "server/session/firing.h"
#include "server/session/permissions.h"
#include "server/session/referral.h"
#include "server/session/saving.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/cluster/addresses.h"
#include "sim/world/authority.h"

static bool has_own_key(const ep_schema *params)
{
    for (size_t i = 0; i < params->field_count; i++) {
        if (strcmp(params->fields[i].key, "key") == 0) {
            return true;
        }
    }
    return false;
}

/// A command with no `key` of its own may have one that is the server's concern, and never reaches the world.
static bool decode_keyed(const cJSON *params, ep_command *command, const char **key, ep_arena *arena, ep_error *error)
{
    const cJSON *given = has_own_key(&ep_command_types[command->method].params) ? NULL : ep_json_get(params, "key");
    *key = cJSON_GetStringValue(given);
    if (given == NULL) {
        return ep_decode_params(params, command, arena, error);
    }
    if (!ep_check_key(*key, error)) {
        return false;
    }
    cJSON *rest = cJSON_Duplicate(params, true);
    cJSON_DeleteItemFromObjectCaseSensitive(rest, "key");
    bool is_sound = ep_decode_params(rest, command, arena, error);
    cJSON_Delete(rest);
    return is_sound;
}

static bool check_for_cluster(ep_context *context, const ep_session *session, const ep_command *command,
                              ep_error *error)
{
    if (command->method != EP_PLAYER_SPAWN) {
        return true;
    }
    // Nobody may have a second entity, and no player may ask where another is.
    const char *account = command->params.player.account;
    bool may_ask = ep_viewer_of(session) == NULL || strcmp(account, session->claims.account) == 0;
    bool is_placed_by_admin = command->params.player.spawn != NULL && context->node != NULL &&
                              ep_player_forwarded_to(context, account) == NULL && ep_has_register(context->world);
    return !may_ask || is_placed_by_admin ||
           ep_check_player_is_here(context, account, ep_text_after(account, EP_GUEST_PREFIX) != NULL, error);
}

static bool carry_out(ep_context *context, const ep_session *session, const ep_command *command, ep_id *created,
                      ep_error *error)
{
    if (!ep_check_writable(context, error) || !ep_check_patch(command, error) ||
        !check_for_cluster(context, session, command, error)) {
        return false;
    }
    return command->method == EP_WEAPON_FIRE ? ep_submit_fire(context, session, command, created, error)
                                             : ep_submit(context, ep_viewer_of(session), command, created, error);
}

static uint64_t fingerprint_of(const ep_command *command)
{
    char *params = ep_json_finish(ep_encode_params(command));
    uint64_t hash = ep_request_hash(ep_command_types[command->method].name, params);
    free(params);
    return hash;
}

static bool carry_out_once(ep_context *context, const ep_session *session, const ep_command *command, const char *key,
                           ep_id *created, ep_error *error)
{
    const ep_idempotency_record *first = ep_find_key(context, session, key);
    uint64_t request = fingerprint_of(command);
    if (first != NULL) {
        *created = first->created;
        return ep_check_retry(first, request, error);
    }
    if (!carry_out(context, session, command, created, error)) {
        return false;
    }
    ep_remember_key(context, session,
                    (ep_idempotency_record){.key = key, .request = request, .created = *created, .ids = ""});
    return true;
}

static cJSON *run_command(ep_context *context, ep_session *session, ep_method method, const cJSON *params,
                          ep_arena *arena, ep_error *error)
{
    const ep_command_type *type = &ep_command_types[method];
    ep_command command = {.method = method};
    const char *key;
    ep_id created;
    if (!ep_check_rate(context, session, 1, error) ||
        !ep_check_caller(context, session, type->name, type->access, error) ||
        !decode_keyed(params, &command, &key, arena, error)) {
        return NULL;
    }
    if (!(key != NULL ? carry_out_once(context, session, &command, key, &created, error)
                      : carry_out(context, session, &command, &created, error))) {
        return NULL;
    }
    cJSON *result = cJSON_CreateObject();
    if (created != 0) {
        ep_json_set(result, "id", ep_json_id(created));
    }
    return result;
}

static cJSON *run_server_method(const ep_services *services, ep_session *session, const char *method,
                                const cJSON *params, ep_arena *arena, ep_job **job, ep_error *error)
{
    ep_context *context = services->context;
    const ep_server_method *type = ep_server_method_named(method, error);
    if (session->is_gone && type != NULL && !type->has_effects) {
        return cJSON_CreateObject();
    }
    // A method that there is not counts too.
    if (!ep_check_rate(context, session, type != NULL && type->is_costly ? EP_COST_OF_PLANNING : 1, error) ||
        type == NULL || !ep_check_caller(context, session, method, type->access, error)) {
        return NULL;
    }
    ep_call call = {.context = context,
                    .replicator = services->replicator,
                    .events = services->events,
                    .world = context->world,
                    .session = session,
                    .type = type,
                    .json = params,
                    .params = ep_arena_allocate(arena, type->params->size),
                    .error = error,
                    .job = job};
    bool is_sound = ep_decode(type->params, params, call.params, arena, error) &&
                    ep_world_check_sight(context->world, ep_viewer_of(session), type->params, call.params, error);
    // A method with effects may run the script, which asks as an admin.
    ep_world_ask_as(call.world, type->has_effects ? NULL : ep_viewer_of(session));
    cJSON *result = is_sound ? type->answer(&call) : NULL;
    ep_world_ask_as(context->world, NULL);
    return result;
}

cJSON *ep_dispatch(const ep_services *services, ep_session *session, const char *method, const cJSON *params,
                   ep_job **job, ep_error *error)
{
    ep_context *context = services->context;
    *job = NULL;
    if (!session->is_authenticated && strcmp(method, "hello") != 0) {
        ep_error_set(error, EP_HELLO_REQUIRED, "", "call hello first, with a protocol and a token");
        return NULL;
    }
    ep_arena arena = {0};
    ep_method command;
    cJSON *result = ep_method_named(method, &command)
                        ? run_command(context, session, command, params, &arena, error)
                        : run_server_method(services, session, method, params, &arena, job, error);
    ep_arena_free(&arena);
    if (result == NULL && *job == NULL) {
        ep_refer_request(context, session, params, error);
    }
    if (*job != NULL) {
        (*job)->generation = ep_generation(context);
    }
    return result;
}
