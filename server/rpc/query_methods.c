// The methods that ask about the present: the world, an entity, its maneuvers, a frame or a class.
#include "proto/json/codec.h"
#include "proto/json/records.h"
#include "proto/json/world_file.h"
#include "server/rpc/methods.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/state/class.h"
#include "sim/universe/schemas.h"
#include "sim/world/authority.h"

static cJSON *get_world(const ep_call *call)
{
    cJSON *result = ep_moment_json(call->world);
    ep_json_set_number(result, "warp", call->context->pacing.rate);
    // The hash and the counters would tell of what is out of range.
    if (ep_world_has_sensors(call->world, ep_viewer_of(call->session))) {
        cJSON_DeleteItemFromObjectCaseSensitive(result, "hash");
        return result;
    }
    ep_stats stats = ep_world_stats(call->world);
    cJSON *counters = ep_json_set(result, "stats", cJSON_CreateObject());
    ep_json_set_number(counters, "entities", (double)stats.entities);
    ep_json_set_number(counters, "systems", (double)stats.systems);
    ep_json_set_number(counters, "frames", (double)stats.frames);
    ep_json_set_number(counters, "looks", (double)stats.looks);
    ep_json_set_number(counters, "kepler_solves", (double)stats.kepler_solves);
    return result;
}

/// Writes one class, or else the whole setting a class at a time.
typedef struct definition_job {
    ep_job job;
    ep_context *context;
    const ep_class_def *class;
    size_t piece;
} definition_job;

static ep_job_status write_definition(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    (void)error;
    definition_job *own = (definition_job *)job;
    ep_class_texts *texts = &own->context->class_texts;
    if (own->class != NULL) {
        ep_json_append(out, ep_class_text(texts, ep_generation(own->context), own->class), NULL);
        return EP_JOB_DONE;
    }
    return ep_write_setting(texts, ep_generation(own->context), world, own->piece++, out) ? EP_JOB_GOING_ON
                                                                                          : EP_JOB_DONE;
}

static cJSON *start_definition(const ep_call *call, const ep_class_def *class)
{
    definition_job *own = ep_job_create(sizeof *own, write_definition);
    own->context = call->context;
    own->class = class;
    *call->job = &own->job;
    return NULL;
}

static cJSON *get_definition(const ep_call *call)
{
    return start_definition(call, NULL);
}

typedef struct entity_params {
    const char *entity, *frame;
} entity_params;

static const ep_field ENTITY_FIELDS[] = {
    EP_ENTITY_FIELD(entity_params),
    EP_FIELD(entity_params, frame, "Describe it in this frame, rather than its own.", EP_A_FRAME),
};
static const ep_schema ENTITY_IN_FRAME = EP_SCHEMA(entity_params, ENTITY_FIELDS);
static const ep_schema ENTITY = {.size = sizeof(entity_params), .fields = ENTITY_FIELDS, .field_count = 1};

static cJSON *get_entity(const ep_call *call)
{
    const entity_params *params = call->params;
    ep_id id;
    ep_entity_info info;
    bool is_found = ep_world_find_entity(call->world, params->entity, &id, call->error) &&
                    ep_world_get_entity(call->world, id, params->frame, &info, call->error);
    if (!is_found) {
        return NULL;
    }
    info = ep_redacted(call->world, ep_viewer_of(call->session), info);
    return ep_entity_json(&info);
}

static cJSON *list_maneuvers(const ep_call *call)
{
    ep_id id;
    if (!ep_world_find_entity(call->world, ((const entity_params *)call->params)->entity, &id, call->error)) {
        return NULL;
    }
    cJSON *result = cJSON_CreateObject();
    cJSON *maneuvers = ep_json_set(result, "maneuvers", cJSON_CreateArray());
    ep_maneuver_info info;
    bool is_shown = ep_world_shows_plans(call->world, ep_viewer_of(call->session), id);
    for (size_t i = 0; is_shown && ep_world_get_maneuver(call->world, id, i, &info); i++) {
        cJSON_AddItemToArray(maneuvers, ep_maneuver_json(&info));
    }
    return result;
}

