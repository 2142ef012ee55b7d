#include "proto/json/codec.h"
#include "sim/world/commands.h"

static cJSON *encode_list(const ep_field *field, const char *items, size_t count)
{
    cJSON *json = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++) {
        cJSON_AddItemToArray(json, ep_encode(field->schema, items + i * field->schema->size));
    }
    return json;
}

static cJSON *encode_value(const ep_field *field, const void *value, const void *object)
{
    switch (field->type) {
    case EP_TYPE_BOOL:
        return cJSON_CreateBool(*(const bool *)value);
    case EP_TYPE_INTEGER:
        return ep_json_number(*(const int *)value);
    case EP_TYPE_NUMBER:
        return ep_json_number(*(const double *)value);
    case EP_TYPE_ID:
        return ep_json_id(*(const ep_id *)value);
    case EP_TYPE_VECTOR:
        return ep_json_vector(*(const ep_vec3 *)value);
    case EP_TYPE_TRIANGLE: {
        const int *corners = value;
        return ep_json_vector((ep_vec3){corners[0], corners[1], corners[2]});
    }
    case EP_TYPE_QUATERNION:
        return ep_json_quaternion(*(const ep_quat *)value);
    case EP_TYPE_TEXT:
        return ep_json_text(value);
    case EP_TYPE_JSON:
        return cJSON_CreateRaw(value);
    case EP_TYPE_CHOICE:
        return ep_json_text(field->choices[*(const int *)value]);
    case EP_TYPE_OBJECT:
        return ep_encode(field->schema, value);
    default:
        return encode_list(field, value, ep_field_count(field, object));
    }
}

cJSON *ep_encode(const ep_schema *schema, const void *object)
{
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < schema->field_count; i++) {
        const ep_field *field = &schema->fields[i];
        const void *value = ep_field_value(field, object);
        if (value != NULL) {
            ep_json_set(json, field->key, encode_value(field, value, object));
        }
    }
    if (!schema->has_shorthand || cJSON_GetArraySize(json) != 1 || ep_json_get(json, schema->fields[0].key) == NULL) {
        return json;
    }
    cJSON *alone = cJSON_DetachItemViaPointer(json, json->child);
    cJSON_Delete(json);
    return alone;
}

cJSON *ep_encode_params(const ep_command *command)
{
    return ep_encode(&ep_command_types[command->method].params, &command->params);
}
