#include "tests/support/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/memory.h"
#include "tests/support/expect.h"

typedef struct kept {
    void *thing;
    void (*release)(void *thing);
} kept;

static EP_ARRAY(kept) all_kept;

size_t count_kept(void)
{
    return all_kept.count;
}

void release_kept(size_t but)
{
    while (all_kept.count > but) {
        kept last = all_kept.items[--all_kept.count];
        last.release(last.thing);
    }
}

__attribute__((destructor)) static void release_all(void)
{
    release_kept(0);
    free(all_kept.items);
}

void *keep(void *thing, void (*release)(void *thing))
{
    EP_PUSH(&all_kept, (kept){thing, release});
    return thing;
}

static void delete_json(void *json)
{
    cJSON_Delete(json);
}

cJSON *keep_json(cJSON *json)
{
    return keep(json, delete_json);
}

char *text_from(const char *format, va_list values)
{
    REQUIRE(format != NULL, "no format");
    va_list again;
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *made = keep(ep_allocate(size), free);
    (void)vsnprintf(made, size, format, values);
    return made;
}

char *text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *made = text_from(format, values);
    va_end(values);
    return made;
}

char *json_text_from(const char *format, va_list values)
{
    char *made = text_from(format, values);
    for (char *quote = strchr(made, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return made;
}

char *json_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *made = json_text_from(format, values);
    va_end(values);
    return made;
}

cJSON *parsed(const char *json)
{
    ep_error error;
    cJSON *tree = ep_json_parse(json, strlen(json), &error);
    REQUIRE(tree != NULL, "%s in %s", error.message, json);
    return keep_json(tree);
}

char *printed(const cJSON *json)
{
    return json != NULL ? keep(ep_json_finish(cJSON_Duplicate(json, true)), free) : text("nothing");
}

cJSON *json_at(const cJSON *json, const char *path)
{
    while (json != NULL && *path != '\0') {
        char key[64];
        int length = (int)strcspn(path, ".");
        (void)snprintf(key, sizeof key, "%.*s", length, path);
        int index = (int)strtol(key, NULL, 10);
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, index < 0 ? cJSON_GetArraySize(json) + index : index)
                                   : ep_json_get(json, key);
        path += length + (path[length] == '.');
    }
    return (cJSON *)json;
}

double number_at(const cJSON *json, const char *path)
{
    const cJSON *value = json_at(json, path);
    REQUIRE(value != NULL && ep_json_is_number(value), "no number at %s in %s", path, printed(json));
    return value->valuedouble;
}

const char *text_at(const cJSON *json, const char *path)
{
    const char *value = cJSON_GetStringValue(json_at(json, path));
    REQUIRE(value != NULL, "no text at %s in %s", path, printed(json));
    return value;
}

int count_at(const cJSON *json, const char *path)
{
    REQUIRE(cJSON_IsArray(json_at(json, path)), "no list at %s in %s", path, printed(json));
    return cJSON_GetArraySize(json_at(json, path));
}

ep_vec3 vector_at(const cJSON *json, const char *path)
{
    REQUIRE(count_at(json, path) == 3, "no vector at %s in %s", path, printed(json));
    json = json_at(json, path);
    return (ep_vec3){number_at(json, "0"), number_at(json, "1"), number_at(json, "2")};
}

char *vector_text(ep_vec3 vector)
{
    return text("[%.17g, %.17g, %.17g]", vector.x, vector.y, vector.z);
}
