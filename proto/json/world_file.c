#include "proto/json/world_file.h"

#include "proto/json/codec.h"
#include "proto/json/jsonc.h"
#include "proto/worlds/bundled.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

#include <string.h>

static ep_span span_of_bytes(const ep_bytes *text)
{
    const char *start = text->count > 0 ? (const char *)text->items : "";
    return (ep_span){start, start + text->count};
}

static ep_span span_of(const ep_world_file *file)
{
    return span_of_bytes(&file->text);
}

/// Puts `name` and the line of `at`, or else of the error's path, in front of the message.
static bool blame_text(const char *name, ep_span text, const char *at, ep_error *error)
{
    char place[200];
    size_t length = strlen(name);
    if (at == NULL) {
        at = ep_json_locate(text, error->path);
    }
    ep_format(place, sizeof place, "%s:%zu", length > 150 ? name + length - 150 : name, ep_line_of(text, at));
    ep_error_locate(error, place);
    return false;
}

/// The same for the world's file, or for the class file that the error's path leads into.
static bool blame(const ep_world_file *file, const char *at, ep_error *error)
{
    EP_EACH (source, &file->class_files) {
        char item[32];
        ep_format(item, sizeof item, "classes[%zu]", source->index);
        const char *within = ep_text_after(error->path, item);
        if (within != NULL) {
            ep_error_set(error, error->reason, within + (*within == '.'), "%s", error->message);
            return blame_text(source->path, span_of_bytes(&source->text), NULL, error);
        }
    }
    return blame_text(file->name, span_of(file), at, error);
}

/// A hash of what a value says, whatever the order of its keys and the spelling of its numbers.
static uint64_t meaning_of(const cJSON *json)
{
    if (ep_json_is_number(json)) {
        uint64_t bits;
        memcpy(&bits, &json->valuedouble, sizeof bits);
        return ep_hash_mix(cJSON_Number, bits);
    }
    uint64_t hash = cJSON_IsString(json) ? ep_hash_text(json->valuestring) : (uint64_t)(json->type & 0xff);
    for (const cJSON *member = json->child; member != NULL; member = member->next) {
        hash = cJSON_IsArray(json)
                   ? ep_hash_mix(hash, meaning_of(member))
                   : hash + (cJSON_IsNull(member) ? 0 : ep_hash_mix(ep_hash_text(member->string), meaning_of(member)));
    }
    return hash;
}

static bool decode_method(const cJSON *json, ep_method *method, ep_error *error)
{
    const cJSON *name = ep_json_get(json, "method");
    if (!cJSON_IsString(name)) {
        return name == NULL ? EP_INVALID(error, "", "\"method\" is missing")
                            : ep_expected(name, "text", error) || EP_WITHIN(error, "method");
    }
    if (ep_method_named(name->valuestring, method)) {
        return true;
    }
    ep_suggestion suggestion = {.word = name->valuestring};
    for (int i = 0; i < EP_METHOD_COUNT; i++) {
        ep_suggest(&suggestion, ep_command_types[i].name);
    }
    return EP_FAIL(error, EP_UNKNOWN_METHOD, "method", "no command \"%s\"%s", name->valuestring,
                   suggestion.hint[0] != '\0' ? suggestion.hint
                                              : "; a world file holds only methods that change the world");
}

static bool decode_command(const cJSON *json, ep_command *command, ep_arena *arena, ep_error *error)
{
    static const char *const KEYS[] = {"at", "method", "params", NULL};
    if (!cJSON_IsObject(json)) {
        return ep_expected(json, "an object with a method and params", error);
    }
    if (!ep_check_keys(json, KEYS, error) || !decode_method(json, &command->method, error)) {
        return false;
    }
    const cJSON *at = ep_json_get(json, "at");
    if (ep_json_is_number(at)) {
        command->at = ep_arena_copy(arena, &at->valuedouble, sizeof(double));
    } else if (at != NULL && !cJSON_IsNull(at)) {
        return ep_expected(at, "a number of seconds", error) || EP_WITHIN(error, "at");
    }
    return ep_decode_params(ep_json_get(json, "params"), command, arena, error) || EP_WITHIN(error, "params");
}

