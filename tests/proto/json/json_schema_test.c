// The published schema, read by a validator that is not ours, against the decoder.
#include <math.h>
#include <string.h>

#include "proto/json/world_file.h"
#include "proto/worlds/bundled.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"
#include "tests/support/program.h"

TestSuite(json_schema, .init = enter_sandbox);

typedef struct trial {
    EP_ARRAY(const char *) worlds;
    EP_ARRAY(const ep_schema *) seen;
} trial;

static const char *least_object(const ep_schema *schema, const ep_field *without);

static const char *least_value(const ep_field *field)
{
    static const char *const VALUES[EP_TYPE_LIST + 1] = {
        [EP_TYPE_BOOL] = "true", [EP_TYPE_ID] = "1", [EP_TYPE_TEXT] = "'a'", [EP_TYPE_LIST] = "[]"};
    return field->type == EP_TYPE_OBJECT   ? text("{%s}", least_object(field->schema, NULL))
           : field->type == EP_TYPE_VECTOR ? vector_text(vec(field->min, field->min, field->min))
           : VALUES[field->type] != NULL   ? VALUES[field->type]
                                           : text("%.17g", field->min);
}

/// The required members, with commas between them.
static const char *least_object(const ep_schema *schema, const ep_field *without)
{
    const char *members = "";
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (field->required && field != without) {
            members = text("%s%s'%s': %s", members, *members != '\0' ? ", " : "", field->key, least_value(field));
        }
    }
    return members;
}

/// `frame` is a world with an @ where `part` goes.
static const char *framed(const char *frame, const char *part)
{
    const char *hole = strchr(frame, '@');
    return text("%.*s%s%s", (int)(hole - frame), frame, part, hole + 1);
}

static void add(trial *cases, const char *frame, const char *part)
{
    EP_PUSH(&cases->worlds, json_text("%s", framed(frame, part)));
}

/// A value of every type, and those at the field's bounds and just past them.
static void add_values(trial *cases, const char *frame, const ep_field *field)
{
    static const char *const ANY[] = {"null", "true", "0", "1.5", "'7'", "'a\\nb'", "[]", "[1, 1]", "{}", "{'w': 1}"};
    for (size_t i = 0; i < EP_COUNT(ANY); i++) {
        add(cases, frame, ANY[i]);
    }
    const double edges[] = {field->min, field->max, nextafter(field->min, -INFINITY), nextafter(field->max, INFINITY)};
    for (size_t i = 0; i < EP_COUNT(edges) && field->max > 0 && field->type < EP_TYPE_TEXT; i++) {
        add(cases, frame,
            field->type == EP_TYPE_VECTOR ? vector_text(vec(field->max, edges[i], field->min))
                                          : text("%.17e", edges[i]));
    }
    for (int extra = 0; extra < 2 && field->type == EP_TYPE_TEXT; extra++) {
        add(cases, frame, text("'%0*d'", (int)field->max + extra, 0));
    }
    for (const char *const *choice = field->choices; choice != NULL && *choice != NULL; choice++) {
        add(cases, frame, text("'%s'", *choice));
    }
}

static void add_object(trial *cases, const char *frame, const ep_schema *schema)
{
    EP_EACH (seen, &cases->seen) {
        if (*seen == schema) {
            return;
        }
    }
    EP_PUSH(&cases->seen, schema);
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const char *others = least_object(schema, field);
        const char *comma = *others != '\0' ? ", " : "";
        const char *inner = framed(frame, text("{%s%s'%s': @}", others, comma, field->key));
        add(cases, frame, text("{%s}", others));
        add(cases, frame, text("{%s%s'%s_': null}", others, comma, field->key));
        add_values(cases, inner, field);
        if (field->schema != NULL) {
            add_object(cases, field->type == EP_TYPE_LIST ? framed(inner, "[@]") : inner, field->schema);
        }
    }
    if (schema->has_shorthand) {
        add_values(cases, frame, &schema->fields[0]);
    }
}