typedef struct frame_params {
    const char *frame;
    const double *time;
} frame_params;

static const ep_field FRAME_FIELDS[] = {
    EP_FIELD(frame_params, frame, "An id or a name.", .required = true, EP_A_FRAME),
    EP_FIELD(frame_params, time, "Any world time, by default the present.", .max = EP_MAX_TIME),
};
static const ep_schema FRAME = EP_SCHEMA(frame_params, FRAME_FIELDS);

/// The frame's record, with those of the frames above it and then its own appended to `chain` if that is not NULL.
static cJSON *describe(const ep_call *call, const char *reference, ep_instant at, cJSON *chain)
{
    ep_frame_info info;
    if (!ep_world_get_frame(call->world, reference, at, &info, call->error)) {
        return NULL;
    }
    cJSON *record = ep_frame_json(&info);
    if (chain != NULL) {
        cJSON_Delete(info.parent[0] != '\0' ? describe(call, info.parent, at, chain) : NULL);
        cJSON_AddItemToArray(chain, cJSON_Duplicate(record, true));
    }
    return record;
}

static cJSON *get_frame(const ep_call *call)
{
    const frame_params *params = call->params;
    ep_instant at = params->time != NULL ? ep_instant_from_seconds(*params->time, ep_world_tick_hz(call->world))
                                         : ep_at_tick(ep_world_tick(call->world));
    cJSON *chain = cJSON_CreateArray();
    cJSON *result = describe(call, params->frame, at, chain);
    if (result == NULL) {
        cJSON_Delete(chain);
        return NULL;
    }
    ep_json_set(result, "chain", chain);
    cJSON *bodies = ep_json_set(result, "bodies", cJSON_CreateArray());
    char id[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(call->world, params->frame, i, id); i++) {
        cJSON_AddItemToArray(bodies, describe(call, id, at, NULL));
    }
    return result;
}

typedef struct class_params {
    const char *name;
} class_params;

static const ep_field CLASS_FIELDS[] = {
    EP_FIELD_AS("class", class_params, name, "Its name.", .required = true, EP_PLAIN_NAME)};
static const ep_schema CLASS = EP_SCHEMA(class_params, CLASS_FIELDS);

static cJSON *get_class(const ep_call *call)
{
    const ep_class_def *class =
        ep_world_get_class(call->world, ((const class_params *)call->params)->name, call->error);
    return class != NULL ? start_definition(call, class) : NULL;
}

const ep_server_method ep_query_methods[] = {
    {.name = "world.get",
     .help = "Returns `tick`, `time`, `warp`, and unless sensors limit what you see, `hash` and `stats` on the "
             "server's work.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_no_params,
     .answer = get_world},
    {.name = "world.definition",
     .help = "Returns the world's seed, systems and classes, as a world file would give them.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_no_params,
     .answer = get_definition,
     .is_costly = true},
    {.name = "entity.get",
     .help = "Returns an entity's record.",
     .access = EP_ACCESS_ANYONE,
     .params = &ENTITY_IN_FRAME,
     .answer = get_entity},
    {.name = "maneuver.list",
     .help = "Returns an entity's `maneuvers`, each with the time that it is `due` once that is known, and the speed "
             "`remaining` of a finite burn under way.",
     .access = EP_ACCESS_ANYONE,
     .params = &ENTITY,
     .answer = list_maneuvers},
    {.name = "frame.get",
     .help = "Returns a frame's record, with its `chain` from the root and the `bodies` that orbit it.",
     .access = EP_ACCESS_ANYONE,
     .params = &FRAME,
     .answer = get_frame},
    {.name = "class.get",
     .help = "Returns a class as a world file would give it, with its colliders, doors, seats and ports.",
     .access = EP_ACCESS_ANYONE,
     .params = &CLASS,
     .answer = get_class},
    {0},
};
