// cJSON trees that keep every number exactly.
//
// cJSON's own printer changes about one double in seven. So here a number is a raw node, which holds its value and
// text that reads back to that. The text is made only when it is needed, since it costs far more than the node.
#pragma once

#include "proto/json/number_text.h"
#include "proto/json/syntax.h"
#include "sim/base/bytes.h"

#include <cjson/cJSON.h>

/// Parses strictly, and refuses repeated keys and numbers too large for a double. NULL on failure.
cJSON *ep_json_parse(const char *text, size_t size, ep_error *error);
/// The same for text that has passed `ep_json_check`.
cJSON *ep_json_parse_checked(ep_span text, ep_error *error);

/// Puts the members of every object, at any depth, in the order of their keys' bytes.
void ep_json_sort(cJSON *json);

/// The text of a raw node or a string, or NULL for any other.
const char *ep_json_raw_text(const cJSON *json);

/// Gives every number its text, as cJSON's own printer needs.
void ep_json_spell(const cJSON *json);

/// Turns each raw node that holds the text of any JSON, such as a game's data, into a tree.
void ep_json_expand(cJSON *json);

/// Appends its text, with no white space and no zero at the end.
void ep_json_write(ep_bytes *out, const cJSON *json);

/// One line of text, for the caller to free.
char *ep_json_print(const cJSON *json);

/// The same, but it deletes `json`.
char *ep_json_finish(cJSON *json);

/// Appends the text `before`, and then that of `json` unless it is NULL. It deletes `json`.
void ep_json_append(ep_bytes *out, const char *before, cJSON *json);

static inline bool ep_json_is_number(const cJSON *json)
{
    return cJSON_IsRaw(json);
}

/// NULL if `object` is NULL or lacks the key. Unlike cJSON's default, case matters.
static inline cJSON *ep_json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/// NULL unless the member is text.
static inline const char *ep_json_get_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(ep_json_get(object, key));
}

/// NaN unless the member is a number.
double ep_json_get_number(const cJSON *object, const char *key);

/// Null for NaN or infinity.
cJSON *ep_json_number(double value);
/// Null for NULL.
cJSON *ep_json_text(const char *text);
/// Ids are text, since not every reader has 64-bit integers.
cJSON *ep_json_id(ep_id id);
cJSON *ep_json_vector(ep_vec3 vector);
cJSON *ep_json_quaternion(ep_quat rotation);
cJSON *ep_json_base64(const uint8_t *bytes, size_t size);

/// Appends the bytes of base64 text. False if it is NULL or malformed.
bool ep_read_base64(const char *text, ep_bytes *out);

/// The same for base64url with no padding, as tokens and their keys have it.
bool ep_read_base64url(ep_span text, ep_bytes *out);

/// Adds a member and returns it. The key is not copied.
cJSON *ep_json_set(cJSON *object, const char *key, cJSON *value);

static inline void ep_json_set_number(cJSON *object, const char *key, double value)
{
    ep_json_set(object, key, ep_json_number(value));
}

static inline void ep_json_set_text(cJSON *object, const char *key, const char *text)
{
    ep_json_set(object, key, ep_json_text(text));
}