/// A letter for each world: y if the published schema allows it, and n if not.
static const char *verdicts_of_schema(const char *const *worlds, size_t count)
{
    ep_bytes list = {0};
    for (size_t i = 0; i < count; i++) {
        EP_PUSH(&list, i == 0 ? '[' : ',');
        ep_put_bytes(&list, worlds[i], strlen(worlds[i]));
    }
    EP_PUSH(&list, ']');
    write_bytes("worlds.json", keep(list.items, free), list.count);
    const char *verdicts = output_of("/usr/bin/python3 '%s/tests/proto/json/validate.py' '%s/docs/world.schema.json' "
                                     "worlds.json",
                                     SOURCE_ROOT, SOURCE_ROOT);
    EXPECT_EQUAL(strlen(verdicts), count);
    return verdicts;
}

/// A schema cannot know which files exist, so any that is not bundled is taken to hold a comment in Lua.
static bool read_any_file(const char *path, size_t most, ep_bytes *bytes, ep_error *error)
{
    if (!ep_read_bundled_file(path, most, bytes, error)) {
        ep_put_bytes(bytes, "--", 2);
    }
    return true;
}

/// Returns how many are accepted. Whatever takes more than the decoder to refuse is beyond a schema.
static size_t expect_agreement(const char *const *worlds, size_t count, bool are_created)
{
    const char *verdicts = verdicts_of_schema(worlds, count);
    size_t accepted = 0;
    for (size_t i = 0; i < count; i++) {
        ep_error error;
        ep_world_file file = {.read_file = read_any_file};
        bool is_read = ep_world_file_read(&file, "w", worlds[i], strlen(worlds[i]), EP_WITH_BUNDLED, &error);
        ep_world *world = is_read && are_created ? ep_world_file_create(&file, &error) : NULL;
        bool is_accepted = are_created ? world != NULL : is_read;
        ep_world_destroy(world);
        ep_world_file_free(&file);
        REQUIRE(is_accepted == (verdicts[i] == 'y'), "the schema disagrees about %.300s: %s", worlds[i],
                is_accepted ? "it is accepted" : error.message);
        accepted += is_accepted;
    }
    return accepted;
}

Test(json_schema, it_agrees_with_the_decoder_on_every_key_with_every_type_and_at_every_bound)
{
    trial cases = {0};
    add_object(&cases, "@", &ep_world_schema);
    for (const ep_command_type *type = ep_command_types; type < ep_command_types + EP_METHOD_COUNT; type++) {
        add(&cases, "{'commands': [{'method': '@'}]}", type->name);
        add_object(&cases, text("{'commands': [{'method': '%s', 'params': @}]}", type->name), &type->params);
    }
    keep(cases.worlds.items, free);
    keep(cases.seen.items, free);
    size_t accepted = expect_agreement(cases.worlds.items, cases.worlds.count, false);
    EXPECT_BETWEEN(accepted, 1000, (double)cases.worlds.count - 1000);
}

Test(json_schema, it_allows_the_bundled_worlds_and_the_keys_that_only_a_file_has)
{
    const char *worlds[] = {
        ep_embedded_named(ep_bundled_worlds, "demo")->text,
        ep_embedded_named(ep_bundled_worlds, "frames_in_anger")->text,
        text("{\"systems\": [%s], \"classes\": %s}", ep_embedded_named(ep_bundled_parts, "solar_system")->text,
             ep_embedded_named(ep_bundled_parts, "classes")->text),
        json_text("{'$schema': './world.schema.json', 'systems': ['sol'], 'commands': null}"),
        json_text("{'commands': [{'at': 1e13, 'method': 'entity.spawn'}]}"),
        json_text("{'commands': [{'at': -1, 'method': 'entity.spawn'}]}"),
        json_text("{'commands': [{'at': 1, 'method': 'entity.spawn', 'params': null}]}"),
        json_text("{'commands': [{'at': 1, 'method': 'entity.spawn', 'id': 1}]}"),
        json_text("{'commands': [{'method': 'world.get'}]}"),
        json_text("{'commands': [{}]}"),
        json_text("{'commands': {}}"),
        json_text("{'systems': ['Vega']}"),
        json_text("{'$schema': 7}"),
    };
    EXPECT_EQUAL(expect_agreement(worlds, EP_COUNT(worlds), true), 5);
}
