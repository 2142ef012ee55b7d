#include "proto/json/codec.h"
#include "sim/world/commands.h"

#include <string.h>

static cJSON *encode(const ep_schema *schema, const void *object, bool is_to_print);

static ep_vec3 triple_of(const ep_field *field, const void *value)
{
    const int *corners = value;
    return field->type == EP_TYPE_TRIANGLE ? (ep_vec3){corners[0], corners[1], corners[2]} : *(const ep_vec3 *)value;
}

static bool is_triple(const ep_schema *schema)
{
    const ep_field *field = schema->fields;
    return schema->has_shorthand && schema->field_count == 1 && !field->is_pointer &&
           (field->type == EP_TYPE_VECTOR || field->type == EP_TYPE_TRIANGLE);
}

/// A list of vectors or triangles as a single raw node.
static cJSON *print_triples(const ep_schema *schema, const char *items, size_t count)
{
    ep_bytes out = {0};
    EP_PUSH(&out, '[');
    for (size_t i = 0; i < count; i++) {
        ep_vec3 triple = triple_of(schema->fields, items + i * schema->size + schema->fields->offset);
        const double numbers[] = {triple.x, triple.y, triple.z};
        for (size_t axis = 0; axis < EP_COUNT(numbers); axis++) {
            char text[EP_NUMBER_TEXT_SIZE];
            ep_format_number(numbers[axis], text);
            EP_PUSH(&out, axis == 0 ? '[' : ',');
            ep_put_bytes(&out, text, strlen(text));
        }
        ep_json_append(&out, i + 1 < count ? "]," : "]", NULL);
    }
    ep_put_bytes(&out, "]", sizeof "]");
    cJSON *json = cJSON_CreateRaw((const char *)out.items);
    free(out.items);
    return json;
}

static cJSON *encode_list(const ep_field *field, const char *items, size_t count, bool is_to_print)
{
    if (is_to_print && is_triple(field->schema)) {
        return print_triples(field->schema, items, count);
    }
    cJSON *json = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++) {
        cJSON_AddItemToArray(json, encode(field->schema, items + i * field->schema->size, is_to_print));
    }
    return json;
}

static cJSON *encode_value(const ep_field *field, const void *value, const void *object, bool is_to_print)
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
    case EP_TYPE_TRIANGLE:
        return ep_json_vector(triple_of(field, value));
    case EP_TYPE_QUATERNION:
        return ep_json_quaternion(*(const ep_quat *)value);
    case EP_TYPE_TEXT:
        return ep_json_text(value);
    case EP_TYPE_JSON:
        return cJSON_CreateRaw(value);
    case EP_TYPE_CHOICE:
        return ep_json_text(field->choices[*(const int *)value]);
    case EP_TYPE_OBJECT:
        return encode(field->schema, value, is_to_print);
    default:
        return encode_list(field, value, ep_field_count(field, object), is_to_print);
    }
}

static cJSON *encode(const ep_schema *schema, const void *object, bool is_to_print)
{
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < schema->field_count; i++) {
        const ep_field *field = &schema->fields[i];
        const void *value = ep_field_value(field, object);
        if (value != NULL) {
            ep_json_set(json, field->key, encode_value(field, value, object, is_to_print));
        }
    }
    if (!schema->has_shorthand || cJSON_GetArraySize(json) != 1 || ep_json_get(json, schema->fields[0].key) == NULL) {
        return json;
    }
    cJSON *alone = cJSON_DetachItemViaPointer(json, json->child);
    cJSON_Delete(json);
    return alone;
}

cJSON *ep_encode(const ep_schema *schema, const void *object)
{
    return encode(schema, object, false);
}

cJSON *ep_encode_to_print(const ep_schema *schema, const void *object)
{
    return encode(schema, object, true);
}

cJSON *ep_encode_params(const ep_command *command)
{
    return ep_encode(&ep_command_types[command->method].params, &command->params);
}
