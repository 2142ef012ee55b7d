// epicycle diff: compare two worlds, or two moments of one, field by field.
#include "proto/json/compare.h"
#include "proto/json/records.h"
#include "server/cli/moment_file.h"
#include "server/cli/open_save.h"
#include "server/cli/options.h"
#include "server/cli/table.h"
#include "server/cli/world_source.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/changes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct comparison {
    ep_world *worlds[2];
    bool prints_json;
    ep_id entity; ///< That is being compared, or 0.
    size_t count;
} comparison;

/// A side that has nothing there is left out.
static void print_as_json(ep_id entity, const char *path, const cJSON *one, const cJSON *other)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set(json, "entity", entity != 0 ? ep_json_id(entity) : cJSON_CreateNull());
    ep_json_set_text(json, "field", path);
    cJSON_AddItemToObject(json, "a", cJSON_Duplicate(one, true));
    cJSON_AddItemToObject(json, "b", cJSON_Duplicate(other, true));
    ep_print_json(json, "\n");
}

static ep_printable side_of(const cJSON *value)
{
    char *json = value != NULL ? ep_json_print(value) : NULL;
    ep_printable side = ep_printable_of("%.120s", value != NULL ? json : "nothing");
    free(json);
    return side;
}

static void print_difference(void *context, const char *path, const cJSON *one, const cJSON *other)
{
    comparison *job = context;
    job->count++;
    if (job->prints_json) {
        print_as_json(job->entity, path, one, other);
        return;
    }
    printf(job->entity != 0 ? "entity %" PRIu64 : "world", job->entity);
    printf(": %s: %s -> %s\n", ep_printable_of("%s", path).text, side_of(one).text, side_of(other).text);
}

/// It takes both. Returns whether they differ.
static bool compare(comparison *job, cJSON *one, cJSON *other)
{
    size_t count = ep_json_compare(one, other, print_difference, job);
    cJSON_Delete(one);
    cJSON_Delete(other);
    return count > 0;
}

static cJSON *object_of(const char *key, cJSON *value)
{
    cJSON *json = cJSON_CreateObject();
    ep_json_set(json, key, value);
    return json;
}

/// State that no record shows, such as a solver's impulses, is named by its part, with each side's hash of the entity.
static void compare_entity(comparison *job)
{
    uint64_t hashes[] = {ep_world_entity_hash(job->worlds[0], job->entity),
                         ep_world_entity_hash(job->worlds[1], job->entity)};
    if (hashes[0] == 0 || hashes[1] == 0) {
        compare(job, object_of("exists", cJSON_CreateBool(hashes[0] != 0)),
                object_of("exists", cJSON_CreateBool(hashes[1] != 0)));
    } else if (!compare(job, ep_full_record(job->worlds[0], job->entity),
                        ep_full_record(job->worlds[1], job->entity)) &&
               hashes[0] != hashes[1]) {
        const char *part = ep_world_difference(job->worlds[0], job->worlds[1], job->entity);
        compare(job, object_of("saved", object_of(part, ep_json_id(hashes[0] >> 1))),
                object_of("saved", object_of(part, ep_json_id(hashes[1] >> 1))));
    }
}

/// The record of the first key or timer after the one with this name, which may be NULL. NULL if there is none.
typedef cJSON *record_reader(const ep_world *world, const char *after, const char **name);

static cJSON *next_key(const ep_world *world, const char *after, const char **name)
{
    ep_data_info data = {0};
    bool exists = ep_world_next_data(world, &(ep_key_filter){.after = after}, &data);
    *name = data.key;
    return exists ? ep_reparsed(ep_data_json(&data)) : NULL;
}

static cJSON *next_timer(const ep_world *world, const char *after, const char **name)
{
    ep_timer_info timer = {0};
    bool exists = ep_world_next_timer(world, &(ep_key_filter){.after = after}, &timer);
    *name = timer.name;
    return exists ? ep_reparsed(ep_timer_json(&timer)) : NULL;
}

