#include "proto/json/json_schema.h"

#include <string.h>

#include "proto/json/value.h"
#include "sim/base/text.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

typedef struct definition {
    const ep_schema *schema;
    char name[64];
} definition;

/// Each table is described once, under the key that first led to it.
typedef EP_ARRAY(definition) definitions;

/// In `text`, a single quote stands for a double one.
static cJSON *literal(const char *text)
{
    ep_error error;
    char *copy = ep_text_copy(text);
    for (char *quote = strchr(copy, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    cJSON *json = ep_json_parse(copy, strlen(copy), &error);
    free(copy);
    return json;
}

static cJSON *append(cJSON *list, cJSON *item)
{
    cJSON_AddItemToArray(list, item);
    return item;
}

static cJSON *reference_to(definitions *met, const ep_schema *schema, const char *key)
{
    size_t index = 0;
    int namesakes = 0;
    for (; index < met->count && met->items[index].schema != schema; index++) {
        const char *rest = ep_text_after(met->items[index].name, key);
        namesakes += rest != NULL && (*rest == '\0' || *rest == '-');
    }
    if (index == met->count) {
        EP_PUSH(met, (definition){.schema = schema});
        ep_format(met->items[index].name, sizeof met->items[index].name, namesakes > 0 ? "%s-%d" : "%s", key,
                  namesakes + 1);
    }
    char path[96];
    ep_format(path, sizeof path, "#/definitions/%s", met->items[index].name);
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "$ref", path);
    return json;
}

static cJSON *bounded(cJSON *json, const ep_field *field)
{
    ep_json_set_number(json, "minimum", field->min);
    ep_json_set_number(json, "maximum", field->max);
    return json;
}

static cJSON *describe_choice(const ep_field *field)
{
    cJSON *json = literal("{'enum': []}");
    for (const char *const *choice = field->choices; *choice != NULL; choice++) {
        if (**choice != '\0') {
            append(json->child, ep_json_text(*choice));
        }
    }
    return json;
}

static cJSON *describe_list(definitions *met, const ep_field *field)
{
    cJSON *json = literal("{'type': ['array']}");
    ep_json_set_number(json, "maxItems", field->max);
    ep_json_set(json, "items", reference_to(met, field->schema, field->key));
    if (!field->takes_one) {
        return json;
    }
    cJSON *either = literal("{'anyOf': []}");
    append(either->child, json);
    append(either->child, reference_to(met, field->schema, field->key));
    return either;
}

/// Null is a key left out, and is not allowed for here.
static cJSON *describe_value(definitions *met, const ep_field *field)
{
    cJSON *json = NULL;
    switch (field->type) {
    case EP_TYPE_BOOL:
        return literal("{'type': ['boolean']}");
    case EP_TYPE_INTEGER:
        return bounded(literal("{'type': ['integer']}"), field);
    case EP_TYPE_NUMBER:
        return bounded(literal("{'type': ['number']}"), field);
    case EP_TYPE_ID:
        return literal("{'type': ['string', 'integer'], 'pattern': '^0*[1-9][0-9]{0,18}$', 'minimum': 1, "
                       "'maximum': 9223372036854775807}");
    case EP_TYPE_VECTOR:
    case EP_TYPE_TRIANGLE:
        json = literal("{'type': ['array'], 'minItems': 3, 'maxItems': 3}");
        ep_json_set(
            json, "items",
            bounded(literal(field->type == EP_TYPE_VECTOR ? "{'type': 'number'}" : "{'type': 'integer'}"), field));
        return json;
    case EP_TYPE_QUATERNION:
        return literal("{'type': ['object'], 'additionalProperties': false, 'properties': {'w': {'type': 'number'}, "
                       "'x': {'type': 'number'}, 'y': {'type': 'number'}, 'z': {'type': 'number'}}, "
                       "'not': {'type': 'object', 'additionalProperties': {'const': 0}}}");
    case EP_TYPE_TEXT:
        json = literal(field->is_multiline ? "{'type': ['string', 'number']}"
                                           : "{'type': ['string', 'number'], 'not': {'type': 'string', 'pattern': "
                                             "'[\\\\u0000-\\\\u001f\\\\u007f]'}}");
        ep_json_set_number(json, "maxLength", field->max);
        return json;
    case EP_TYPE_JSON:
        return literal("{'type': ['object', 'array', 'string', 'number', 'boolean']}");
    case EP_TYPE_CHOICE:
        return describe_choice(field);
    case EP_TYPE_OBJECT:
        json = literal("{'anyOf': []}");
        append(json->child, reference_to(met, field->schema, field->key));
        return json;
    default:
        return describe_list(met, field);
    }
}

static cJSON *describe_field(definitions *met, const ep_field *field)
{
    cJSON *json = describe_value(met, field);
    if (!field->required) {
        append(json->child, literal(field->type == EP_TYPE_CHOICE                       ? "null"
                                    : field->type == EP_TYPE_OBJECT || field->takes_one ? "{'type': 'null'}"
                                                                                        : "'null'"));
    }
    ep_json_set_text(json, "description", field->help);
    return json;
}

static cJSON *describe_object(definitions *met, const ep_schema *schema)
{
    cJSON *json = literal("{'type': 'object', 'additionalProperties': false, 'required': [], 'properties': {}}");
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        ep_json_set(ep_json_get(json, "properties"), field->key, describe_field(met, field));
        if (field->required) {
            append(ep_json_get(json, "required"), ep_json_text(field->key));
        }
    }
    if (!schema->has_shorthand) {
        return json;
    }
    cJSON *either = literal("{'anyOf': []}");
    append(either->child, describe_value(met, &schema->fields[0]));
    append(either->child, json);
    return either;
}

