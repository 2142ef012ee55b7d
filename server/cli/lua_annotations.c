#include "server/cli/lua_annotations.h"

#include "server/rpc/methods.h"
#include "server/rpc/script_queries.h"
#include "sim/base/text.h"

#include <stdio.h>
#include <string.h>

/// A class that has been referred to, and so must be printed.
typedef struct named_schema {
    const ep_schema *schema;
    ep_printable name;
} named_schema;

typedef EP_ARRAY(named_schema) classes;

static const char PREAMBLE[] =
    "---@meta\n"
    "-- What an Epicycle script can call. `epicycle reference lua` prints this file.\n\n"
    "---@alias Vector number[] x, y and z.\n"
    "---@alias Quaternion {w: number?, x: number?, y: number?, z: number?}\n\n"
    "---@class Event\n---@field event EventKind\n---@field seq integer\n---@field tick integer\n---@field time number\n"
    "---@field entity? string\n---@field other? string\n---@field account? string\n---@field frame? string\n"
    "---@field position? Vector\n---@field velocity? Vector\n---@field [string] any\n\n"
    "---@class Caller\n---@field account string\n---@field role \"player\"|\"admin\"\n---@field guest boolean\n"
    "---@field entity? string The one that the world gave them.\n\n"
    "---JSON's null, where nil would leave nothing: in a list, or to delete a key in a merge.\n"
    "---@type lightuserdata\nnull = nil\n\n"
    "---Marks a table as a list, so that it is [] and not {} when it is empty.\n"
    "---@param items? table\n---@return table\nfunction list(items) end\n\n"
    "---Registers a handler for each event of a kind, or for the world's start.\n"
    "---@param kind EventKind|\"start\"\n---@param handler fun(event: Event)\nfunction on(kind, handler) end\n\n"
    "---Registers a handler for `action.call`. What it returns is the result.\n"
    "---@param name string\n---@param handler fun(caller: Caller, params: any): any\n"
    "function action(name, handler) end\n\n"
    "---Ends an action, undoes it, and gives its caller an error with this text.\n"
    "---@param text string\nfunction refuse(text) end\n\n"
    "---As `call`, but a method that fails gives nil, the message and the reason.\n"
    "---@param method Method\n---@param params? table\n---@return table?, string?, string?\n"
    "function try_call(method, params) end\n";

static ep_printable class_of(classes *met, const ep_schema *schema, ep_printable name)
{
    EP_EACH (known, met) {
        if (known->schema == schema) {
            return known->name;
        }
    }
    EP_PUSH(met, (named_schema){.schema = schema, .name = name});
    return name;
}

static void print_type(classes *met, const ep_field *field, const char *owner)
{
    static const char *const NAMES[] = {
        [EP_TYPE_BOOL] = "boolean",       [EP_TYPE_INTEGER] = "integer", [EP_TYPE_NUMBER] = "number",
        [EP_TYPE_ID] = "string",          [EP_TYPE_VECTOR] = "Vector",   [EP_TYPE_QUATERNION] = "Quaternion",
        [EP_TYPE_TRIANGLE] = "integer[]", [EP_TYPE_TEXT] = "string",     [EP_TYPE_JSON] = "any",
    };
    if (field->type == EP_TYPE_CHOICE) {
        for (const char *const *choice = field->choices; *choice != NULL; choice++) {
            printf(**choice == '\0' ? "%s" : choice[1] != NULL ? "\"%s\"|" : "\"%s\"", *choice);
        }
    } else if (field->schema == NULL) {
        printf("%s", NAMES[field->type]);
    } else {
        bool is_list = field->type == EP_TYPE_LIST;
        printf("%s%s", is_list ? "(" : "",
               class_of(met, field->schema, ep_printable_of("%s.%s", owner, field->key)).text);
        if (field->schema->has_shorthand) {
            printf("|");
            print_type(met, &field->schema->fields[0], owner);
        }
        printf("%s", is_list ? ")[]" : "");
    }
}

static void print_class(classes *met, named_schema class)
{
    printf("\n---@class %s\n", class.name.text);
    for (size_t i = 0; i < class.schema->field_count; i++) {
        const ep_field *field = &class.schema->fields[i];
        printf("---@field %s%s ", field->key, field->required ? "" : "?");
        print_type(met, field, class.name.text);
        printf("%s%s\n", field->help[0] != '\0' ? " # " : "", field->help);
    }
}

typedef struct method {
    const char *name, *help;
    const ep_schema *params;
} method;

/// The method at `index` of the commands and then the others. Its name is NULL past the end.
static method method_at(size_t index)
{
    if (index < EP_METHOD_COUNT) {
        const ep_command_type *type = &ep_command_types[index];
        return (method){.name = type->name, .help = type->help, .params = &type->params};
    }
    const ep_server_method *type = ep_server_method_at(index - EP_METHOD_COUNT);
    return type != NULL ? (method){.name = type->name, .help = type->help, .params = type->params} : (method){0};
}

void ep_print_lua_annotations(void)
{
    printf("%s\n---@alias EventKind\n", PREAMBLE);
    for (ep_event_kind kind = 0; kind < EP_EVENT_KIND_COUNT; kind++) {
        printf("---| \"%s\"\n", ep_event_name(kind));
    }
    printf("\n---@alias Method\n");
    for (size_t i = 0; method_at(i).name != NULL; i++) {
        if (ep_script_may_call(method_at(i).name)) {
            printf("---| \"%s\" # %s\n", method_at(i).name, method_at(i).help);
        }
    }
    classes met = {0};
    printf(
        "\n---Carries out a command or a query as an admin, and returns its result. One that fails raises an error.\n"
        "---@param method Method\n---@param params? table\n---@return table\n");
    for (size_t i = 0; method_at(i).name != NULL; i++) {
        method next = method_at(i);
        if (ep_script_may_call(next.name) && next.params->field_count > 0) {
            printf("---@overload fun(method: \"%s\", params: %s): table\n", next.name,
                   class_of(&met, next.params, ep_printable_of("Params.%s", next.name)).text);
        }
    }
    printf("function call(method, params) end\n");
    for (size_t i = 0; i < met.count; i++) {
        print_class(&met, met.items[i]);
    }
    free(met.items);
}
