#include "proto/json/script_files.h"

#include "proto/json/codec.h"
#include "proto/json/jsonc.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACES " \t\r\n"

typedef struct gathering {
    ep_file_reader *read;
    const char *beside; ///< A file in the folder of the modules.
    cJSON *modules;
    ep_arena arena;
    ep_error *error;
} gathering;

const char *ep_path_beside(ep_arena *arena, const char *beside, const char *path)
{
    const char *slash = path[0] != '/' ? strrchr(beside, '/') : NULL;
    int length = slash != NULL ? (int)(slash + 1 - beside) : 0;
    size_t size = (size_t)length + strlen(path) + 1;
    char *joined = ep_arena_allocate(arena, size);
    ep_format(joined, size, "%.*s%s", length, beside, path);
    return joined;
}

/// Gives every line the same ending, and drops a byte-order mark and a first line such as #!/usr/bin/lua.
static void tidy(ep_bytes *text)
{
    EP_PUSH(text, 0);
    const char *next = (const char *)text->items;
    const char *end = next + text->count;
    next += ep_text_after(next, "\xef\xbb\xbf") != NULL ? 3 : 0;
    next += *next == '#' ? strcspn(next, "\r\n") : 0;
    for (text->count = 0; next < end; next++) {
        if (next[0] != '\r' || next[1] != '\n') {
            text->items[text->count++] = *next == '\r' ? '\n' : (uint8_t)*next;
        }
    }
}

static bool check_text(const char *path, const ep_bytes *text, ep_error *error)
{
    const char *start = (const char *)text->items;
    size_t sound = ep_utf8_prefix(start, strlen(start));
    return sound + 1 == text->count ||
           EP_FAIL(error, EP_PARSE_ERROR, "", "%s:%zu: this is not UTF-8 text; save the file as that", path,
                   ep_line_of((ep_span){start, start + text->count}, start + sound));
}

static cJSON *read_source(gathering *job, const char *path)
{
    ep_bytes bytes = {0};
    ep_bytes text = {0};
    cJSON *source = NULL;
    if (job->read(path, EP_MAX_SCRIPT_BYTES, &bytes, job->error) &&
        (bytes.count <= EP_MAX_SCRIPT_BYTES ||
         EP_FAIL(job->error, EP_LIMIT_EXCEEDED, "", "%s: a script may be at most %d MiB", path,
                 EP_MAX_SCRIPT_BYTES >> 20))) {
        ep_put_as_utf8(bytes.items, bytes.count, &text);
        tidy(&text);
        source = check_text(path, &text, job->error) ? cJSON_CreateString((const char *)text.items) : NULL;
    }
    free(bytes.items);
    free(text.items);
    return source;
}

/// The end of a long string, as in [==[ this ]==], that starts at `text`, or NULL if none does.
static const char *end_of_long_string(const char *text)
{
    size_t level = *text == '[' ? strspn(text + 1, "=") : 0;
    if (*text != '[' || text[1 + level] != '[') {
        return NULL;
    }
    for (const char *close = strchr(text, ']'); close != NULL; close = strchr(close + 1, ']')) {
        if (strspn(close + 1, "=") == level && close[1 + level] == ']') {
            return close + level + 2;
        }
    }
    return text + strlen(text);
}

/// The end of the comment, string, name or single character that starts at `text`.
static const char *end_of_token(const char *text)
{
    bool is_comment = text[0] == '-' && text[1] == '-';
    const char *end = end_of_long_string(is_comment ? text + 2 : text);
    if (end != NULL || is_comment) {
        return end != NULL ? end : text + strcspn(text, "\n");
    }
    if (*text != '"' && *text != '\'') {
        size_t length = strspn(text, WORD_LETTERS);
        return text + (length > 0 ? length : 1);
    }
    for (end = text + 1; *end != '\0' && *end != *text && *end != '\n'; end++) {
        end += end[0] == '\\' && end[1] != '\0';
    }
    return end + (*end != '\0');
}

/// The name in `require "name"` or `require("name")`, if that starts at `token`.
static const char *required_at(gathering *job, const char *token)
{
    const char *next = ep_text_after(token, "require");
    if (next == NULL) {
        return NULL;
    }
    next += strspn(next, SPACES "(");
    size_t length = *next == '"' || *next == '\'' ? strspn(next + 1, WORD_LETTERS "-./") : 0;
    if (length == 0 || next[1 + length] != *next) {
        return NULL;
    }
    const char *after = next + 2 + length;
    bool is_whole = ep_text_after(after + strspn(after, SPACES), "..") == NULL;
    return is_whole ? memcpy(ep_arena_allocate(&job->arena, length + 1), next + 1, length) : NULL;
}

