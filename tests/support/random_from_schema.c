#include "tests/support/random_from_schema.h"

#include <inttypes.h>
#include <string.h>

#include "epicycle/query.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

enum {
    TRIES = 40
};

static size_t below(schema_fuzzer *source, size_t count)
{
    return (size_t)(ep_random_bits(&source->random) % count);
}

static bool happens(schema_fuzzer *source, double chance)
{
    return ep_random_between(&source->random, 0, 1) < chance;
}

/// As likely in each decade from 10^low to 10^high.
static double any_size(schema_fuzzer *source, double low, double high)
{
    return ep_exp(2.302585092994046 * ep_random_between(&source->random, low, high));
}

static double any_number(schema_fuzzer *source, const ep_field *field)
{
    static const double EDGES[] = {0, 5e-324, 1e-300, 1e-160, 1e-100, 1e-16, 1 - 0x1p-53, 1, 1 + 0x1p-52, 90, 180};
    double sign = field->min < 0 && happens(source, 0.5) ? -1 : 1;
    double value = any_size(source, -2, 2.5);
    if (happens(source, source->wildness)) {
        size_t kind = below(source, 4);
        double largest = ep_max(field->max, -field->min);
        value = kind == 0   ? EDGES[below(source, EP_COUNT(EDGES))]
                : kind == 1 ? largest
                : kind == 2 ? largest * any_size(source, -9, 0)
                            : any_size(source, -9, 9);
    }
    return ep_clamp(sign * value, field->min, field->max);
}

static ep_vec3 any_vector(schema_fuzzer *source, const ep_field *field)
{
    double parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = happens(source, 0.4) ? ep_clamp(0, field->min, field->max) : any_number(source, field);
    }
    return (ep_vec3){parts[0], parts[1], parts[2]};
}

static ep_entity_info any_entity(schema_fuzzer *source)
{
    ep_error error;
    ep_entity_info info = {0};
    size_t count = ep_world_stats(source->world).entities;
    ep_id id = ep_world_next_entity(source->world, 0);
    for (size_t steps = count > 0 ? below(source, count) : 0; steps > 0; steps--) {
        id = ep_world_next_entity(source->world, id);
    }
    ep_world_get_entity(source->world, id, NULL, &info, &error);
    return info;
}

/// `words` has a space after each.
static const char *one_of(schema_fuzzer *source, const char *words)
{
    size_t start = below(source, strlen(words));
    while (start > 0 && words[start - 1] != ' ') {
        start--;
    }
    char *word = ep_arena_text(&source->arena, words + start);
    *strchr(word, ' ') = '\0';
    return word;
}

static const char *any_reference(schema_fuzzer *source, bool is_frame)
{
    char text[EP_FRAME_ID_SIZE];
    ep_entity_info entity = any_entity(source);
    ep_format(text, sizeof text, "%s%" PRIu64, is_frame ? "i:" : "", entity.id);
    return ep_arena_text(&source->arena, is_frame && happens(source, 0.6) ? entity.frame : text);
}

/// The names are those of the busy world.
static const char *any_text(schema_fuzzer *source, const char *key)
{
    static const struct {
        const char *key, *words;
        double chance;
    } NAMES[] = {
        {"class", "probe shuttle station ring carrier character crate ball ", 1},
        {"body", "Sun Terra Luna ", 1},
        {"parent", "Sun Terra Luna ", 1},
        {"name", "probe shuttle carrier character crate ball Base ", 0.7},
        {"entity", "guest ", 0.1},
        {"target", "big ", 0.4},
        {"pad", "Base ", 1},
        {"door", "ramp airlock fore ", 1},
        {"seat", "pilot ", 1},
        {"part", "lift ", 1},
        {"stop", "low high ", 1},
        {"weapon", "gun laser ", 1},
        {"ground", "Terra Luna ", 1},
        {"target", "Sun Terra Luna ", 0.3},
        {"frame", "Sun Terra Luna Terra/fixed Luna/fixed universe u:0,0,0 u:-36000000000,0,9 s:HIP71683 ", 0.3},
    };
    for (size_t i = 0; i < EP_COUNT(NAMES); i++) {
        if (strcmp(key, NAMES[i].key) == 0 && happens(source, NAMES[i].chance)) {
            return one_of(source, NAMES[i].words);
        }
    }
    bool is_reference = strstr("entity prop target frame", key) != NULL;
    return is_reference ? any_reference(source, strcmp(key, "frame") == 0) : one_of(source, "ada bo Zoë * ");
}

static int any_choice(schema_fuzzer *source, const ep_field *field)
{
    size_t count = 1;
    while (field->choices[count] != NULL) {
        count++;
    }
    return (int)below(source, count);
}

static void fill(schema_fuzzer *source, const ep_schema *schema, void *object);

