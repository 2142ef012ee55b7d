#include "proto/json/codec.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/commands.h"

#include <limits.h>
#include <math.h>
#include <string.h>

bool ep_expected(const cJSON *json, const char *what, ep_error *error)
{
    if (cJSON_IsString(json)) {
        return EP_INVALID(error, "", "expected %s, not the text \"%.60s\"", what, json->valuestring);
    }
    return EP_INVALID(error, "", "expected %s, not %s", what,
                      ep_json_is_number(json) ? ep_json_raw_text(json)
                      : cJSON_IsArray(json)   ? "a list"
                      : cJSON_IsObject(json)  ? "an object"
                      : cJSON_IsBool(json)    ? "true or false"
                                              : "null");
}

/// An unknown key, and those that could have stood in its place.
typedef struct stranger {
    ep_suggestion suggestion;
    char known[256];
} stranger;

static void offer(stranger *key, const char *candidate)
{
    size_t length = strlen(key->known);
    ep_suggest(&key->suggestion, candidate);
    ep_format(key->known + length, sizeof key->known - length, "%s%s", length > 0 ? ", " : "; the keys here are ",
              candidate);
}

static bool refuse_key(const stranger *key, ep_error *error)
{
    const ep_suggestion *near = &key->suggestion;
    return EP_INVALID(error, near->word, "unknown key \"%.100s\"%s", near->word,
                      near->hint[0] != '\0' ? near->hint : key->known);
}

bool ep_check_keys(const cJSON *object, const char *const *keys, ep_error *error)
{
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        const char *const *key = keys;
        while (*key != NULL && strcmp(*key, member->string) != 0) {
            key++;
        }
        if (*key == NULL) {
            stranger unknown = {.suggestion = {.word = member->string}};
            for (key = keys; *key != NULL; key++) {
                offer(&unknown, *key);
            }
            return refuse_key(&unknown, error);
        }
    }
    return true;
}

static bool decode_number(const cJSON *json, double *value, ep_error *error)
{
    *value = ep_json_is_number(json) ? json->valuedouble : 0;
    return ep_json_is_number(json) || ep_expected(json, "a number", error);
}

static bool decode_integer(const cJSON *json, int *value, ep_error *error)
{
    bool is_whole =
        ep_json_is_number(json) && fabs(json->valuedouble) <= INT_MAX && json->valuedouble == floor(json->valuedouble);
    *value = is_whole ? (int)json->valuedouble : 0;
    return is_whole || ep_expected(json, "a whole number", error);
}

static bool decode_id(const cJSON *json, ep_id *id, ep_error *error)
{
    return ((cJSON_IsString(json) || ep_json_is_number(json)) && ep_parse_id(ep_json_raw_text(json), id)) ||
           ep_expected(json, "an id such as \"1\"", error);
}

static bool decode_vector(const cJSON *json, ep_vec3 *vector, ep_error *error)
{
    if (!cJSON_IsArray(json)) {
        return ep_expected(json, "a list of three numbers", error);
    }
    if (cJSON_GetArraySize(json) != 3) {
        return EP_INVALID(error, "", "expected three numbers, not %d", cJSON_GetArraySize(json));
    }
    const cJSON *x = json->child;
    return decode_number(x, &vector->x, error) && decode_number(x->next, &vector->y, error) &&
           decode_number(x->next->next, &vector->z, error);
}

static bool decode_triangle(const cJSON *json, int corners[3], ep_error *error)
{
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 3) {
        return ep_expected(json, "a list of three indices of vertices", error);
    }
    const cJSON *first = json->child;
    return decode_integer(first, &corners[0], error) && decode_integer(first->next, &corners[1], error) &&
           decode_integer(first->next->next, &corners[2], error);
}