/// A tree takes up to forty times the memory of its text, so only one command is a tree at a time.
static bool read_commands(ep_world_file *file, ep_span list, ep_error *error)
{
    ep_span key;
    ep_span text;
    while (ep_json_next(&list, &key, &text)) {
        ep_command command = {0};
        cJSON *json = NULL;
        if (text.end - text.start > EP_MAX_ADMIN_REQUEST_BYTES ||
            (text.end - text.start > EP_MAX_ADMIN_REQUEST_VALUES &&
             ep_json_count_values(text) > EP_MAX_ADMIN_REQUEST_VALUES)) {
            ep_error_set(error, EP_LIMIT_EXCEEDED, "", "a command may be at most %d bytes long, and hold %d values",
                         EP_MAX_ADMIN_REQUEST_BYTES, EP_MAX_ADMIN_REQUEST_VALUES);
        } else {
            json = ep_json_parse_checked(text, error);
        }
        bool is_sound = json != NULL && decode_command(json, &command, &file->arena, error);
        file->fingerprint = is_sound ? ep_hash_mix(file->fingerprint, meaning_of(json)) : 0;
        cJSON_Delete(json);
        if (!is_sound) {
            return EP_WITHIN(error, "commands[%zu]", file->commands.count);
        }
        EP_PUSH(&file->commands, command);
    }
    return true;
}

bool ep_read_bundled_file(const char *path, size_t most, ep_bytes *bytes, ep_error *error)
{
    (void)most;
    const char *slash = strrchr(path, '/');
    for (const ep_embedded *found = ep_bundled_files; found->name != NULL; found++) {
        if (strcmp(found->file, slash != NULL ? slash + 1 : path) == 0) {
            ep_put_bytes(bytes, found->text, found->size);
            return true;
        }
    }
    return EP_FAIL(error, EP_IO_ERROR, "", "%s: no such file is bundled", ep_printable_of("%s", path).text);
}

static cJSON *parse_bundled(const char *name)
{
    const ep_embedded *found = ep_embedded_named(ep_bundled_parts, name);
    ep_error error;
    return found != NULL ? ep_json_parse(found->text, strlen(found->text), &error) : NULL;
}

static bool resolve_systems(cJSON *world, ep_error *error)
{
    cJSON *systems = ep_json_get(world, "systems");
    if (systems == NULL || cJSON_IsNull(systems)) {
        cJSON_DeleteItemFromObjectCaseSensitive(world, "systems");
        systems = ep_json_set(world, "systems", cJSON_CreateStringArray((const char *[]){"SOL"}, 1));
    }
    size_t index = 0;
    for (cJSON *item = cJSON_IsArray(systems) ? systems->child : NULL; item && index <= EP_MAX_SYSTEMS;
         item = item->next, index++) {
        if (cJSON_IsString(item)) {
            if (!ep_text_equal_ignoring_case(item->valuestring, "SOL")) {
                ep_error_set(error, EP_INVALID_PARAMS, "", "no bundled system \"%s\"; there is only \"SOL\"",
                             item->valuestring);
                return EP_WITHIN(error, "systems[%zu]", index);
            }
            cJSON *system = parse_bundled("solar_system");
            cJSON_ReplaceItemViaPointer(systems, item, system);
            item = system;
        }
    }
    return true;
}

static bool has_class(const cJSON *classes, const char *name)
{
    for (const cJSON *item = classes->child; item != NULL; item = item->next) {
        if (ep_json_get_text(item, "name") != NULL && strcmp(ep_json_get_text(item, "name"), name) == 0) {
            return true;
        }
    }
    return false;
}

/// The bundled classes go after the file's own, so that an index in an error still points into the file.
static void resolve_classes(cJSON *world)
{
    cJSON *classes = ep_json_get(world, "classes");
    if (classes == NULL || cJSON_IsNull(classes)) {
        cJSON_DeleteItemFromObjectCaseSensitive(world, "classes");
        classes = ep_json_set(world, "classes", cJSON_CreateArray());
    }
    cJSON *bundled = parse_bundled("classes");
    for (const cJSON *item = bundled->child; item != NULL && cJSON_IsArray(classes); item = item->next) {
        if (!has_class(classes, ep_json_get_text(item, "name"))) {
            cJSON_AddItemToArray(classes, cJSON_Duplicate(item, true));
        }
    }
    cJSON_Delete(bundled);
}

/// What the class files that are still to be read may hold.
typedef struct allowance {
    size_t bytes, values;
} allowance;

static bool read_class_text(ep_world_file *file, const char *path, ep_class_file *source, allowance *left,
                            ep_error *error)
{
    if (file->read_file == NULL) {
        return EP_INVALID(error, "", "only a world that is read from a file can give a class by its path");
    }
    if (path[0] == '\0' || strlen(path) > EP_MAX_TEXT_BYTES) {
        return EP_INVALID(error, "", "the path of a class file must be from 1 to %d bytes long", EP_MAX_TEXT_BYTES);
    }
    source->path = ep_path_beside(&file->arena, file->name, path);
    ep_bytes bytes = {0};
    bool is_read = file->read_file(source->path, left->bytes, &bytes, error) &&
                   (bytes.count <= left->bytes ||
                    EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "%s: a world's class files may be at most %d MiB in all",
                            source->path, EP_MAX_CLASS_FILES_BYTES >> 20));
    if (is_read) {
        left->bytes -= bytes.count;
        ep_jsonc_to_json(bytes.items, bytes.count, &source->text);
    }
    free(bytes.items);
    return is_read;
}