/// Goes through both worlds' keys, or timers, in order of name.
static void compare_records(comparison *job, const char *kind, record_reader *read)
{
    const char *names[2];
    cJSON *records[] = {read(job->worlds[0], NULL, &names[0]), read(job->worlds[1], NULL, &names[1])};
    while (names[0] != NULL || names[1] != NULL) {
        const char *name =
            names[0] == NULL || (names[1] != NULL && strcmp(names[1], names[0]) < 0) ? names[1] : names[0];
        cJSON *sides[] = {cJSON_CreateObject(), cJSON_CreateObject()};
        for (size_t i = 0; i < EP_COUNT(sides); i++) {
            if (names[i] != NULL && strcmp(names[i], name) == 0) {
                ep_json_set(sides[i], name, records[i]);
                records[i] = read(job->worlds[i], name, &names[i]);
            }
        }
        compare(job, object_of(kind, sides[0]), object_of(kind, sides[1]));
    }
}

static cJSON *outline_of(ep_world *world)
{
    ep_error error;
    char *definition = ep_write_definition(ep_world_definition(world));
    cJSON *json = ep_moment_json(world);
    ep_json_set(json, "definition", ep_json_parse(definition, strlen(definition), &error));
    free(definition);
    return json;
}

static ep_id next_of_either(const comparison *job)
{
    ep_id one = ep_world_next_entity(job->worlds[0], job->entity);
    ep_id other = ep_world_next_entity(job->worlds[1], job->entity);
    return one != 0 && (one < other || other == 0) ? one : other;
}

static ep_world *load(const char *name, const char *at, const char *option, ep_error *error)
{
    ep_open_save opened = {0};
    ep_world_source source = {0};
    ep_world *world = NULL;
    if (at != NULL && ep_save_open(&opened, name, EP_STORE_READ, error)) {
        world = ep_save_load(&opened, at, option, error);
    } else if (at == NULL && ep_source_open(&source, name, error)) {
        world = ep_source_load(&source, NULL, NULL, error);
    }
    ep_save_close(&opened);
    ep_source_close(&source);
    return world;
}

static int diff(const ep_arguments *arguments)
{
    const char *const *names = arguments->operands;
    const char *at = ep_given(arguments, "at");
    const char *with = ep_given_or(arguments, "with", names[1] != NULL ? at : NULL);
    if (names[1] == NULL && at == NULL && with == NULL) {
        return ep_usage_error(arguments, "give a second world, or a moment");
    }
    ep_error error;
    comparison job = {.worlds = {load(names[0], at, "--at", &error)},
                      .prints_json = ep_given(arguments, "json") != NULL};
    job.worlds[1] = job.worlds[0] != NULL ? load(names[names[1] != NULL], with, "--with", &error) : NULL;
    int status = job.worlds[1] != NULL ? 0 : ep_option_error(arguments, &error);
    if (status == 0) {
        compare(&job, outline_of(job.worlds[0]), outline_of(job.worlds[1]));
        compare_records(&job, "data", next_key);
        compare_records(&job, "timers", next_timer);
        for (job.entity = next_of_either(&job); job.entity != 0; job.entity = next_of_either(&job)) {
            compare_entity(&job);
        }
    }
    ep_world_destroy(job.worlds[0]);
    ep_world_destroy(job.worlds[1]);
    return job.count > 0 ? EP_EXIT_FAILURE : status;
}

static const ep_option OPTIONS[] = {
    {.name = "at", .value = "MOMENT", .help = "Of A and, unless --with is given, of B. By default, the end."},
    {.name = "with", .value = "MOMENT", .help = "Of B or, if there is none, the second moment of A."},
    {.name = "json", .value = NULL, .help = "Print a line of JSON for each difference."},
    {0},
};

const ep_subcommand ep_diff_subcommand = {
    .name = "diff",
    .synopsis = "A [B] [--at MOMENT] [--with MOMENT] [--json]",
    .summary = "Prints each field in which two worlds or moments differ, and exits with 1 if there is any.",
    .example = "world.db --at 10 --with 20",
    .least_operands = 1,
    .most_operands = 2,
    .options = {OPTIONS},
    .run = diff,
};
