#include "tests/support/test_world.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "proto/json/records.h"
#include "proto/json/world_file.h"
#include "proto/worlds/bundled.h"
#include "server/rpc/dispatch.h"
#include "server/rpc/script_queries.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "tests/support/random.h"

static void collect_events(test_world *place)
{
    size_t count;
    const ep_event *events = ep_world_take_events(place->world, &count);
    for (size_t i = 0; i < count; i++) {
        cJSON_AddItemToArray(place->events, ep_event_json(&events[i], ep_world_tick_hz(place->world)));
    }
}

static void close_test_world(void *thing)
{
    test_world *place = thing;
    ep_core_destroy(place->core);
    ep_world_destroy(place->world);
    cJSON_Delete(place->events);
    free(place);
}

test_world *test_world_around(ep_world *world)
{
    test_world *place = EP_NEW(test_world);
    place->world = world;
    place->core = ep_core_create(world, &(ep_core_settings){0}, 0);
    place->session = (ep_session){.is_authenticated = true, .claims.role = EP_ROLE_ADMIN, .share = &place->share};
    place->events = cJSON_CreateArray();
    collect_events(place);
    return keep(place, close_test_world);
}

static void log_nothing(void *context, const char *line)
{
    (void)context, (void)line;
}

static test_world *open_text(const char *source, ep_file_reader *read_file)
{
    ep_error error;
    ep_world_file file = {.read_file = read_file};
    bool is_read = ep_world_file_read(&file, "lab", source, strlen(source), EP_WITH_BUNDLED, &error);
    ep_world *world = is_read ? ep_world_file_create(&file, &error) : NULL;
    ep_world_file_free(&file);
    REQUIRE(world != NULL, "%s", error.message);
    ep_scripting *scripting =
        ep_scripting_create(&(ep_scripting_settings){.reach = ep_script_reach_of(world, NULL), .log = log_nothing});
    ep_scripting_start(scripting);
    ep_scripting_destroy(scripting);
    return test_world_around(world);
}

test_world *open_test_world(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *members = json_text_from(format, values);
    va_end(values);
    return open_text(text("{%s}", members), NULL);
}

test_world *open_bundled(const char *name)
{
    return open_text(ep_embedded_named(ep_bundled_worlds, name)->text, ep_read_bundled_file);
}

test_world *open_traffic(void)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 420000, "
                 "'inclination_deg': 51.6}");
    SPAWN(place, "'name': 'courier', 'frame': 'Earth', 'orbit': {'altitude': 300000, 'inclination_deg': 20.88, "
                 "'ascending_node_deg': 11.92, 'true_anomaly_deg': 93.5}");
    SPAWN(place, "'name': 'shuttle', 'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    call(place, "maneuver.add", "'entity': 'courier', 'trigger': {'time': 28.7}, 'delta_v': {'prograde': 3111.3}");
    call(place, "maneuver.add",
         "'entity': 'courier', 'trigger': {'at': 'periapsis', 'body': 'Moon'}, 'delta_v': {'prograde': -790}");
    return place;
}

typedef struct row_cursor {
    ep_commit commit;
    size_t next;
} row_cursor;

static bool read_row(void *context, ep_row *row)
{
    row_cursor *cursor = context;
    if (cursor->next == cursor->commit.rows.count) {
        return false;
    }
    *row = cursor->commit.rows.items[cursor->next++];
    return true;
}

test_world *restored(test_world *original)
{
    ep_error error;
    row_cursor cursor = {0};
    ep_checkpoint checkpoint = ep_world_save(original->world, ep_commit_add_row, &cursor.commit);
    ep_world *world = ep_world_restore(ep_world_definition(original->world), &checkpoint, read_row, &cursor, &error);
    ep_commit_clear(&cursor.commit);
    REQUIRE(world != NULL, "%s", error.message);
    test_world *place = test_world_around(world);
    cJSON_Delete(place->events);
    place->events = cJSON_Duplicate(original->events, true);
    place->events_awaited = original->events_awaited;
    return place;
}

static cJSON *finish_job(test_world *place, ep_job *job, ep_error *error)
{
    ep_bytes out = {0};
    ep_job_status status = EP_JOB_GOING_ON;
    while (status == EP_JOB_GOING_ON) {
        status = job->step(job, place->world, &out, error);
    }
    cJSON *result = status == EP_JOB_DONE ? ep_json_parse((const char *)out.items, out.count, error) : NULL;
    ep_job_free(job);
    free(out.items);
    return result;
}

static cJSON *dispatch(test_world *place, const char *method, const cJSON *params, ep_error *error)
{
    ep_job *job;
    ep_core *core = place->core;
    ep_services services = {.context = &core->context, .replicator = &core->replicator, .events = &core->events};
    cJSON *result = ep_dispatch(&services, &place->session, method, params, &job, error);
    result = keep_json(job != NULL ? finish_job(place, job, error) : result);
    if (result != NULL && cJSON_IsRaw(result)) {
        ep_json_expand(result);
    }
    collect_events(place);
    if (result == NULL) {
        ep_error_locate(error, ep_reason_name(error->reason));
    }
    return result;
}

