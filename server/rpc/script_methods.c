// The methods that call a world's script, and read it.
#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "server/rpc/keys.h"
#include "server/rpc/methods.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/world/authority.h"

#include <string.h>

typedef struct action_params {
    const char *name, *params, *key;
} action_params;

static const ep_field ACTION_FIELDS[] = {
    EP_FIELD(action_params, name, "One that the script has given to `action`.", .required = true, EP_PLAIN_NAME),
    EP_TYPED_FIELD(EP_TYPE_JSON, action_params, params, "For its handler.", .max = EP_MAX_DATA_BYTES),
    EP_FIELD(action_params, key, "As for a command: calling it again returns its first result.", EP_PLAIN_NAME),
};
static const ep_schema ACTION = EP_SCHEMA(action_params, ACTION_FIELDS);

static cJSON *caller_of(const ep_call *call)
{
    const ep_claims *claims = &call->session->claims;
    ep_id entity = ep_world_player_entity(call->world, claims->account);
    cJSON *caller = cJSON_CreateObject();
    ep_json_set_text(caller, "account", claims->account);
    ep_json_set_text(caller, "role", ep_role_names[claims->role]);
    ep_json_set(caller, "guest", cJSON_CreateBool(call->session->is_guest));
    ep_json_set(caller, "entity", entity != 0 ? ep_json_id(entity) : cJSON_CreateNull());
    return caller;
}

/// Returns the text of the result, or NULL.
static char *act(const ep_call *call)
{
    const action_params *params = call->params;
    if (!ep_check_writable(call->context, call->error)) {
        return NULL;
    }
    cJSON *caller = caller_of(call);
    char *result = ep_scripting_act(call->context->scripting, params->name, caller, ep_json_get(call->json, "params"),
                                    call->error);
    cJSON_Delete(caller);
    call->context->order.is_stale = true;
    if (result == NULL && call->error->reason == EP_SCRIPT_FAILED && ep_viewer_of(call->session) != NULL) {
        // A script's own error can name anything in the world.
        ep_error_set(call->error, EP_SCRIPT_FAILED, "",
                     "the action failed, and changed nothing; the server's log says why");
    }
    return result;
}

static cJSON *call_action(const ep_call *call)
{
    const action_params *params = call->params;
    uint64_t request = ep_hash_mix(ep_request_hash(params->name, params->params != NULL ? params->params : ""), 0);
    if (params->key != NULL && !ep_check_key(params->key, call->error)) {
        return NULL;
    }
    const ep_idempotency_record *first =
        params->key != NULL ? ep_find_key(call->context, call->session, params->key) : NULL;
    if (first != NULL) {
        return ep_check_retry(first, request, call->error) ? cJSON_CreateRaw(first->ids) : NULL;
    }
    char *text = act(call);
    if (text == NULL) {
        return NULL;
    }
    if (params->key != NULL) {
        ep_remember_key(call->context, call->session,
                        (ep_idempotency_record){.key = params->key, .request = request, .ids = text});
    }
    cJSON *result = cJSON_CreateRaw(text);
    free(text);
    return result;
}

static cJSON *get_script(const ep_call *call)
{
    const ep_script_def *script = ep_world_definition(call->world)->script;
    return ep_encode(&ep_script_schema, script != NULL ? script : &(ep_script_def){.source = ""});
}

const ep_server_method ep_script_methods[] = {
    {.name = "action.call",
     .help = "Runs an action of the world's script, in one transaction. Returns what its handler does.",
     .access = EP_ACCESS_PLAYER,
     .params = &ACTION,
     .answer = call_action,
     .has_effects = true},
    {.name = "script.get",
     .help = "Returns the world's script, as `script.set` takes it.",
     .access = EP_ACCESS_ADMIN,
     .params = &ep_no_params,
     .answer = get_script},
    {0},
};
