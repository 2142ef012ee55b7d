#include "proto/json/value.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/map.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

static bool keep_number(cJSON *json, ep_span *numbers, ep_error *error)
{
    ep_span text = ep_json_next_number(numbers);
    size_t length = (size_t)(text.end - text.start);
    json->type = cJSON_Raw;
    json->valuestring = cJSON_malloc(length + 1);
    assert(json->valuestring != NULL);
    memcpy(json->valuestring, text.start, length);
    json->valuestring[length] = '\0';
    return isfinite(json->valuedouble) || EP_INVALID(error, "", "%s is too large a number", json->valuestring);
}

/// Walks the tree in the order of its text, so that each number meets its own digits.
static bool finish_parsing(cJSON *json, ep_span *numbers, ep_error *error)
{
    if (cJSON_IsNumber(json)) {
        return keep_number(json, numbers, error);
    }
    ep_map keys = {0};
    bool is_sound = true;
    size_t index = 0;
    for (cJSON *member = json->child; member != NULL && is_sound; member = member->next, index++) {
        const char *key = member->string;
        if (key == NULL) {
            is_sound = finish_parsing(member, numbers, error) || EP_WITHIN(error, "[%zu]", index);
        } else if (ep_map_get(&keys, key) != NULL) {
            is_sound = EP_INVALID(error, key, "this key is given twice; keep one");
        } else {
            ep_map_add(&keys, key, member);
            is_sound = finish_parsing(member, numbers, error) || EP_WITHIN(error, "%s", key);
        }
    }
    ep_map_free(&keys);
    return is_sound;
}

cJSON *ep_json_parse_checked(ep_span text, ep_error *error)
{
    cJSON *json = cJSON_ParseWithLength(text.start, (size_t)(text.end - text.start));
    assert(json != NULL && "out of memory");
    if (!finish_parsing(json, &text, error)) {
        cJSON_Delete(json);
        return NULL;
    }
    return json;
}

cJSON *ep_json_parse(const char *text, size_t size, ep_error *error)
{
    ep_span span = {text, text + size};
    const char *fault;
    if (!ep_json_check(span, &fault, error)) {
        ep_error_set(error, error->reason, "", "%s, at byte %zu", error->message, (size_t)(fault - text) + 1);
        return NULL;
    }
    return ep_json_parse_checked(span, error);
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp((*(cJSON *const *)left)->string, (*(cJSON *const *)right)->string);
}

void ep_json_sort(cJSON *json)
{
    EP_ARRAY(cJSON *) members = {0};
    for (cJSON *member = json->child; member != NULL; member = member->next) {
        ep_json_sort(member);
        if (cJSON_IsObject(json)) {
            EP_PUSH(&members, member);
        }
    }
    EP_SORT(&members, compare_keys);
    EP_EACH (member, &members) {
        // A member keeps its key when it is moved to the end.
        cJSON_AddItemToArray(json, cJSON_DetachItemViaPointer(json, *member));
    }
    free(members.items);
}

void ep_json_spell(const cJSON *json)
{
    ep_json_raw_text(json);
    for (const cJSON *member = json->child; member != NULL; member = member->next) {
        ep_json_spell(member);
    }
}

static void write_string(ep_bytes *out, const char *text)
{
    static const char ESCAPED[] = "\"\\\b\f\n\r\t";
    static const char LETTERS[] = "\"\\bfnrt";
    static const size_t LONGEST_ESCAPE = sizeof "\\u0000" - 1;
    EP_PUSH(out, '"');
    while (text != NULL && *text != '\0') {
        size_t plain = 0;
        while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\') {
            plain++;
        }
        ep_put_bytes(out, text, plain);
        text += plain;
        if (*text != '\0') {
            const char *known = strchr(ESCAPED, *text);
            char escape[8] = "\\";
            if (known != NULL) {
                escape[1] = LETTERS[known - ESCAPED];
            } else {
                ep_format(escape, sizeof escape, "\\u%04x", (unsigned char)*text);
            }
            ep_put_bytes(out, escape, known != NULL ? 2 : LONGEST_ESCAPE);
            text++;
        }
    }
    EP_PUSH(out, '"');
}

static void write_text(ep_bytes *out, const char *text)
{
    ep_put_bytes(out, text, strlen(text));
}

static void write_number(ep_bytes *out, double value)
{
    EP_RESERVE(out, out->count + EP_NUMBER_TEXT_SIZE);
    char *text = (char *)out->items + out->count;
    ep_format_number(value, text);
    out->count += strlen(text);
}

static void write_members(ep_bytes *out, const cJSON *json, bool has_keys)
{
    EP_PUSH(out, has_keys ? '{' : '[');
    for (const cJSON *member = json->child; member != NULL; member = member->next) {
        if (member != json->child) {
            EP_PUSH(out, ',');
        }
        if (has_keys) {
            write_string(out, member->string);
            EP_PUSH(out, ':');
        }
        ep_json_write(out, member);
    }
    EP_PUSH(out, has_keys ? '}' : ']');
}