/// Errors start with the class file's name and a line.
static cJSON *parse_class(const ep_class_file *source, allowance *left, ep_error *error)
{
    ep_span text = span_of_bytes(&source->text);
    const char *start = ep_json_trim(text).start;
    const char *fault = start;
    cJSON *json = NULL;
    if (start == text.end) {
        ep_error_set(error, EP_PARSE_ERROR, "", "the file is empty; it must hold one class");
    } else if (ep_json_check(text, &fault, error)) {
        size_t values = ep_json_count_values(text);
        fault = start;
        if (*start != '{') {
            ep_error_set(error, EP_INVALID_PARAMS, "", "a class file must hold one class, which is an object");
        } else if (values > left->values) {
            ep_error_set(error, EP_LIMIT_EXCEEDED, "", "a world's class files may hold at most %d values in all",
                         EP_MAX_CLASS_FILES_VALUES);
        } else {
            left->values -= values;
            json = ep_json_parse_checked(text, error);
        }
    }
    if (json == NULL) {
        blame_text(source->path, text, fault, error);
    }
    return json;
}

/// Replaces each path in `classes` with the class that its file holds. Errors start with a file's name and a line.
static bool include_classes(ep_world_file *file, cJSON *world, ep_error *error)
{
    cJSON *classes = cJSON_IsObject(world) ? ep_json_get(world, "classes") : NULL;
    allowance left = {.bytes = EP_MAX_CLASS_FILES_BYTES, .values = EP_MAX_CLASS_FILES_VALUES};
    size_t index = 0;
    // A longer list is refused when it is decoded.
    for (cJSON *item = classes != NULL && cJSON_IsArray(classes) ? classes->child : NULL;
         item != NULL && index <= EP_MAX_CLASSES; item = item->next, index++) {
        if (!cJSON_IsString(item)) {
            continue;
        }
        ep_class_file source = {.index = index};
        if (!read_class_text(file, item->valuestring, &source, &left, error)) {
            ep_error_nest(error, "classes[%zu]", index);
            return blame(file, NULL, error);
        }
        EP_PUSH(&file->class_files, source);
        cJSON *included = parse_class(&source, &left, error);
        if (included == NULL) {
            return false;
        }
        cJSON_ReplaceItemViaPointer(classes, item, included);
        item = included;
    }
    return true;
}

/// The list of a file's `commands`, or else an empty span at its end.
static ep_span commands_in(ep_span text)
{
    ep_span rest = ep_json_trim(text);
    ep_span key;
    ep_span value;
    ep_error error;
    for (bool is_object = *rest.start == '{'; is_object && ep_json_next(&rest, &key, &value);) {
        cJSON *name = *value.start == '[' ? ep_json_parse_checked(key, &error) : NULL;
        bool is_found = name != NULL && strcmp(name->valuestring, "commands") == 0;
        cJSON_Delete(name);
        if (is_found) {
            return value;
        }
    }
    return (ep_span){text.end, text.end};
}

/// Parses all of a file but the items of its `commands`. What we wrote ourselves has grown by its defaults, and must
/// load whatever its size.
static cJSON *parse_outline(ep_span text, ep_span commands, bool is_limited, ep_error *error)
{
    if (is_limited && (text.end - text.start) - (commands.end - commands.start) > EP_MAX_OUTLINE_BYTES) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "apart from its commands, a world may be at most %d MiB",
                     EP_MAX_OUTLINE_BYTES >> 20);
        return NULL;
    }
    ep_bytes bytes = {0};
    ep_put_bytes(&bytes, text.start, (size_t)(commands.start - text.start));
    ep_put_bytes(&bytes, "null", commands.end > commands.start ? 4 : 0);
    ep_put_bytes(&bytes, commands.end, (size_t)(text.end - commands.end));
    ep_span outline = {(char *)bytes.items, (char *)bytes.items + bytes.count};
    cJSON *json = NULL;
    if (is_limited && ep_json_count_values(outline) > EP_MAX_OUTLINE_VALUES) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "apart from its commands, a world may hold at most %d values",
                     EP_MAX_OUTLINE_VALUES);
    } else {
        json = ep_json_parse_checked(outline, error);
    }
    free(bytes.items);
    return json;
}

