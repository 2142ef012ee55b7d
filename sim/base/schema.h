// Tables that describe a struct's fields. Checking, copying, JSON in both directions and help all follow from them.
//
// A zeroed member is a key left out. Where zero is itself a value that can be given, the member is a pointer.
#pragma once

#include "epicycle/types.h"
#include "sim/base/memory.h"

typedef enum ep_type {
    EP_TYPE_BOOL,
    EP_TYPE_INTEGER,
    EP_TYPE_NUMBER,
    EP_TYPE_ID,
    EP_TYPE_VECTOR,
    EP_TYPE_TRIANGLE, ///< Three whole numbers.
    EP_TYPE_QUATERNION,
    EP_TYPE_TEXT,
    EP_TYPE_JSON,   ///< Any JSON value, held as its text.
    EP_TYPE_CHOICE, ///< An enum.
    EP_TYPE_OBJECT,
    EP_TYPE_LIST, ///< A pointer to objects, with their count in another member.
} ep_type;

/// What a text stands for, which decides how it is guarded against naming something that is hidden.
typedef enum ep_meaning {
    EP_MEANS_TARGET, ///< An entity or a body. It is the default, so that a new key is guarded until it says otherwise.
    EP_MEANS_ENTITY,
    EP_MEANS_FRAME,
    EP_MEANS_PUBLIC, ///< Nothing that can be hidden: a body, a class, an account, or just text.
} ep_meaning;

typedef struct ep_schema ep_schema;

typedef struct ep_field {
    const char *key;
    const char *help;
    size_t offset;
    ep_type type;
    ep_meaning meaning; ///< For text.
    bool is_pointer;
    bool required;
    bool is_multiline; ///< Text that may hold control characters.
    bool takes_one;    ///< For a list: an item may be written in place of a list of just that.
    /// Bounds on a number, or on each part of a vector. `max` alone bounds the bytes of text or the items of a list.
    double min, max;
    const char *const *choices; ///< Names by enum value, ending in NULL. An empty name cannot be chosen.
    const ep_schema *schema;
    size_t count_offset;
} ep_field;

struct ep_schema {
    size_t size;
    const ep_field *fields;
    size_t field_count;
    bool has_shorthand; ///< The value of the first field may be written in place of the whole object.
};

// clang-format off
#define EP_MEMBER(owner, member) (((owner *)0)->member)

/// Deduced from the member itself, so that a table cannot disagree with its struct.
#define EP_TYPE_OF(value) _Generic((value), \
    bool: EP_TYPE_BOOL,          const bool *: EP_TYPE_BOOL, \
    double: EP_TYPE_NUMBER,      const double *: EP_TYPE_NUMBER, \
    ep_vec3: EP_TYPE_VECTOR,     const ep_vec3 *: EP_TYPE_VECTOR, \
    int: EP_TYPE_INTEGER,        const ep_quat *: EP_TYPE_QUATERNION, \
    ep_id: EP_TYPE_ID,           const char *: EP_TYPE_TEXT)

#define EP_IS_POINTER(value) _Generic((value), \
    const bool *: true, const double *: true, const ep_vec3 *: true, const ep_quat *: true, default: false)

// In each of these the last arguments are the help text, then any other members of `ep_field`.

#define EP_FIELD_AS(name, owner, member, ...) \
    {.key = (name), .offset = offsetof(owner, member), .type = EP_TYPE_OF(EP_MEMBER(owner, member)), \
     .is_pointer = EP_IS_POINTER(EP_MEMBER(owner, member)), .help = __VA_ARGS__}
#define EP_FIELD(owner, member, ...) EP_FIELD_AS(#member, owner, member, __VA_ARGS__)

#define EP_TYPED_FIELD_AS(name, kind, owner, member, ...) \
    {.key = (name), .offset = offsetof(owner, member), .type = (kind), .help = __VA_ARGS__}
#define EP_TYPED_FIELD(kind, owner, member, ...) EP_TYPED_FIELD_AS(#member, kind, owner, member, __VA_ARGS__)
#define EP_CHOICE_FIELD(owner, member, names, ...) \
    EP_TYPED_FIELD(EP_TYPE_CHOICE, owner, member, __VA_ARGS__, .choices = (names))
#define EP_OBJECT_FIELD(owner, member, inner, ...) \
    EP_TYPED_FIELD(EP_TYPE_OBJECT, owner, member, __VA_ARGS__, .schema = &(inner))
#define EP_OPTIONAL_OBJECT_FIELD(owner, member, inner, ...) \
    EP_OBJECT_FIELD(owner, member, inner, __VA_ARGS__, .is_pointer = true)
#define EP_LIST_FIELD(owner, member, counter, inner, ...) \
    EP_TYPED_FIELD(EP_TYPE_LIST, owner, member, __VA_ARGS__, .schema = &(inner), \
                   .count_offset = offsetof(owner, counter))

#define EP_SCHEMA(owner, table) {.size = sizeof(owner), .fields = (table), .field_count = EP_COUNT(table)}
#define EP_SHORTHAND_SCHEMA(owner, table) \
    {.size = sizeof(owner), .fields = (table), .field_count = EP_COUNT(table), .has_shorthand = true}
// clang-format on

#define EP_PLUS_OR_MINUS(limit) .min = -(limit), .max = (limit)

/// The size of one value of the field, behind its pointer if it has one.
size_t ep_field_size(const ep_field *field);

/// The field's value in `object`, or NULL if it was left out. For text that is the characters; for a list, the items.
const void *ep_field_value(const ep_field *field, const void *object);
size_t ep_field_count(const ep_field *field, const void *object);

/// Checks one value, as `ep_field_value` gives it, against the field's bounds. It does not look inside objects.
bool ep_field_check(const ep_field *field, const void *value, ep_error *error);

/// Checks every field of `object`, at every depth.
bool ep_schema_check(const ep_schema *schema, const void *object, ep_error *error);

/// Replaces everything that `object` points to with a copy in `arena`.
void ep_schema_adopt(const ep_schema *schema, void *object, ep_arena *arena);