static bool has_module(const cJSON *modules, const char *name)
{
    for (const cJSON *module = modules->child; module != NULL; module = module->next) {
        if (ep_json_get_text(module, "name") != NULL && strcmp(ep_json_get_text(module, "name"), name) == 0) {
            return true;
        }
    }
    return false;
}

/// Dots stand for slashes, so no name can lead out of the script's folder.
static bool add_module(gathering *job, const char *name)
{
    if (strlen(name) > EP_MAX_NAME_BYTES || cJSON_GetArraySize(job->modules) >= EP_MAX_SCRIPT_MODULES) {
        return EP_FAIL(job->error, EP_LIMIT_EXCEEDED, "", "a script may have %d modules, with names of up to %d bytes",
                       EP_MAX_SCRIPT_MODULES, EP_MAX_NAME_BYTES);
    }
    char file[EP_MAX_NAME_BYTES + sizeof "./.lua"];
    ep_format(file, sizeof file, "%s.lua", name);
    for (size_t i = 0; i < strlen(name); i++) {
        file[i] = (char)(name[i] == '.' ? '/' : name[i]);
    }
    cJSON *source = read_source(job, ep_path_beside(&job->arena, job->beside, file + strspn(file, "/")));
    if (source == NULL) {
        ep_error_locate(job->error, ep_printable_of("require \"%s\"", name).text);
        return false;
    }
    cJSON *module = cJSON_CreateObject();
    ep_json_set_text(module, "name", name);
    ep_json_set(module, "source", source);
    cJSON_AddItemToArray(job->modules, module);
    return true;
}

static bool add_required(gathering *job, const char *source)
{
    bool is_member = false;
    for (const char *token = source; token != NULL && *token != '\0'; token = end_of_token(token)) {
        const char *name = !is_member ? required_at(job, token) : NULL;
        if (name != NULL && !has_module(job->modules, name) && !add_module(job, name)) {
            return false;
        }
        is_member = *token == '.' || *token == ':';
    }
    return true;
}

/// The list grows as it is gone through.
static bool add_modules(gathering *job, cJSON *script)
{
    cJSON *given = ep_json_get(script, "modules");
    if (given != NULL && !cJSON_IsArray(given)) {
        return true;
    }
    job->modules = given != NULL ? given : ep_json_set(script, "modules", cJSON_CreateArray());
    bool is_sound = add_required(job, ep_json_get_text(script, "source"));
    for (const cJSON *module = job->modules->child; module != NULL && is_sound; module = module->next) {
        is_sound = add_required(job, ep_json_get_text(module, "source"));
    }
    if (job->modules->child == NULL) {
        cJSON_DeleteItemFromObjectCaseSensitive(script, "modules");
    }
    return is_sound;
}

static cJSON *read_main_file(gathering *job, const char *path)
{
    if (job->read == NULL || path[0] == '\0' || strlen(path) > EP_MAX_TEXT_BYTES) {
        ep_error_set(job->error, EP_INVALID_PARAMS, "",
                     job->read == NULL ? "only a world that is read from a file can give a script by its path"
                                       : "the path of a script must be from 1 to %d bytes long",
                     EP_MAX_TEXT_BYTES);
        return NULL;
    }
    job->beside = ep_path_beside(&job->arena, job->beside, path);
    cJSON *source = read_source(job, job->beside);
    cJSON *script = source != NULL ? cJSON_CreateObject() : NULL;
    if (script != NULL) {
        const char *slash = strrchr(path, '/');
        char name[EP_MAX_NAME_BYTES + 1];
        ep_format(name, sizeof name, "%s", ep_printable_of("%s", slash != NULL ? slash + 1 : path).text);
        ep_json_set(script, "source", source);
        ep_json_set_text(script, "name", name);
    }
    return script;
}

bool ep_include_script(cJSON *world, const char *beside, ep_file_reader *read, ep_error *error)
{
    gathering job = {.read = read, .beside = beside, .error = error};
    cJSON *script = ep_json_get(world, "script");
    bool is_sound = true;
    if (cJSON_IsString(script)) {
        script = read_main_file(&job, script->valuestring);
        is_sound = script != NULL && cJSON_ReplaceItemInObjectCaseSensitive(world, "script", script);
    }
    is_sound = is_sound && (read == NULL || !cJSON_IsObject(script) || add_modules(&job, script));
    ep_arena_free(&job.arena);
    return is_sound || EP_WITHIN(error, "script");
}
