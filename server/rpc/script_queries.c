#include "server/rpc/script_queries.h"

#include "proto/json/codec.h"
#include "server/rpc/batch_method.h"
#include "server/rpc/denied.h"
#include "server/rpc/methods.h"
#include "sim/base/error.h"

#include <string.h>

// Seconds. The meter's own counts will not do, since they depend on what the world happens to have in its caches.
static const double EFFORT_OF_COSTLY_QUERY = 400e-6;
static const double EFFORT_OF_JOB_STEP = 20e-6;
static const double EFFORT_OF_COMMAND = 2e-6;

static cJSON *finish_job(ep_job *job, ep_world *world, double *effort, ep_error *error)
{
    ep_bytes text = {0};
    ep_job_status status = EP_JOB_GOING_ON;
    // The script's budget ends it when this returns.
    while (status == EP_JOB_GOING_ON && *effort + job->effort < EP_MAX_SCRIPT_START_STEPS * EP_COST_OF_STEP) {
        status = job->step(job, world, &text, error);
        *effort += EFFORT_OF_JOB_STEP;
    }
    *effort += job->effort;
    if (status == EP_JOB_GOING_ON) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "it takes too long for a script");
    }
    const char *start = (const char *)text.items;
    cJSON *result = status == EP_JOB_DONE ? ep_json_parse_checked((ep_span){start, start + text.count}, error) : NULL;
    free(text.items);
    ep_job_free(job);
    return result;
}

static bool is_batch(const ep_server_method *type)
{
    return type == ep_batch_methods;
}

static bool is_about_scripts(ep_method method)
{
    return method == EP_SCRIPT_SET || method == EP_SCRIPT_FAIL;
}

bool ep_script_may_call(const char *method)
{
    ep_method command;
    if (ep_method_named(method, &command)) {
        return !is_about_scripts(command);
    }
    const ep_server_method *type = ep_server_method_named(method, &(ep_error){0});
    return type != NULL && (is_batch(type) || ep_is_world_query(type));
}

static bool check_command(const ep_command *command, ep_error *error)
{
    return is_about_scripts(command->method) ? EP_FAIL(error, EP_FORBIDDEN, "", "a script may not call this")
                                             : ep_check_patch(command, error);
}

static void mend_batch(cJSON *params, double *effort)
{
    const cJSON *commands = ep_json_get(params, "commands");
    for (const cJSON *step = commands != NULL ? commands->child : NULL; step != NULL; step = step->next) {
        ep_method method;
        if (ep_json_get_text(step, "method") != NULL && ep_method_named(ep_json_get_text(step, "method"), &method)) {
            ep_mend_empty_lists(&ep_command_types[method].params, ep_json_get(step, "params"));
        }
        *effort += EFFORT_OF_COMMAND;
    }
}

static cJSON *answer_call(const ep_call *call, const ep_script_reach *reach, double *effort)
{
    if (is_batch(call->type)) {
        cJSON *ids = ep_apply_batch(call, reach);
        cJSON *result = ids != NULL ? cJSON_CreateObject() : NULL;
        if (result != NULL) {
            ep_json_set(result, "ids", ids);
        }
        return result;
    }
    cJSON *result = call->type->answer(call);
    if (strcmp(call->type->name, "world.get") == 0) {
        // These would differ from one run of the same world to the next.
        cJSON_DeleteItemFromObjectCaseSensitive(result, "warp");
        cJSON_DeleteItemFromObjectCaseSensitive(result, "stats");
    }
    return *call->job != NULL ? finish_job(*call->job, call->world, effort, call->error) : result;
}

static cJSON *answer_query(const ep_script_reach *reach, const char *method, cJSON *params, ep_arena *arena,
                           double *effort, ep_error *error)
{
    static const ep_session ADMIN = {.claims.role = EP_ROLE_ADMIN};
    const ep_server_method *type = ep_server_method_named(method, error);
    if (type == NULL) {
        return NULL;
    }
    if (!is_batch(type) && !ep_is_world_query(type)) {
        ep_error_set(error, EP_FORBIDDEN, "", "a script may call only what reads or changes the world");
        return NULL;
    }
    ep_mend_empty_lists(type->params, params);
    if (is_batch(type)) {
        mend_batch(params, effort);
    }
    ep_job *job = NULL;
    ep_context context = {.world = reach->world};
    ep_call call = {.context = &context,
                    .world = reach->world,
                    .session = (ep_session *)&ADMIN,
                    .type = type,
                    .json = params,
                    .params = ep_arena_allocate(arena, type->params->size),
                    .error = error,
                    .job = &job};
    cJSON *result =
        ep_decode(type->params, params, call.params, arena, error) ? answer_call(&call, reach, effort) : NULL;
    *effort += context.own_work + (type->is_costly ? EFFORT_OF_COSTLY_QUERY : 0);
    ep_class_texts_clear(&context.class_texts);
    return result;
}

ep_script_reach ep_script_reach_of(ep_world *world, ep_recorder *recorder)
{
    return (ep_script_reach){
        .world = world, .recorder = recorder, .query = answer_query, .check_command = check_command};
}
