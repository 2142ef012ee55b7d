#include "sim/base/schema.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <math.h>
#include <string.h>

size_t ep_field_size(const ep_field *field)
{
    static const size_t SIZES[EP_TYPE_LIST + 1] = {
        [EP_TYPE_BOOL] = sizeof(bool),      [EP_TYPE_INTEGER] = sizeof(int),
        [EP_TYPE_NUMBER] = sizeof(double),  [EP_TYPE_ID] = sizeof(ep_id),
        [EP_TYPE_VECTOR] = sizeof(ep_vec3), [EP_TYPE_QUATERNION] = sizeof(ep_quat),
        [EP_TYPE_TEXT] = sizeof(char *),    [EP_TYPE_JSON] = sizeof(char *),
        [EP_TYPE_CHOICE] = sizeof(int),     [EP_TYPE_TRIANGLE] = 3 * sizeof(int),
    };
    return field->schema != NULL ? field->schema->size : SIZES[field->type];
}

static bool is_text(const ep_field *field)
{
    return field->type == EP_TYPE_TEXT || field->type == EP_TYPE_JSON;
}

static bool is_indirect(const ep_field *field)
{
    return field->is_pointer || is_text(field) || field->type == EP_TYPE_LIST;
}

static bool is_zeroed(const unsigned char *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

const void *ep_field_value(const ep_field *field, const void *object)
{
    const unsigned char *member = (const unsigned char *)object + field->offset;
    if (is_indirect(field)) {
        const void *target;
        memcpy(&target, member, sizeof target);
        return target;
    }
    return field->required || !is_zeroed(member, ep_field_size(field)) ? member : NULL;
}

size_t ep_field_count(const ep_field *field, const void *object)
{
    size_t count;
    memcpy(&count, (const char *)object + field->count_offset, sizeof count);
    return count;
}

static bool check_number(const ep_field *field, double value, ep_error *error)
{
    return (value >= field->min && value <= field->max) ||
           EP_INVALID(error, field->key, "%.10g is out of range; it must be from %.10g to %.10g", value, field->min,
                      field->max);
}

static bool check_quaternion(const ep_field *field, const ep_quat *q, ep_error *error)
{
    double square = q->w * q->w + q->x * q->x + q->y * q->y + q->z * q->z;
    return (square > 1e-12 && isfinite(square)) ||
           EP_INVALID(error, field->key, "a zero or infinite quaternion is no rotation; no turn at all has w = 1");
}

static bool check_text(const ep_field *field, const char *text, ep_error *error)
{
    size_t length = strlen(text);
    if ((double)length > field->max) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, field->key, "it is %zu bytes long, and the limit is %.0f", length,
                       field->max);
    }
    if (ep_utf8_prefix(text, length) < length) {
        return EP_INVALID(error, field->key, "it is not valid UTF-8");
    }
    return field->type == EP_TYPE_JSON || field->is_multiline || !ep_text_has_control(text) ||
           EP_INVALID(error, field->key, "it must not contain control characters");
}

static bool check_choice(const ep_field *field, int choice, ep_error *error)
{
    for (int i = 0; field->choices[i] != NULL; i++) {
        if (i == choice && field->choices[i][0] != '\0') {
            return true;
        }
    }
    return EP_INVALID(error, field->key, "%d is not one of its choices", choice);
}

bool ep_field_check(const ep_field *field, const void *value, ep_error *error)
{
    const ep_vec3 *vector = field->type == EP_TYPE_VECTOR ? value : NULL;
    switch (field->type) {
    case EP_TYPE_INTEGER:
        return check_number(field, *(const int *)value, error);
    case EP_TYPE_NUMBER:
        return check_number(field, *(const double *)value, error);
    case EP_TYPE_VECTOR:
        return check_number(field, vector->x, error) && check_number(field, vector->y, error) &&
               check_number(field, vector->z, error);
    case EP_TYPE_TRIANGLE:
        return check_number(field, ((const int *)value)[0], error) &&
               check_number(field, ((const int *)value)[1], error) &&
               check_number(field, ((const int *)value)[2], error);
    case EP_TYPE_QUATERNION:
        return check_quaternion(field, value, error);
    case EP_TYPE_TEXT:
    case EP_TYPE_JSON:
        return check_text(field, value, error);
    case EP_TYPE_CHOICE:
        return check_choice(field, *(const int *)value, error);
    default:
        return true;
    }
}

static bool check_list(const ep_field *field, const char *items, size_t count, ep_error *error)
{
    if ((double)count > field->max) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, field->key, "it has %zu items, and the limit is %.0f", count,
                       field->max);
    }
    for (size_t i = 0; i < count; i++) {
        if (!ep_schema_check(field->schema, items + i * field->schema->size, error)) {
            return EP_WITHIN(error, "%s[%zu]", field->key, i);
        }
    }
    return true;
}

static bool check_member(const ep_field *field, const void *object, ep_error *error)
{
    const void *value = ep_field_value(field, object);
    if (value == NULL) {
        return !field->required || EP_INVALID(error, "", "\"%s\" is missing", field->key);
    }
    if (field->type == EP_TYPE_LIST) {
        return check_list(field, value, ep_field_count(field, object), error);
    }
    if (field->type == EP_TYPE_OBJECT) {
        return ep_schema_check(field->schema, value, error) || EP_WITHIN(error, "%s", field->key);
    }
    return ep_field_check(field, value, error);
}

bool ep_schema_check(const ep_schema *schema, const void *object, ep_error *error)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        if (!check_member(&schema->fields[i], object, error)) {
            return false;
        }
    }
    return true;
}

static void adopt_member(const ep_field *field, void *object, ep_arena *arena)
{
    const void *value = ep_field_value(field, object);
    if (value == NULL) {
        return;
    }
    size_t count = field->type == EP_TYPE_LIST ? ep_field_count(field, object) : 1;
    char *member = (char *)object + field->offset;
    char *copy = member;
    if (is_indirect(field)) {
        // An empty list must stay apart from one that was left out, so even that is given an address.
        size_t size = is_text(field) ? strlen(value) + 1 : count * ep_field_size(field);
        copy = memcpy(ep_arena_allocate(arena, size), value, size);
        memcpy(member, &copy, sizeof copy);
    }
    for (size_t i = 0; field->schema != NULL && i < count; i++) {
        ep_schema_adopt(field->schema, copy + i * field->schema->size, arena);
    }
}

void ep_schema_adopt(const ep_schema *schema, void *object, ep_arena *arena)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        adopt_member(&schema->fields[i], object, arena);
    }
}
