// The method that applies several commands in one transaction, all or none.
#include "server/rpc/batch_method.h"

#include "proto/json/codec.h"
#include "server/rpc/denied.h"
#include "server/rpc/keys.h"
#include "server/rpc/methods.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

#include <string.h>

/// With an index after it, this stands for the id that that command made. No name can have a colon.
#define MADE "made:"

typedef struct step {
    const char *method, *params;
} step;

typedef struct batch_params {
    const step *commands;
    size_t count;
    const char *key;
} batch_params;

static const ep_field STEP_FIELDS[] = {
    EP_FIELD(step, method, "Any command.", .required = true, EP_PLAIN_NAME),
    EP_TYPED_FIELD(EP_TYPE_JSON, step, params,
                   "Its params. As an entity, a maneuver or the start of a frame, \"made:0\" is the id that the first "
                   "command made.",
                   .required = true, .max = EP_MAX_ADMIN_REQUEST_BYTES),
};
static const ep_schema STEP = EP_SCHEMA(step, STEP_FIELDS);

static const ep_field FIELDS[] = {
    EP_LIST_FIELD(batch_params, commands, count, STEP, "In order.", .required = true, .max = 1000),
    EP_FIELD(batch_params, key, "As for a command: sending the batch again returns its first result.", EP_PLAIN_NAME),
};
static const ep_schema BATCH = EP_SCHEMA(batch_params, FIELDS);

typedef struct batch {
    ep_command *commands;
    ep_id *made;
    size_t done;
    ep_arena arena;
} batch;

/// Puts the id in place of "made:N" at the start of a text.
static bool fill_in_id(const batch *so_far, cJSON *value, ep_error *error)
{
    const char *digits = ep_text_after(value->valuestring, MADE);
    if (digits == NULL) {
        return true;
    }
    int64_t index = 0;
    const char *rest = ep_parse_integer(digits, &index);
    if (rest == NULL || (*rest != '\0' && *rest != '/') || (uint64_t)index >= so_far->done ||
        so_far->made[index] == 0) {
        return EP_INVALID(error, value->string, "\"%s\" names no earlier command of this batch that made an id",
                          value->valuestring);
    }
    char text[2 * EP_MAX_NAME_BYTES];
    ep_format(text, sizeof text, "%s%s", ep_id_as_text(so_far->made[index]).text, rest);
    cJSON_SetValuestring(value, text);
    return true;
}

/// Only a field whose type names something is filled in, so a game's own text stays as it is.
static bool fill_in_ids(const batch *so_far, const ep_schema *schema, cJSON *params, ep_error *error)
{
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        cJSON *value = ep_json_get(params, field->key);
        bool names_something =
            field->type == EP_TYPE_ID || (field->type == EP_TYPE_TEXT && field->meaning != EP_MEANS_PUBLIC);
        if (names_something && cJSON_IsString(value) && !fill_in_id(so_far, value, error)) {
            return false;
        }
        if (field->type == EP_TYPE_OBJECT && value != NULL && !fill_in_ids(so_far, field->schema, value, error)) {
            return EP_WITHIN(error, "%s", field->key);
        }
    }
    return true;
}

static bool apply_next(batch *so_far, const ep_script_reach *reach, const step *given, const cJSON *params,
                       ep_error *error)
{
    ep_command *command = &so_far->commands[so_far->done];
    if (!ep_find_command(given->method, &command->method, error)) {
        return false;
    }
    cJSON *filled = strstr(given->params, MADE) != NULL ? cJSON_Duplicate(params, true) : NULL;
    bool works = (filled == NULL || fill_in_ids(so_far, &ep_command_types[command->method].params, filled, error)) &&
                 ep_decode_params(filled != NULL ? filled : params, command, &so_far->arena, error) &&
                 reach->check_command(command, error) &&
                 ep_world_apply(reach->world, command, &so_far->made[so_far->done], error);
    cJSON_Delete(filled);
    return works || EP_WITHIN(error, "params");
}

cJSON *ep_apply_batch(const ep_call *call, const ep_script_reach *reach)
{
    const batch_params *params = call->params;
    batch all = {0};
    all.commands = ep_arena_allocate(&all.arena, params->count * sizeof *all.commands);
    all.made = ep_arena_allocate(&all.arena, params->count * sizeof *all.made);
    ep_world_begin(call->world);
    const cJSON *next = ep_json_get(call->json, "commands")->child;
    while (all.done < params->count &&
           apply_next(&all, reach, &params->commands[all.done], ep_json_get(next, "params"), call->error)) {
        all.done++;
        next = next->next;
    }
    cJSON *ids = NULL;
    if (all.done < params->count) {
        ep_world_rollback(call->world);
        ep_error_nest(call->error, "commands[%zu]", all.done);
    } else {
        ep_world_commit(call->world);
        ids = cJSON_CreateArray();
        for (size_t i = 0; i < all.done; i++) {
            if (reach->recorder != NULL) {
                ep_record_command(reach->recorder, &all.commands[i]);
            }
            cJSON_AddItemToArray(ids, all.made[i] != 0 ? ep_json_id(all.made[i]) : cJSON_CreateNull());
        }
    }
    ep_arena_free(&all.arena);
    return ids;
}

static cJSON *apply_all(const ep_call *call)
{
    ep_context *context = call->context;
    cJSON *ids = ep_apply_batch(call, &(ep_script_reach){.world = call->world,
                                                         .recorder = &context->saving.recorder,
                                                         .check_command = ep_check_patch});
    context->order.is_stale = true;
    ep_react(context);
    return ids;
}

static uint64_t fingerprint_of(const batch_params *params)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < params->count; i++) {
        hash = ep_hash_mix(hash, ep_request_hash(params->commands[i].method, params->commands[i].params));
    }
    return hash;
}

static cJSON *apply_once(const ep_call *call)
{
    const batch_params *params = call->params;
    if (!ep_check_key(params->key, call->error)) {
        return NULL;
    }
    const ep_idempotency_record *first = ep_find_key(call->context, call->session, params->key);
    if (first != NULL) {
        return ep_check_retry(first, fingerprint_of(params), call->error)
                   ? ep_json_parse(first->ids, strlen(first->ids), call->error)
                   : NULL;
    }
    cJSON *ids = ep_check_writable(call->context, call->error) ? apply_all(call) : NULL;
    if (ids != NULL) {
        char *text = ep_json_finish(cJSON_Duplicate(ids, true));
        ep_remember_key(call->context, call->session,
                        (ep_idempotency_record){.key = params->key, .request = fingerprint_of(params), .ids = text});
        free(text);
    }
    return ids;
}

static cJSON *apply_batch(const ep_call *call)
{
    cJSON *ids = NULL;
    if (((const batch_params *)call->params)->key != NULL) {
        ids = apply_once(call);
    } else if (ep_check_writable(call->context, call->error)) {
        ids = apply_all(call);
    }
    cJSON *result = ids != NULL ? cJSON_CreateObject() : NULL;
    if (result != NULL) {
        ep_json_set(result, "ids", ids);
    }
    return result;
}

const ep_server_method ep_batch_methods[] = {
    {.name = "batch",
     .help = "Applies commands in one transaction, tick and commit: all or none. Returns their `ids`.",
     .access = EP_ACCESS_ADMIN,
     .params = &BATCH,
     .answer = apply_batch,
     .has_effects = true},
    {0},
};
