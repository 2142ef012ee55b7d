// Each field of a table in turn: how many values it has, which is 0 if it was left out, and then those.
#include "tests/determinism/packing.h"

#include <string.h>

#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

static size_t doubles_in(const ep_field *field)
{
    bool has_doubles =
        field->type == EP_TYPE_NUMBER || field->type == EP_TYPE_VECTOR || field->type == EP_TYPE_QUATERNION;
    return has_doubles ? ep_field_size(field) / sizeof(double) : 0;
}

static bool is_text(const ep_field *field)
{
    return field->type == EP_TYPE_TEXT || field->type == EP_TYPE_JSON;
}

static void pack(ep_bytes *out, const ep_schema *schema, const void *object);

static void pack_value(ep_bytes *out, const ep_field *field, const void *value)
{
    if (field->schema != NULL) {
        pack(out, field->schema, value);
    } else if (is_text(field)) {
        ep_put_text(out, value);
    } else if (field->type == EP_TYPE_BOOL) {
        ep_put_varint(out, *(const bool *)value);
    } else if (field->type == EP_TYPE_TRIANGLE) {
        for (size_t i = 0; i < 3; i++) {
            ep_put_varint(out, (uint64_t)((const int *)value)[i]);
        }
    } else if (doubles_in(field) == 0) {
        ep_put_varint(out, field->type == EP_TYPE_ID ? *(const ep_id *)value : (uint64_t) * (const int *)value);
    }
    for (size_t i = 0; i < doubles_in(field); i++) {
        ep_put_double(out, ((const double *)value)[i]);
    }
}

static void pack(ep_bytes *out, const ep_schema *schema, const void *object)
{
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const char *value = ep_field_value(field, object);
        size_t count = value == NULL ? 0 : field->type == EP_TYPE_LIST ? ep_field_count(field, object) : 1;
        ep_put_varint(out, count);
        for (size_t i = 0; i < count; i++) {
            pack_value(out, field, value + i * ep_field_size(field));
        }
    }
}

void pack_definition(ep_bytes *out, const ep_world_def *definition)
{
    pack(out, &ep_world_schema, definition);
    ep_put_varint(out, definition->command_count);
    for (size_t i = 0; i < definition->command_count; i++) {
        const ep_command *command = &definition->commands[i];
        ep_put_varint(out, command->method);
        ep_put_double(out, command->at != NULL ? *command->at : -1);
        pack(out, &ep_command_types[command->method].params, &command->params);
    }
}

static void unpack(ep_reader *in, const ep_schema *schema, void *object, ep_arena *arena);

static void unpack_value(ep_reader *in, const ep_field *field, void *value, ep_arena *arena)
{
    if (field->schema != NULL) {
        unpack(in, field->schema, value, arena);
    } else if (is_text(field)) {
        char *text = ep_get_text(in);
        *(const char **)value = ep_arena_text(arena, text);
        free(text);
    } else if (field->type == EP_TYPE_BOOL) {
        *(bool *)value = ep_get_varint(in);
    } else if (field->type == EP_TYPE_ID) {
        *(ep_id *)value = ep_get_varint(in);
    } else if (doubles_in(field) == 0) {
        for (size_t i = 0; i < (field->type == EP_TYPE_TRIANGLE ? 3 : 1); i++) {
            ((int *)value)[i] = (int)ep_get_varint(in);
        }
    }
    for (size_t i = 0; i < doubles_in(field); i++) {
        ((double *)value)[i] = ep_get_double(in);
    }
}

static void unpack(ep_reader *in, const ep_schema *schema, void *object, ep_arena *arena)
{
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        size_t count = (size_t)ep_get_varint(in);
        char *value = (char *)object + field->offset;
        if (count > 0 && (field->is_pointer || field->type == EP_TYPE_LIST)) {
            char *target = ep_arena_allocate(arena, count * ep_field_size(field));
            memcpy(value, &target, sizeof target);
            value = target;
        }
        if (field->type == EP_TYPE_LIST) {
            memcpy((char *)object + field->count_offset, &count, sizeof count);
        }
        for (size_t i = 0; i < count; i++) {
            unpack_value(in, field, value + i * ep_field_size(field), arena);
        }
    }
}

ep_world_def unpack_definition(ep_reader *in, ep_arena *arena)
{
    ep_world_def definition = {0};
    unpack(in, &ep_world_schema, &definition, arena);
    definition.command_count = (size_t)ep_get_varint(in);
    ep_command *commands = ep_arena_allocate(arena, definition.command_count * sizeof *commands);
    for (size_t i = 0; i < definition.command_count; i++) {
        commands[i].method = (ep_method)ep_get_below(in, EP_METHOD_COUNT);
        double at = ep_get_double(in);
        commands[i].at = at >= 0 ? ep_arena_copy(arena, &at, sizeof at) : NULL;
        unpack(in, &ep_command_types[commands[i].method].params, &commands[i].params, arena);
    }
    definition.commands = commands;
    return definition;
}