static cJSON *describe_method(definitions *met, const ep_command_type *type)
{
    cJSON *json = literal("{'if': {'properties': {'method': {}}, 'required': ['method']}, 'then': {'properties': {}}}");
    ep_json_set_text(json->child->child->child, "const", type->name);
    cJSON *then = ep_json_get(json, "then");
    cJSON *params = ep_json_set(then->child, "params", describe_object(met, &type->params));
    ep_json_set_text(params, "description", type->help);
    if (ep_json_get(params, "required")->child != NULL) {
        ep_json_set(then, "required", literal("['params']"));
    }
    return json;
}

static cJSON *describe_command(definitions *met)
{
    cJSON *json = literal("{'type': 'object', 'additionalProperties': false, 'required': ['method'], 'properties': "
                          "{'at': {'type': ['number', 'null'], 'description': 'The world time at which it applies. By "
                          "default, before the first tick.'}, 'method': {'enum': []}, 'params': {}}, 'allOf': []}");
    cJSON *properties = ep_json_get(json, "properties");
    bounded(ep_json_get(properties, "at"), &(ep_field){.max = EP_MAX_TIME});
    for (const ep_command_type *type = ep_command_types; type < ep_command_types + EP_METHOD_COUNT; type++) {
        append(ep_json_get(properties, "method")->child, ep_json_text(type->name));
        append(ep_json_get(json, "allOf"), describe_method(met, type));
    }
    return json;
}

/// What a file may have beyond the world's table: its commands, a schema, a bundled system by name, and a
/// class or the script by its path.
static void add_file_keys(definitions *met, cJSON *properties)
{
    cJSON *systems = ep_json_get(properties, "systems");
    cJSON *either = literal("{'anyOf': [{'enum': ['SOL']}, {'type': 'string', 'pattern': '^[Ss][Oo][Ll]$'}]}");
    cJSON *own = cJSON_DetachItemFromObjectCaseSensitive(systems, "items");
    append(ep_json_set(systems, "items", either)->child, own);
    cJSON *classes = ep_json_get(properties, "classes");
    either = literal("{'anyOf': [{'type': 'string', 'minLength': 1, 'description': 'The path of a file that holds the "
                     "class, relative to this one.'}]}");
    own = cJSON_DetachItemFromObjectCaseSensitive(classes, "items");
    append(ep_json_set(classes, "items", either)->child, own);
    append(ep_json_get(ep_json_get(properties, "script"), "anyOf"), literal("{'type': 'string', 'minLength': 1}"));
    ep_json_set(properties, "$schema", literal("{'type': ['string', 'null'], 'description': 'For editors.'}"));
    cJSON *commands = literal("{'type': ['array', 'null'], 'description': 'Applied in order.'}");
    ep_json_set(ep_json_set(properties, "commands", commands), "items", describe_command(met));
}

char *ep_world_json_schema(void)
{
    definitions met = {0};
    // The last two keys are Visual Studio Code's.
    cJSON *json = literal("{'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'An Epicycle world', "
                          "'allowComments': true, 'allowTrailingCommas': true}");
    cJSON *world = describe_object(&met, &ep_world_schema);
    add_file_keys(&met, ep_json_get(world, "properties"));
    while (world->child != NULL) {
        append(json, cJSON_DetachItemViaPointer(world, world->child));
    }
    cJSON_Delete(world);
    cJSON *described = ep_json_set(json, "definitions", cJSON_CreateObject());
    for (size_t i = 0; i < met.count; i++) {
        cJSON *item = describe_object(&met, met.items[i].schema);
        cJSON_AddItemToObject(described, met.items[i].name, item);
    }
    ep_json_spell(json);
    char *text = cJSON_Print(json);
    cJSON_Delete(json);
    free(met.items);
    return text;
}