void ep_json_write(ep_bytes *out, const cJSON *json)
{
    int type = json->type & 0xff;
    if (type == cJSON_Raw && json->valuestring != NULL) {
        write_text(out, json->valuestring);
    } else if (type == cJSON_Raw || (type == cJSON_Number && isfinite(json->valuedouble))) {
        write_number(out, json->valuedouble);
    } else if (type == cJSON_String) {
        write_string(out, json->valuestring);
    } else if (type == cJSON_Array || type == cJSON_Object) {
        write_members(out, json, type == cJSON_Object);
    } else {
        write_text(out, type == cJSON_True ? "true" : type == cJSON_False ? "false" : "null");
    }
}

char *ep_json_print(const cJSON *json)
{
    enum {
        USUAL_SIZE = 512
    };
    ep_bytes text = {0};
    EP_RESERVE(&text, USUAL_SIZE);
    ep_json_write(&text, json);
    EP_PUSH(&text, '\0');
    return (char *)text.items;
}

char *ep_json_finish(cJSON *json)
{
    char *text = ep_json_print(json);
    cJSON_Delete(json);
    return text;
}

void ep_json_append(ep_bytes *out, const char *before, cJSON *json)
{
    ep_put_bytes(out, before, strlen(before));
    if (json != NULL) {
        ep_json_write(out, json);
        cJSON_Delete(json);
    }
}

double ep_json_get_number(const cJSON *object, const char *key)
{
    const cJSON *member = ep_json_get(object, key);
    return ep_json_is_number(member) ? member->valuedouble : NAN;
}

cJSON *ep_json_number(double value)
{
    cJSON *json = cJSON_CreateNull();
    if (isfinite(value)) {
        json->type = cJSON_Raw;
        json->valuedouble = value;
    }
    return json;
}

const char *ep_json_raw_text(const cJSON *json)
{
    if (cJSON_IsRaw(json) && json->valuestring == NULL) {
        char *text = cJSON_malloc(EP_NUMBER_TEXT_SIZE);
        assert(text != NULL && "out of memory");
        ep_format_number(json->valuedouble, text);
        ((cJSON *)json)->valuestring = text;
    }
    return json->valuestring;
}

void ep_json_expand(cJSON *json)
{
    if (cJSON_IsRaw(json) && json->valuestring != NULL && json->valuedouble == 0) {
        const char *text = json->valuestring;
        cJSON *parsed = ep_json_parse_checked((ep_span){text, text + strlen(text)}, &(ep_error){0});
        if (parsed != NULL) {
            cJSON raw = *json;
            json->type = (json->type & ~0xff) | parsed->type;
            json->valuestring = parsed->valuestring;
            json->valuedouble = parsed->valuedouble;
            json->child = parsed->child;
            *parsed = (cJSON){.type = cJSON_Raw, .valuestring = raw.valuestring};
            cJSON_Delete(parsed);
        }
        return;
    }
    for (cJSON *member = json->child; member != NULL; member = member->next) {
        ep_json_expand(member);
    }
}

cJSON *ep_json_text(const char *text)
{
    return text != NULL ? cJSON_CreateString(text) : cJSON_CreateNull();
}

cJSON *ep_json_id(ep_id id)
{
    return cJSON_CreateString(ep_id_as_text(id).text);
}

cJSON *ep_json_vector(ep_vec3 vector)
{
    cJSON *json = cJSON_CreateArray();
    cJSON_AddItemToArray(json, ep_json_number(vector.x));
    cJSON_AddItemToArray(json, ep_json_number(vector.y));
    cJSON_AddItemToArray(json, ep_json_number(vector.z));
    return json;
}

cJSON *ep_json_quaternion(ep_quat rotation)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set_number(json, "w", rotation.w);
    ep_json_set_number(json, "x", rotation.x);
    ep_json_set_number(json, "y", rotation.y);
    ep_json_set_number(json, "z", rotation.z);
    return json;
}

cJSON *ep_json_base64(const uint8_t *bytes, size_t size)
{
    size_t room = sodium_base64_encoded_len(size, sodium_base64_VARIANT_ORIGINAL);
    char *text = sodium_bin2base64(ep_allocate(room), room, bytes, size, sodium_base64_VARIANT_ORIGINAL);
    cJSON *json = cJSON_CreateString(text);
    free(text);
    return json;
}

cJSON *ep_json_set(cJSON *object, const char *key, cJSON *value)
{
    bool is_added = cJSON_AddItemToObjectCS(object, key, value);
    assert(is_added && "out of memory");
    return value;
}

static bool read_base64(ep_span text, int variant, ep_bytes *out)
{
    size_t length = (size_t)(text.end - text.start);
    size_t size = 0;
    EP_RESERVE(out, out->count + length + 1);
    bool is_sound =
        sodium_base642bin(out->items + out->count, length, text.start, length, NULL, &size, NULL, variant) == 0;
    out->count += size;
    return is_sound;
}

bool ep_read_base64(const char *text, ep_bytes *out)
{
    return text != NULL && read_base64((ep_span){text, text + strlen(text)}, sodium_base64_VARIANT_ORIGINAL, out);
}

bool ep_read_base64url(ep_span text, ep_bytes *out)
{
    return read_base64(text, sodium_base64_VARIANT_URLSAFE_NO_PADDING, out);
}