static bool decode_quaternion(const cJSON *json, ep_quat *rotation, ep_error *error)
{
    static const char *const KEYS[] = {"w", "x", "y", "z", NULL};
    // A list is refused, because tools disagree on whether w comes first or last.
    if (!cJSON_IsObject(json)) {
        return ep_expected(json, "an object with w, x, y and z", error);
    }
    double *parts[] = {&rotation->w, &rotation->x, &rotation->y, &rotation->z};
    for (size_t i = 0; i < EP_COUNT(parts); i++) {
        const cJSON *part = ep_json_get(json, KEYS[i]);
        if (part != NULL && !decode_number(part, parts[i], error)) {
            return EP_WITHIN(error, "%s", KEYS[i]);
        }
    }
    return ep_check_keys(json, KEYS, error);
}

static bool decode_choice(const ep_field *field, const cJSON *json, int *choice, ep_error *error)
{
    char list[256] = "one of";
    const char *separator = " ";
    for (*choice = 0; field->choices[*choice] != NULL; (*choice)++) {
        const char *name = field->choices[*choice];
        if (name[0] == '\0') {
            continue;
        }
        if (cJSON_IsString(json) && strcmp(name, json->valuestring) == 0) {
            return true;
        }
        ep_format(list + strlen(list), sizeof list - strlen(list), "%s%s", separator, name);
        separator = ", ";
    }
    return ep_expected(json, list, error);
}

static int depth_of(const cJSON *json)
{
    int deepest = 0;
    for (const cJSON *member = json->child; member != NULL; member = member->next) {
        int depth = depth_of(member);
        if (depth > deepest) {
            deepest = depth;
        }
    }
    return deepest + (cJSON_IsArray(json) || cJSON_IsObject(json));
}

/// The text is part of a world's hash, so the order in which a writer happened to put the keys must not show in it.
static bool decode_json(const ep_field *field, const cJSON *json, const char **text, ep_arena *arena, ep_error *error)
{
    // A larger field holds another method's params, whose data is checked when those are decoded.
    if (field->max <= EP_MAX_DATA_BYTES && depth_of(json) > EP_MAX_DATA_DEPTH) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it may nest at most %d deep", EP_MAX_DATA_DEPTH);
    }
    cJSON *copy = cJSON_Duplicate(json, true);
    ep_json_sort(copy);
    char *printed = ep_json_finish(copy);
    *text = ep_arena_text(arena, printed);
    free(printed);
    return true;
}

static bool decode_text(const cJSON *json, const char **text, ep_arena *arena, ep_error *error)
{
    // A number is taken as its digits, which is how an entity's id or a seed is often written.
    *text = ep_arena_text(arena, ep_json_raw_text(json));
    return *text != NULL || ep_expected(json, "text", error);
}

static bool decode_list(const ep_field *field, const cJSON *json, void *object, ep_arena *arena, ep_error *error)
{
    bool is_list = cJSON_IsArray(json);
    if (!is_list && !field->takes_one) {
        return ep_expected(json, "a list", error);
    }
    size_t count = is_list ? (size_t)cJSON_GetArraySize(json) : 1;
    if ((double)count > field->max) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "it has %zu items, and the limit is %.0f", count, field->max);
    }
    char *items = ep_arena_allocate(arena, count * field->schema->size);
    memcpy((char *)object + field->offset, &items, sizeof items);
    memcpy((char *)object + field->count_offset, &count, sizeof count);
    if (!is_list) {
        return ep_decode(field->schema, json, items, arena, error);
    }
    const cJSON *item = json->child;
    for (size_t i = 0; i < count; i++, item = item->next) {
        if (!ep_decode(field->schema, item, items + i * field->schema->size, arena, error)) {
            return EP_WITHIN(error, "[%zu]", i);
        }
    }
    return true;
}

static bool decode_value(const ep_field *field, const cJSON *json, void *value, ep_arena *arena, ep_error *error)
{
    switch (field->type) {
    case EP_TYPE_BOOL:
        *(bool *)value = cJSON_IsTrue(json);
        return cJSON_IsBool(json) || ep_expected(json, "true or false", error);
    case EP_TYPE_INTEGER:
        return decode_integer(json, value, error);
    case EP_TYPE_NUMBER:
        return decode_number(json, value, error);
    case EP_TYPE_ID:
        return decode_id(json, value, error);
    case EP_TYPE_VECTOR:
        return decode_vector(json, value, error);
    case EP_TYPE_TRIANGLE:
        return decode_triangle(json, value, error);
    case EP_TYPE_QUATERNION:
        return decode_quaternion(json, value, error);
    case EP_TYPE_CHOICE:
        return decode_choice(field, json, value, error);
    case EP_TYPE_OBJECT:
        return ep_decode(field->schema, json, value, arena, error);
    case EP_TYPE_JSON:
        return decode_json(field, json, value, arena, error);
    default:
        return decode_text(json, value, arena, error);
    }
}

