// epicycle reference: print the tables that the decoder itself follows, as the Markdown of the docs.
#include "proto/json/json_schema.h"
#include "proto/json/value.h"
#include "server/cli/lua_annotations.h"
#include "server/cli/options.h"
#include "server/rpc/methods.h"
#include "sim/world/world_schema.h"

#include <stdio.h>
#include <string.h>

/// The objects that have been met, each to be described once, under the key that first led to it.
typedef EP_ARRAY(const ep_field *) objects;

static size_t index_of(objects *met, const ep_field *field)
{
    size_t index = 0;
    while (index < met->count && met->items[index]->schema != field->schema) {
        index++;
    }
    if (index == met->count) {
        EP_PUSH(met, field);
    }
    return index;
}

/// Markdown numbers the anchors of headings that repeat, from 1.
static void print_link(objects *met, const ep_field *field)
{
    size_t index = index_of(met, field);
    const char *heading = met->items[index]->key;
    int repeats = 0;
    for (size_t i = 0; i < index; i++) {
        repeats += strcmp(met->items[i]->key, heading) == 0;
    }
    printf("[%s](#%s", field->type == EP_TYPE_LIST ? "list" : "object", heading);
    printf(repeats > 0 ? "-%d)" : ")", repeats);
}

static void print_type(objects *met, const ep_field *field)
{
    static const char *const NAMES[] = {
        [EP_TYPE_BOOL] = "true or false", [EP_TYPE_INTEGER] = "integer",
        [EP_TYPE_NUMBER] = "number",      [EP_TYPE_ID] = "id",
        [EP_TYPE_VECTOR] = "[x, y, z]",   [EP_TYPE_QUATERNION] = "{w, x, y, z}",
        [EP_TYPE_TEXT] = "text",          [EP_TYPE_JSON] = "any JSON",
        [EP_TYPE_TRIANGLE] = "[a, b, c]",
    };
    if (field->schema != NULL && field->schema->has_shorthand && field->schema->field_count == 1) {
        printf("list of %s", NAMES[field->schema->fields[0].type]);
    } else if (field->schema != NULL) {
        print_link(met, field);
    } else if (field->type == EP_TYPE_CHOICE) {
        for (const char *const *choice = field->choices; *choice != NULL; choice++) {
            printf(**choice == '\0' ? "%s" : choice[1] != NULL ? "`%s`, " : "`%s`", *choice);
        }
    } else {
        printf("%s", NAMES[field->type]);
    }
}

static void print_fields(objects *met, const ep_schema *schema)
{
    if (schema->has_shorthand) {
        printf("\nThe value of `%s` may be written in place of the whole object.\n", schema->fields[0].key);
    }
    printf("%s", schema->field_count > 0 ? "\n| key | value | meaning |\n|---|---|---|\n" : "");
    for (size_t i = 0; i < schema->field_count; i++) {
        const ep_field *field = &schema->fields[i];
        printf("| `%s` | ", field->key);
        print_type(met, field);
        printf(" | %s%s |\n", field->required ? "Required. " : "", field->help);
    }
}

static void print_method(objects *met, const char *name, const char *help, ep_access access, const ep_schema *params)
{
    static const char *const CALLERS[] = {[EP_ACCESS_ADMIN] = " For admins.",
                                          [EP_ACCESS_OWNER] = " For admins, and the entity's owner or pilot.",
                                          [EP_ACCESS_PLAYER] = " For admins and players.",
                                          [EP_ACCESS_ANYONE] = ""};
    printf("\n### %s\n\n%s%s\n", name, help, CALLERS[access]);
    print_fields(met, params);
}

static void print_methods(objects *met)
{
    printf("# Methods\n\nUnits are metres, seconds, kilograms and radians, unless a key ends in `_deg`. "
           "`epicycle reference methods` prints this page.\n\n## Commands\n\n"
           "These change the world. They are journalled, and a world file may hold them.\n");
    for (int i = 0; i < EP_METHOD_COUNT; i++) {
        const ep_command_type *type = &ep_command_types[i];
        print_method(met, type->name, type->help, type->access, &type->params);
    }
    printf("\n## Other methods\n\nA world file cannot hold these.\n");
    for (size_t i = 0; ep_server_method_at(i) != NULL; i++) {
        const ep_server_method *type = ep_server_method_at(i);
        print_method(met, type->name, type->help, type->access, type->params);
    }
}

static void print_world_keys(objects *met)
{
    printf("# Keys of a world file\n\nUnits are metres, seconds, kilograms and radians, unless a key ends in `_deg`. "
           "`epicycle reference world` prints this page.\n");
    print_fields(met, &ep_world_schema);
    printf("| `commands` | list | Each has a `method`, its `params` and, if it is timed, `at`. |\n");
}

