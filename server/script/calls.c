#include "server/script/calls.h"

#include "proto/json/codec.h"
#include "sim/world/changes.h"
#include "sim/world/commands.h"
#include "sim/world/work.h"

static const double STEPS_A_CALL = 300;
static const double STEPS_A_PATCH = 200000;

void ep_mend_empty_lists(const ep_schema *schema, cJSON *object)
{
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        cJSON *value = field->schema != NULL ? ep_json_get(object, field->key) : NULL;
        if (value == NULL) {
            continue;
        }
        if (field->type != EP_TYPE_LIST) {
            ep_mend_empty_lists(field->schema, value);
        } else if (cJSON_IsObject(value) && value->child == NULL) {
            value->type = cJSON_Array;
        } else {
            for (cJSON *item = value->child; item != NULL; item = item->next) {
                ep_mend_empty_lists(field->schema, item);
            }
        }
    }
}

static cJSON *carry_out(const ep_script_reach *reach, ep_method method, cJSON *params, ep_arena *arena, ep_error *error)
{
    ep_command command = {.method = method};
    ep_id created = 0;
    ep_mend_empty_lists(&ep_command_types[method].params, params);
    bool is_applied = ep_decode_params(params, &command, arena, error) && reach->check_command(&command, error) &&
                      ep_world_apply(reach->world, &command, &created, error);
    if (is_applied && reach->recorder != NULL) {
        ep_record_command(reach->recorder, &command);
    }
    cJSON *result = is_applied ? cJSON_CreateObject() : NULL;
    if (is_applied && created != 0) {
        ep_json_set(result, "id", ep_json_id(created));
    }
    return result;
}

cJSON *ep_answer_script(const ep_script_reach *reach, const char *method, cJSON *params, ep_arena *arena, double *steps,
                        ep_error *error)
{
    ep_method command;
    double effort = 0;
    uint64_t generation = ep_world_generation(reach->world);
    uint64_t guidance_steps = ep_world_work_done(reach->world).guidance_steps;
    cJSON *result = ep_method_named(method, &command) ? carry_out(reach, command, params, arena, error)
                                                      : reach->query(reach, method, params, arena, &effort, error);
    effort += EP_COST_OF_GUIDANCE_STEP * (double)(ep_world_work_done(reach->world).guidance_steps - guidance_steps);
    *steps = STEPS_A_CALL + effort / EP_COST_OF_STEP +
             STEPS_A_PATCH * (double)(ep_world_generation(reach->world) - generation);
    if (result != NULL) {
        ep_json_expand(result);
    }
    return result;
}
