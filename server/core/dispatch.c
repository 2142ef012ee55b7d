#include "server/core/dispatch.h"

#include "proto/json/codec.h"
#include "server/core/methods.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

static bool check_role(const ep_session *session, const char *method, ep_access access, ep_error *error)
{
    ep_role least = access == EP_ACCESS_ADMIN   ? EP_ROLE_ADMIN
                    : access == EP_ACCESS_OWNER ? EP_ROLE_PLAYER
                                                : EP_ROLE_SPECTATOR;
    return session->claims.role >= least ||
           EP_FAIL(error, EP_FORBIDDEN, "", "a %s may not call %s", ep_role_names[session->claims.role], method);
}

static bool check_owner(ep_core *core, const ep_session *session, const ep_command *command, ep_error *error)
{
    if (session->claims.role == EP_ROLE_ADMIN) {
        return true;
    }
    const char *reference = ep_field_value(&ep_command_types[command->method].params.fields[0], &command->params);
    ep_id id;
    return ep_world_find_entity(core->world, reference, &id, error) &&
           (ep_world_is_commanded_by(core->world, id, session->claims.account) ||
            EP_FAIL(error, EP_FORBIDDEN, "entity", "you neither own nor pilot \"%s\"", reference));
}

static cJSON *run_command(ep_core *core, const ep_session *session, ep_method method, const cJSON *params,
                          ep_arena *arena, ep_error *error)
{
    const ep_command_type *type = &ep_command_types[method];
    ep_command command = {.method = method};
    ep_id created;
    if (!check_role(session, type->name, type->access, error) || !ep_decode_params(params, &command, arena, error) ||
        !check_owner(core, session, &command, error)) {
        return NULL;
    }
    if (ep_core_fault(core) != NULL) {
        *error = *ep_core_fault(core);
        return NULL;
    }
    if (!ep_world_apply(core->world, &command, &created, error)) {
        return NULL;
    }
    ep_record_command(&core->saving.recorder, &command);
    cJSON *result = cJSON_CreateObject();
    if (created != 0) {
        ep_json_set(result, "id", ep_json_id(created));
    }
    return result;
}

static const ep_query_type *query_named(const char *method, ep_error *error)
{
    for (size_t i = 0; ep_query_type_at(i) != NULL; i++) {
        if (strcmp(ep_query_type_at(i)->name, method) == 0) {
            return ep_query_type_at(i);
        }
    }
    ep_suggestion suggestion = {.word = method};
    for (size_t i = 0; ep_query_type_at(i) != NULL; i++) {
        ep_suggest(&suggestion, ep_query_type_at(i)->name);
    }
    for (int i = 0; i < EP_METHOD_COUNT; i++) {
        ep_suggest(&suggestion, ep_command_types[i].name);
    }
    ep_error_set(error, EP_UNKNOWN_METHOD, "", "no method \"%.100s\"%s", method, suggestion.hint);
    return NULL;
}

static cJSON *run_query(ep_core *core, ep_session *session, const char *method, const cJSON *params, ep_arena *arena,
                        ep_error *error)
{
    const ep_query_type *type = query_named(method, error);
    if (type == NULL || !check_role(session, method, type->access, error)) {
        return NULL;
    }
    ep_call call = {core, core->world, session, type, ep_arena_allocate(arena, type->params->size), error};
    return ep_decode(type->params, params, call.params, arena, error) ? type->answer(&call) : NULL;
}

cJSON *ep_dispatch(ep_core *core, ep_session *session, const char *method, const cJSON *params, ep_error *error)
{
    if (!session->is_greeted && strcmp(method, "hello") != 0) {
        ep_error_set(error, EP_HELLO_REQUIRED, "", "call hello first, with a protocol and a token");
        return NULL;
    }
    ep_arena arena = {0};
    ep_method command;
    cJSON *result = ep_method_named(method, &command) ? run_command(core, session, command, params, &arena, error)
                                                      : run_query(core, session, method, params, &arena, error);
    ep_arena_free(&arena);
    return result;
}
