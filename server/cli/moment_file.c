#include "server/cli/moment_file.h"

#include "epicycle/checkpoint.h"
#include "proto/json/compare.h"
#include "proto/json/records.h"
#include "proto/json/world_file.h"
#include "server/cli/table.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/state/game_record.h"
#include "sim/state/row_ids.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_KEY "\"moment_format\""

cJSON *ep_reparsed(cJSON *json)
{
    char *text = ep_json_finish(json);
    cJSON *tree = ep_json_parse(text, strlen(text), &(ep_error){0});
    free(text);
    return tree;
}

cJSON *ep_full_record(ep_world *world, ep_id entity)
{
    ep_entity_info info;
    ep_maneuver_info maneuver;
    ep_error error;
    ep_world_get_entity(world, entity, NULL, &info, &error);
    cJSON *record = ep_entity_json(&info);
    cJSON *queue = NULL;
    for (size_t i = 0; ep_world_get_maneuver(world, entity, i, &maneuver); i++) {
        if (queue == NULL) {
            queue = ep_json_set(record, "maneuvers", cJSON_CreateArray());
        }
        cJSON_AddItemToArray(queue, ep_maneuver_json(&maneuver));
    }
    return ep_reparsed(record);
}

/// What a row that is no entity's holds, for people to read.
static cJSON *game_record_json(const ep_row *row, int tick_hz)
{
    ep_game_record *record =
        ep_game_record_read((ep_reader){.next = row->state, .left = row->size}, row->id, row->frame, tick_hz);
    cJSON *json = NULL;
    if (record == NULL || record->kind == EP_CLUSTER_RECORD) {
        json = cJSON_CreateObject();
    } else if (record->kind == EP_DATA_RECORD) {
        ep_data_info data = ep_data_info_of(record);
        json = ep_data_json(&data);
    } else {
        ep_timer_info timer = ep_timer_info_of(record, tick_hz);
        json = ep_timer_json(&timer);
    }
    free(record);
    ep_json_set(json, "id", ep_json_id(row->id));
    ep_json_set_text(json, "frame", row->frame);
    return ep_reparsed(json);
}

typedef struct printer {
    ep_world *world;
    const char *separator;
    bool is_past_entities;
} printer;

static void print_row(void *context, const ep_row *row)
{
    printer *job = context;
    cJSON *saved = ep_json_base64(row->state, row->size);
    cJSON *record = ep_is_entity_row(row->id) ? ep_full_record(job->world, row->id)
                                              : game_record_json(row, ep_world_tick_hz(job->world));
    if (!ep_is_entity_row(row->id) && !job->is_past_entities) {
        job->is_past_entities = true;
        job->separator = "],\n\"records\":[";
    }
    ep_json_set(record, "saved", saved);
    puts(job->separator);
    ep_print_json(record, "");
    job->separator = ",";
}

void ep_print_moment(ep_world *world)
{
    char *definition = ep_write_definition(ep_world_definition(world));
    printf("{" FORMAT_KEY ":1,\"rules\":%d,\"time\":%.17g,\n\"world\":%s,\n\"entities\":[", EP_RULES_VERSION,
           ep_world_time(world), definition);
    free(definition);
    ep_checkpoint end = ep_world_save(world, print_row, &(printer){.world = world, .separator = ""});
    printf("],\n\"tick\":%" PRId64 ",\"hash\":\"%016" PRIx64 "\",\"entities_made\":%" PRIu64
           ",\"maneuvers_made\":%" PRIu64 ",\"events_raised\":%" PRIu64 ",\"patches\":%" PRIu64 "}\n",
           end.tick, end.hash, end.entities_made, end.maneuvers_made, end.events_raised, end.patches);
}

/// Empty if there is none.
static ep_span member_of(ep_span object, const char *quoted)
{
    ep_span key;
    ep_span value;
    for (object = ep_json_trim(object); ep_json_next(&object, &key, &value);) {
        if ((size_t)(key.end - key.start) == strlen(quoted) && memcmp(key.start, quoted, strlen(quoted)) == 0) {
            return value;
        }
    }
    return (ep_span){0};
}

bool ep_is_moment(ep_span text)
{
    const char *fault;
    ep_error error;
    return text.start != NULL &&
           memmem(text.start, (size_t)(text.end - text.start), FORMAT_KEY, strlen(FORMAT_KEY)) != NULL &&
           ep_json_check(text, &fault, &error) && *ep_json_trim(text).start == '{' &&
           member_of(text, FORMAT_KEY).start != NULL;
}

/// What is missing or malformed is 0, and then the hash does not match.
static uint64_t count_in(ep_span text, const char *quoted)
{
    ep_span value = member_of(text, quoted);
    double number = value.start != NULL ? strtod(value.start, NULL) : 0;
    return number >= 0 && number <= 0x1p53 ? (uint64_t)number : 0;
}

typedef struct row_source {
    ep_span rest;
    ep_span then; ///< The list to go on with.
    cJSON *record;
    ep_bytes state;
} row_source;