static cJSON *call_with(test_world *place, const char *method, const cJSON *params)
{
    ep_error error;
    cJSON *result = dispatch(place, method, params, &error);
    REQUIRE(result != NULL, "%s %s: %s", method, printed(params), error.message);
    return result;
}

cJSON *call(test_world *place, const char *method, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *members = json_text_from(format, values);
    va_end(values);
    return call_with(place, method, parsed(text("{%s}", members)));
}

cJSON *try_call(test_world *place, const char *method, const char *members, ep_error *error)
{
    return dispatch(place, method, parsed(text("{%s}", members)), error);
}

const char *refusal(test_world *place, const char *method, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *members = json_text_from(format, values);
    va_end(values);
    ep_error error;
    uint64_t hash = ep_world_hash(place->world);
    const cJSON *result = dispatch(place, method, parsed(text("{%s}", members)), &error);
    REQUIRE(result == NULL, "%s {%s} was not refused: %s", method, members, printed(result));
    REQUIRE(ep_world_hash(place->world) == hash, "%s {%s} was refused, but changed the world", method, members);
    return text("%s", error.message);
}

cJSON *adopt_plan(test_world *place, cJSON *plan)
{
    for (const cJSON *maneuver = json_at(plan, "maneuvers.0"); maneuver != NULL; maneuver = maneuver->next) {
        call_with(place, "maneuver.add", maneuver);
    }
    return plan;
}

int64_t tick_at(const test_world *place, double seconds)
{
    return ep_instant_ceiling(ep_instant_from_seconds(seconds, ep_world_tick_hz(place->world)));
}

void run_ticks(test_world *place, int64_t ticks)
{
    ep_scripting_advance(place->core->context.scripting, ep_world_tick(place->world) + ticks, SIZE_MAX);
    collect_events(place);
}

void run_to(test_world *place, double seconds)
{
    run_ticks(place, tick_at(place, seconds) - ep_world_tick(place->world));
}

void run_for(test_world *place, double seconds)
{
    run_ticks(place, tick_at(place, seconds));
}

void step_to(test_world *place, double seconds)
{
    for (int64_t end = tick_at(place, seconds); ep_world_tick(place->world) < end;) {
        ep_world_step(place->world);
        ep_react(&place->core->context);
    }
    collect_events(place);
}

test_world *run_every_way(test_world *start, double seconds)
{
    enum {
        RESTORES = 25
    };
    test_world *stepped = restored(start);
    test_world *fitful = restored(start);
    test_world *broken = restored(start);
    ep_random random = {.seed = 1};
    int64_t end = tick_at(start, seconds);
    step_to(stepped, seconds);
    while (ep_world_tick(fitful->world) < end) {
        run_ticks(fitful,
                  (int64_t)fmin(scaled_between(&random, 1, 3000), (double)(end - ep_world_tick(fitful->world))));
        call(fitful, "entity.list", "'limit': 3");
    }
    for (int left = RESTORES; left > 0; left--) {
        run_ticks(broken, (end - ep_world_tick(broken->world)) / left);
        broken = restored(broken);
    }
    run_to(start, seconds);
    expect_same_history(start, stepped);
    expect_same_history(fitful, stepped);
    expect_same_history(broken, stepped);
    return start;
}

cJSON *await_event(test_world *place, const char *kind, double seconds)
{
    int64_t end = ep_world_tick(place->world) + tick_at(place, seconds);
    for (;;) {
        for (cJSON *event = cJSON_GetArrayItem(place->events, place->events_awaited); event; event = event->next) {
            place->events_awaited++;
            if (strcmp(text_at(event, "event"), kind) == 0) {
                return event;
            }
        }
        REQUIRE(ep_world_tick(place->world) < end, "no %s within %g s; there were %s", kind, seconds,
                printed(place->events));
        ep_scripting_advance(place->core->context.scripting, end, 1);
        collect_events(place);
    }
}

int count_events(const test_world *place, const char *kind)
{
    int count = 0;
    for (const cJSON *event = place->events->child; event != NULL; event = event->next) {
        count += strcmp(text_at(event, "event"), kind) == 0;
    }
    return count;
}

ep_entity_info entity_in(test_world *place, const char *name, const char *frame)
{
    ep_error error;
    ep_id id;
    ep_entity_info info;
    bool is_found = ep_world_find_entity(place->world, name, &id, &error) &&
                    ep_world_get_entity(place->world, id, frame, &info, &error);
    REQUIRE(is_found, "%s; there were %s", error.message, printed(place->events));
    return info;
}

const char *frame_of(test_world *place, const char *name)
{
    ep_entity_info info = entity(place, name);
    return text("%s", info.frame);
}

void expect_same_history(test_world *actual, test_world *wanted)
{
    EXPECT_TEXT(printed(actual->events), printed(wanted->events));
    EXPECT_TEXT(printed(keep_json(ep_moment_json(actual->world))), printed(keep_json(ep_moment_json(wanted->world))));
}