/// `$schema` is for editors, and is no part of the world.
static bool drop_schema(cJSON *json, ep_error *error)
{
    const cJSON *schema = ep_json_get(json, "$schema");
    if (schema != NULL && !cJSON_IsString(schema) && !cJSON_IsNull(schema)) {
        return ep_expected(schema, "text", error) || EP_WITHIN(error, "$schema");
    }
    cJSON_Delete(schema != NULL ? cJSON_DetachItemFromObjectCaseSensitive(json, "$schema") : NULL);
    return true;
}

/// Refuses a key that is neither in the world's table nor one of those that only a file has.
static bool check_outline_keys(const cJSON *json, ep_error *error)
{
    EP_ARRAY(const char *) keys = {0};
    for (size_t i = 0; i < ep_world_schema.field_count; i++) {
        EP_PUSH(&keys, ep_world_schema.fields[i].key);
    }
    EP_PUSH(&keys, "commands");
    EP_PUSH(&keys, "$schema");
    EP_PUSH(&keys, NULL);
    bool is_sound = ep_check_keys(json, keys.items, error);
    free(keys.items);
    return is_sound;
}

static bool decode_outline(ep_world_file *file, cJSON *json, ep_bundling bundling, ep_error *error)
{
    if (!cJSON_IsObject(json)) {
        return ep_expected(json, "a world, which is an object", error);
    }
    const cJSON *commands = ep_json_get(json, "commands");
    if (commands != NULL && !cJSON_IsNull(commands)) {
        return ep_expected(commands, "a list", error) || EP_WITHIN(error, "commands");
    }
    cJSON_DeleteItemFromObjectCaseSensitive(json, "commands");
    if (bundling == EP_WITH_BUNDLED) {
        resolve_classes(json);
    }
    return check_outline_keys(json, error) && (bundling == EP_AS_WRITTEN || resolve_systems(json, error)) &&
           ep_decode(&ep_world_schema, json, &file->definition, &file->arena, error);
}

bool ep_world_file_read(ep_world_file *file, const char *name, const void *bytes, size_t size, ep_bundling bundling,
                        ep_error *error)
{
    file->name = name;
    ep_jsonc_to_json(bytes, size, &file->text);
    const char *fault;
    if (ep_json_trim(span_of(file)).start == span_of(file).end) {
        ep_error_set(error, EP_PARSE_ERROR, "", "the file is empty; the smallest world is {}");
        return blame(file, span_of(file).start, error);
    }
    if (!ep_json_check(span_of(file), &fault, error)) {
        return blame(file, fault, error);
    }
    ep_span commands = commands_in(span_of(file));
    cJSON *json = parse_outline(span_of(file), commands, bundling == EP_WITH_BUNDLED, error);
    bool is_sound = json != NULL && drop_schema(json, error);
    // The fingerprint covers what the class and script files say, so that an edit to one is an edit to the world.
    if (is_sound && !include_classes(file, json, error)) {
        cJSON_Delete(json);
        return false;
    }
    is_sound = is_sound && ep_include_script(json, name, file->read_file, error);
    file->fingerprint = is_sound ? meaning_of(json) : 0;
    is_sound = is_sound && decode_outline(file, json, bundling, error) && read_commands(file, commands, error);
    cJSON_Delete(json);
    file->definition.commands = file->commands.items;
    file->definition.command_count = file->commands.count;
    return is_sound || blame(file, NULL, error);
}

void ep_world_file_free(ep_world_file *file)
{
    free(file->text.items);
    free(file->commands.items);
    EP_EACH (source, &file->class_files) {
        free(source->text.items);
    }
    free(file->class_files.items);
    ep_arena_free(&file->arena);
    *file = (ep_world_file){0};
}

bool ep_world_file_blame(const ep_world_file *file, ep_error *error)
{
    return blame(file, NULL, error);
}

ep_world *ep_world_file_create(const ep_world_file *file, ep_error *error)
{
    ep_world *world = ep_world_create(&file->definition, error);
    if (world == NULL) {
        blame(file, NULL, error);
    }
    return world;
}

char *ep_write_definition(const ep_world_def *definition)
{
    cJSON *json = ep_encode_to_print(&ep_world_schema, definition);
    cJSON *commands = ep_json_set(json, "commands", cJSON_CreateArray());
    for (size_t i = 0; i < definition->command_count; i++) {
        const ep_command *command = &definition->commands[i];
        cJSON *item = cJSON_CreateObject();
        if (command->at != NULL) {
            ep_json_set_number(item, "at", *command->at);
        }
        ep_json_set_text(item, "method", ep_command_types[command->method].name);
        ep_json_set(item, "params", ep_encode_params(command));
        cJSON_AddItemToArray(commands, item);
    }
    return ep_json_finish(json);
}