/// The next of the present list, or NULL. Only one is a tree at a time.
static cJSON *next_record(row_source *source)
{
    ep_span key;
    ep_span value;
    ep_error error;
    cJSON_Delete(source->record);
    bool has_next = ep_json_next(&source->rest, &key, &value) && value.end - value.start <= EP_MAX_OUTLINE_BYTES;
    source->record = has_next ? ep_json_parse_checked(value, &error) : NULL;
    return source->record;
}

static bool read_row(void *context, ep_row *row)
{
    row_source *source = context;
    if (next_record(source) == NULL && source->then.start != NULL) {
        source->rest = source->then;
        source->then = (ep_span){0};
        next_record(source);
    }
    const char *id = ep_json_get_text(source->record, "id");
    source->state.count = 0;
    if (id == NULL || !ep_parse_id(id, &row->id) ||
        !ep_read_base64(ep_json_get_text(source->record, "saved"), &source->state)) {
        return false;
    }
    *row = (ep_row){.id = row->id,
                    .frame = ep_json_get_text(source->record, "frame"),
                    .state = source->state.items,
                    .size = source->state.count};
    return true;
}

static void refuse_edit(void *context, const char *path, const cJSON *written, const cJSON *loaded)
{
    (void)loaded;
    ep_error *error = context;
    if (written != NULL && error->reason == EP_OK && strcmp(path, "saved") != 0) {
        ep_error_set(error, EP_INVALID_PARAMS, path,
                     "it was edited, and everything loads from \"saved\" alone; change it with a command instead");
    }
}

static bool check_records(ep_world *world, row_source *source, ep_error *error)
{
    error->reason = EP_OK;
    size_t index = 0;
    for (ep_id id = ep_world_next_entity(world, 0); id != 0; id = ep_world_next_entity(world, id), index++) {
        cJSON *loaded = ep_full_record(world, id);
        ep_json_compare(next_record(source), loaded, refuse_edit, error);
        cJSON_Delete(loaded);
        if (error->reason != EP_OK) {
            return EP_WITHIN(error, "entities[%zu]", index);
        }
    }
    return next_record(source) == NULL ||
           EP_INVALID(error, "entities", "one was added; spawn it with a command instead");
}

static bool check_game_records(const ep_world *world, row_source *source, ep_error *error)
{
    ep_row row;
    for (size_t index = 0; source->rest.start != NULL && read_row(source, &row); index++) {
        cJSON *loaded = game_record_json(&row, ep_world_tick_hz(world));
        ep_json_compare(source->record, loaded, refuse_edit, error);
        cJSON_Delete(loaded);
        if (error->reason != EP_OK) {
            return EP_WITHIN(error, "records[%zu]", index);
        }
    }
    return source->rest.start == NULL || source->record == NULL ||
           EP_INVALID(error, "records", "one was added; set it with a command instead");
}

static bool check_unedited(ep_world *world, row_source *source, ep_span entities, ep_span records, ep_error *error)
{
    source->rest = entities;
    if (!check_records(world, source, error)) {
        return false;
    }
    source->rest = records;
    return check_game_records(world, source, error);
}

static ep_world *restore(ep_span text, const ep_world_def *definition, ep_span entities, ep_error *error)
{
    ep_span hash = member_of(text, "\"hash\"");
    ep_checkpoint end = {.tick = (int64_t)count_in(text, "\"tick\""),
                         .hash = hash.start != NULL ? strtoull(hash.start + 1, NULL, 16) : 0,
                         .entities_made = count_in(text, "\"entities_made\""),
                         .maneuvers_made = count_in(text, "\"maneuvers_made\""),
                         .events_raised = count_in(text, "\"events_raised\""),
                         .patches = count_in(text, "\"patches\"")};
    ep_span records = member_of(text, "\"records\"");
    row_source source = {.rest = entities, .then = records};
    ep_world *world = ep_world_restore(definition, &end, read_row, &source, error);
    source.then = (ep_span){0};
    // Other rules may derive a record otherwise.
    if (world != NULL && count_in(text, "\"rules\"") == EP_RULES_VERSION &&
        !check_unedited(world, &source, entities, records, error)) {
        ep_world_destroy(world);
        world = NULL;
    }
    cJSON_Delete(source.record);
    free(source.state.items);
    return world;
}

ep_world *ep_read_moment(const char *name, ep_span text, ep_error *error)
{
    ep_span definition = member_of(text, "\"world\"");
    ep_span entities = member_of(text, "\"entities\"");
    ep_world_file file = {0};
    ep_world *world = NULL;
    if (count_in(text, FORMAT_KEY) != 1 || count_in(text, "\"rules\"") > EP_RULES_VERSION) {
        ep_error_set(error, EP_BAD_SAVE, "", "the moment is from a newer Epicycle");
    } else if (definition.start == NULL || entities.start == NULL || *entities.start != '[') {
        ep_error_set(error, EP_BAD_SAVE, "", "a moment needs its \"world\" and its \"entities\"");
    } else if (ep_world_file_read(&file, "world", definition.start, (size_t)(definition.end - definition.start),
                                  EP_AS_WRITTEN, error)) {
        world = restore(text, &file.definition, entities, error);
    }
    ep_world_file_free(&file);
    if (world == NULL) {
        ep_error_locate(error, name);
    }
    return world;
}