static bool decode_member(const ep_field *field, const cJSON *json, void *object, ep_arena *arena, ep_error *error)
{
    if (field->type == EP_TYPE_LIST) {
        return decode_list(field, json, object, arena, error) || EP_WITHIN(error, "%s", field->key);
    }
    void *value = (char *)object + field->offset;
    if (field->is_pointer) {
        void *target = ep_arena_allocate(arena, ep_field_size(field));
        memcpy(value, &target, sizeof target);
        value = target;
    }
    if (!decode_value(field, json, value, arena, error)) {
        return EP_WITHIN(error, "%s", field->key);
    }
    // Checked here, while a zero that was written can still be told from a key that was left out.
    const void *given = ep_field_value(field, object);
    return ep_field_check(field, given != NULL ? given : value, error);
}

static const ep_field *field_named(const ep_schema *schema, const char *key, ep_error *error)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        if (strcmp(schema->fields[i].key, key) == 0) {
            return &schema->fields[i];
        }
    }
    stranger unknown = {.suggestion = {.word = key}};
    for (size_t i = 0; i < schema->field_count; i++) {
        offer(&unknown, schema->fields[i].key);
    }
    refuse_key(&unknown, error);
    return NULL;
}

static bool decode_shorthand(const ep_schema *schema, const cJSON *json, void *object, ep_arena *arena, ep_error *error)
{
    if (!decode_member(&schema->fields[0], json, object, arena, error)) {
        // The writer never typed that key, and may have meant another.
        error->path[0] = '\0';
        if (schema->field_count > 1) {
            ep_error_set(error, error->reason, "", "%s; or write an object, with keys such as \"%s\"", error->message,
                         schema->fields[1].key);
        }
        return false;
    }
    return true;
}

bool ep_decode(const ep_schema *schema, const cJSON *json, void *object, ep_arena *arena, ep_error *error)
{
    if (json != NULL && !cJSON_IsObject(json)) {
        return schema->has_shorthand ? decode_shorthand(schema, json, object, arena, error)
                                     : ep_expected(json, "an object", error);
    }
    for (const cJSON *member = json != NULL ? json->child : NULL; member != NULL; member = member->next) {
        const ep_field *field = field_named(schema, member->string, error);
        if (field == NULL || (!cJSON_IsNull(member) && !decode_member(field, member, object, arena, error))) {
            return false;
        }
    }
    for (size_t i = 0; i < schema->field_count; i++) {
        const cJSON *member = ep_json_get(json, schema->fields[i].key);
        if (schema->fields[i].required && (member == NULL || cJSON_IsNull(member))) {
            return EP_INVALID(error, "", "\"%s\" is missing", schema->fields[i].key);
        }
    }
    return true;
}

bool ep_decode_params(const cJSON *params, ep_command *command, ep_arena *arena, ep_error *error)
{
    memset(&command->params, 0, sizeof command->params);
    return ep_decode(&ep_command_types[command->method].params, params, &command->params, arena, error);
}

bool ep_find_command(const char *name, ep_method *method, ep_error *error)
{
    return ep_method_named(name, method) || EP_FAIL(error, EP_UNKNOWN_METHOD, "method", "no command \"%s\"", name);
}

bool ep_read_command(const char *method, const char *params, ep_command *command, ep_arena *arena, ep_error *error)
{
    if (!ep_find_command(method, &command->method, error)) {
        return false;
    }
    cJSON *json = ep_json_parse(params, strlen(params), error);
    bool is_sound = json != NULL && ep_decode_params(json, command, arena, error);
    cJSON_Delete(json);
    return is_sound || EP_WITHIN(error, "params");
}