static cJSON *fields_json(objects *met, const ep_schema *schema)
{
    static const char *const TYPES[] = {
        [EP_TYPE_BOOL] = "bool",     [EP_TYPE_INTEGER] = "integer",   [EP_TYPE_NUMBER] = "number",
        [EP_TYPE_ID] = "id",         [EP_TYPE_VECTOR] = "vector",     [EP_TYPE_QUATERNION] = "quaternion",
        [EP_TYPE_TEXT] = "text",     [EP_TYPE_TRIANGLE] = "triangle", [EP_TYPE_JSON] = "json",
        [EP_TYPE_CHOICE] = "choice", [EP_TYPE_OBJECT] = "object",     [EP_TYPE_LIST] = "list",
    };
    cJSON *fields = cJSON_CreateArray();
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(fields, json);
        ep_json_set_text(json, "key", field->key);
        ep_json_set_text(json, "type", TYPES[field->type]);
        ep_json_set_text(json, "help", field->help);
        ep_json_set(json, "required", cJSON_CreateBool(field->required));
        if (field->schema != NULL) {
            ep_json_set_number(json, "object", (double)index_of(met, field));
        }
        cJSON *choices = field->type == EP_TYPE_CHOICE ? ep_json_set(json, "choices", cJSON_CreateArray()) : NULL;
        for (const char *const *choice = field->choices; choices != NULL && *choice != NULL; choice++) {
            if (**choice != '\0') {
                cJSON_AddItemToArray(choices, ep_json_text(*choice));
            }
        }
    }
    return fields;
}

/// Appends a method or an object to a list, and returns it.
static cJSON *add_described(cJSON *list, objects *met, const char *name, const ep_schema *schema)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToArray(list, json);
    ep_json_set_text(json, "name", name);
    ep_json_set(json, "fields", fields_json(met, schema));
    return json;
}

/// The table of methods and the kinds of event, for a program that writes bindings.
static void print_json(void)
{
    objects met = {0};
    cJSON *json = cJSON_CreateObject();
    cJSON *list = ep_json_set(json, "commands", cJSON_CreateArray());
    for (const ep_command_type *type = ep_command_types; type < ep_command_types + EP_METHOD_COUNT; type++) {
        ep_json_set_text(add_described(list, &met, type->name, &type->params), "help", type->help);
    }
    list = ep_json_set(json, "methods", cJSON_CreateArray());
    for (size_t i = 0; ep_server_method_at(i) != NULL; i++) {
        const ep_server_method *type = ep_server_method_at(i);
        ep_json_set_text(add_described(list, &met, type->name, type->params), "help", type->help);
    }
    list = ep_json_set(json, "objects", cJSON_CreateArray());
    for (size_t i = 0; i < met.count; i++) {
        const ep_field *field = met.items[i];
        cJSON *object = add_described(list, &met, field->key, field->schema);
        ep_json_set(object, "shorthand", cJSON_CreateBool(field->schema->has_shorthand));
    }
    list = ep_json_set(json, "events", cJSON_CreateArray());
    for (ep_event_kind kind = 0; kind < EP_EVENT_KIND_COUNT; kind++) {
        cJSON_AddItemToArray(list, ep_json_text(ep_event_name(kind)));
    }
    char *text = ep_json_finish(json);
    printf("%s\n", text);
    free(text);
    free(met.items);
}

static int print_reference(const ep_arguments *arguments)
{
    const char *topic = arguments->operands[0];
    if (strcmp(topic, "schema") == 0) {
        char *schema = ep_world_json_schema();
        printf("%s\n", schema);
        free(schema);
        return 0;
    }
    if (strcmp(topic, "json") == 0) {
        print_json();
        return 0;
    }
    if (strcmp(topic, "lua") == 0) {
        ep_print_lua_annotations();
        return 0;
    }
    if (strcmp(topic, "methods") != 0 && strcmp(topic, "world") != 0) {
        return ep_usage_error(arguments, "TOPIC must be methods, world, schema, lua or json");
    }
    objects met = {0};
    (strcmp(topic, "methods") == 0 ? print_methods : print_world_keys)(&met);
    printf("\n## Objects\n");
    for (size_t i = 0; i < met.count; i++) {
        printf("\n### %s\n", met.items[i]->key);
        print_fields(&met, met.items[i]->schema);
    }
    free(met.items);
    return 0;
}

const ep_subcommand ep_reference_subcommand = {
    .name = "reference",
    .synopsis = "TOPIC",
    .summary = "Prints every method with its params, if TOPIC is methods; every key of a world file, if it is world; "
               "a JSON Schema of world files, if it is schema; annotations for editing scripts, if it is lua; "
               "or the methods and events for a generator of bindings, if it is json.",
    .example = "methods",
    .least_operands = 1,
    .most_operands = 1,
    .run = print_reference,
};