static void draw_value(schema_fuzzer *source, const ep_field *field, void *value)
{
    static const ep_field PART = {EP_PLUS_OR_MINUS(1e150)};
    ep_vec3 axis;
    switch (field->type) {
    case EP_TYPE_BOOL:
        *(bool *)value = happens(source, 0.6);
        break;
    case EP_TYPE_INTEGER:
        *(int *)value = (int)any_number(source, field);
        break;
    case EP_TYPE_NUMBER:
        *(double *)value = any_number(source, field);
        break;
    case EP_TYPE_ID:
        *(ep_id *)value = 1 + below(source, 12);
        break;
    case EP_TYPE_VECTOR:
        *(ep_vec3 *)value = any_vector(source, field);
        break;
    case EP_TYPE_TRIANGLE:
        for (size_t corner = 0; corner < 3; corner++) {
            ((int *)value)[corner] = (int)below(source, 4);
        }
        break;
    case EP_TYPE_QUATERNION:
        axis = any_vector(source, &PART);
        *(ep_quat *)value = (ep_quat){any_number(source, &PART), axis.x, axis.y, axis.z};
        break;
    case EP_TYPE_CHOICE:
        *(int *)value = any_choice(source, field);
        break;
    case EP_TYPE_OBJECT:
    case EP_TYPE_LIST:
        fill(source, field->schema, value);
        break;
    default:
        *(const char **)value = field->type == EP_TYPE_JSON ? "[1]" : any_text(source, field->key);
    }
}

static void draw_member(schema_fuzzer *source, const ep_field *field, void *object)
{
    void *value = (char *)object + field->offset;
    if (field->is_pointer || field->type == EP_TYPE_LIST) {
        void *target = ep_arena_allocate(&source->arena, ep_field_size(field));
        memcpy(value, &target, sizeof target);
        value = target;
    }
    if (field->type == EP_TYPE_LIST) {
        memcpy((char *)object + field->count_offset, &(size_t){1}, sizeof(size_t));
    }
    draw_value(source, field, value);
}

/// Many keys exclude each other, so most are left out.
static void fill(schema_fuzzer *source, const ep_schema *schema, void *object)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const ep_field *field = &schema->fields[i];
        bool is_central = strstr("class frame position velocity thrust move", field->key) != NULL;
        if (field->required || happens(source, is_central ? 0.7 : 0.25)) {
            draw_member(source, field, object);
        }
    }
}

ep_method any_method(schema_fuzzer *source)
{
    static const ep_method MOVERS[] = {EP_ENTITY_SPAWN, EP_ENTITY_TELEPORT, EP_ENTITY_PUSH, EP_MANEUVER_ADD};
    return happens(source, 0.3) ? MOVERS[below(source, EP_COUNT(MOVERS))] : (ep_method)below(source, EP_METHOD_COUNT);
}

bool wreak(schema_fuzzer *source, ep_method method)
{
    ep_error error;
    for (int i = 0; i < TRIES; i++) {
        ep_command command;
        memset(&command, 0, sizeof command);
        command.method = method;
        fill(source, &ep_command_types[method].params, &command.params);
        if (ep_world_apply(source->world, &command, NULL, &error)) {
            return true;
        }
    }
    return false;
}

static void twist(schema_fuzzer *source, const ep_schema *schema, void *object, double chance)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const ep_field *field = &schema->fields[i];
        char *inner = field->schema != NULL ? (char *)ep_field_value(field, object) : NULL;
        size_t count = inner == NULL ? 0 : field->type == EP_TYPE_LIST ? ep_field_count(field, object) : 1;
        for (size_t j = 0; j < count; j++) {
            // There are hundreds of boxes, and most changes to one make its class invalid.
            twist(source, field->schema, inner + j * field->schema->size,
                  strcmp(field->key, "interior") == 0 ? chance / 20 : chance);
        }
        if ((field->type == EP_TYPE_NUMBER || field->type == EP_TYPE_VECTOR) && happens(source, chance)) {
            draw_member(source, field, object);
        }
    }
}

ep_world *open_twisted(schema_fuzzer *source, const ep_world_def *definition, double chance)
{
    static const int RATES[] = {1, 20, EP_DEFAULT_TICK_HZ, EP_MAX_TICK_HZ};
    ep_error error;
    ep_world *world = NULL;
    for (int i = 0; world == NULL && i < 10 * TRIES; i++) {
        ep_world_def copy = *definition;
        ep_schema_adopt(&ep_world_schema, &copy, &source->arena);
        twist(source, &ep_world_schema, &copy, chance);
        copy.players = definition->players;
        copy.tick_hz = RATES[below(source, EP_COUNT(RATES))];
        world = ep_world_create(&copy, &error);
    }
    return world;
}
