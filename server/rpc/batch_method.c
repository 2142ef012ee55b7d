// The method that applies several commands, all or none.

#include "epicycle/checkpoint.h"
#include "proto/json/codec.h"
#include "server/rpc/denied.h"
#include "server/rpc/methods.h"
#include "server/session/permissions.h"
#include "server/session/saving.h"
#include "sim/base/assert.h"
#include "sim/base/error.h"

typedef struct step {
    const char *method, *params;
} step;

typedef struct batch_params {
    const step *commands;
    size_t count;
} batch_params;

static const ep_field STEP_FIELDS[] = {
    EP_FIELD(step, method, "Any command.", .required = true, .max = EP_MAX_NAME_BYTES),
    EP_TYPED_FIELD(EP_TYPE_JSON, step, params, "Its params.", .required = true, .max = EP_MAX_REQUEST_BYTES),
};
static const ep_schema STEP = EP_SCHEMA(step, STEP_FIELDS);

static const ep_field FIELDS[] = {
    EP_LIST_FIELD(batch_params, commands, count, STEP, "In order.", .required = true, .max = 1000)};
static const ep_schema BATCH = EP_SCHEMA(batch_params, FIELDS);

static bool rehearse(ep_world *copy, const step *given, ep_command *command, ep_arena *arena, ep_error *error)
{
    return ep_read_command(given->method, given->params, command, arena, error) &&
           ((ep_check_patch(command, error) && ep_world_apply(copy, command, NULL, error)) ||
            EP_WITHIN(error, "params"));
}

/// A command cannot be undone, so all are first tried on a copy of the world, where they do just the same.
static bool rehearse_all(const ep_call *call, ep_command *commands, ep_arena *arena)
{
    const batch_params *params = call->params;
    ep_world *copy = ep_world_copy(call->world);
    bool works = true;
    for (size_t i = 0; works && i < params->count; i++) {
        works = rehearse(copy, &params->commands[i], &commands[i], arena, call->error) ||
                EP_WITHIN(call->error, "commands[%zu]", i);
    }
    ep_world_destroy(copy);
    return works;
}

static cJSON *apply_batch(const ep_call *call)
{
    size_t count = ((const batch_params *)call->params)->count;
    if (!ep_check_writable(call->context, call->error)) {
        return NULL;
    }
    ep_arena arena = {0};
    ep_command *commands = ep_arena_allocate(&arena, count * sizeof *commands);
    cJSON *result = rehearse_all(call, commands, &arena) ? cJSON_CreateObject() : NULL;
    cJSON *ids = result != NULL ? ep_json_set(result, "ids", cJSON_CreateArray()) : NULL;
    for (size_t i = 0; result != NULL && i < count; i++) {
        ep_id created;
        bool works = ep_submit(call->context, NULL, &commands[i], &created, call->error);
        assert(works);
        cJSON_AddItemToArray(ids, created != 0 ? ep_json_id(created) : cJSON_CreateNull());
    }
    ep_arena_free(&arena);
    return result;
}

const ep_server_method ep_batch_methods[] = {
    {.name = "batch",
     .help = "Applies commands in one tick and one commit, all or none. Returns their `ids`. It takes time in "
             "proportion to "
             "the world's size.",
     .access = EP_ACCESS_ADMIN,
     .params = &BATCH,
     .answer = apply_batch},
    {0},
};
