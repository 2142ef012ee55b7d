// The methods that ask about the future.
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "server/rpc/transfer_jobs.h"
#include "sim/plan/forecast.h"
#include "sim/plan/plan_schemas.h"
#include "sim/universe/schemas.h"
#include "sim/world/commands.h"

typedef struct path_params {
    const char *entity;
    double duration;
    const char *target;
    const ep_maneuver_add *maneuvers;
    size_t maneuver_count;
} path_params;

static const ep_field BURN_FIELDS[] = {
    EP_OBJECT_FIELD(ep_maneuver_add, trigger, ep_trigger_schema, "When to burn.", .required = true),
    EP_OBJECT_FIELD(ep_maneuver_add, delta_v, ep_delta_v_schema, "The change of velocity.", .required = true),
};
static const ep_schema BURN = EP_SCHEMA(ep_maneuver_add, BURN_FIELDS);

#define DURATION_FIELD                                                                                                 \
    EP_FIELD(path_params, duration,                                                                                    \
             "Seconds to look ahead. By default, until one orbit after the last thing happens.", .max = EP_MAX_TIME)

static const ep_field PATH_FIELDS[] = {
    EP_ENTITY_FIELD(path_params),
    DURATION_FIELD,
    EP_LIST_FIELD(path_params, maneuvers, maneuver_count, BURN, "Burns to fly as if they were queued after the others.",
                  .max = EP_MAX_PLAN_BURNS),
};
static const ep_schema PATH = EP_SCHEMA(path_params, PATH_FIELDS);

static const ep_field APPROACH_FIELDS[] = {
    EP_ENTITY_FIELD(path_params),
    DURATION_FIELD,
    EP_FIELD(path_params, target, "An entity or a body.", .required = true, EP_A_TARGET),
};
static const ep_schema APPROACH = EP_SCHEMA(path_params, APPROACH_FIELDS);

static cJSON *get_path(const ep_call *call)
{
    const path_params *params = call->params;
    ep_path *path = EP_NEW(ep_path);
    bool is_found = ep_world_preview_path(call->world, params->entity, params->duration, params->maneuvers,
                                          params->maneuver_count, path, call->error);
    cJSON *result = is_found ? ep_path_json(path) : NULL;
    free(path);
    return result;
}

static cJSON *get_approach(const ep_call *call)
{
    const path_params *params = call->params;
    ep_approach approach;
    if (!ep_world_get_approach(call->world, params->entity, params->target, params->duration, &approach, call->error)) {
        return NULL;
    }
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "time", approach.time);
    ep_json_set_number(result, "distance", approach.distance);
    ep_json_set_number(result, "speed", approach.speed);
    ep_json_set_number(result, "searched_until", approach.searched_until);
    ep_json_set(result, "complete", cJSON_CreateBool(approach.is_complete));
    return result;
}

static cJSON *plan(const ep_call *call)
{
    ep_plan_request *request = call->params;
    request->kind = (ep_plan_kind)(call->type->params - ep_plan_schemas);
    ep_plan made;
    ep_id id;
    bool is_planned = ep_world_find_entity(call->world, request->entity, &id, call->error) &&
                      ep_world_plan(call->world, request, &made, call->error);
    return is_planned ? ep_plan_json(&made, id) : NULL;
}

const ep_server_method ep_planning_methods[] = {
    {.name = "path.get",
     .help = "Returns the `segments` of an entity's path through its queued burns and future spheres.",
     .access = EP_ACCESS_ANYONE,
     .params = &PATH,
     .answer = get_path,
     .is_costly = true},
    {.name = "path.approach",
     .help = "Returns the `time`, `distance` and `speed` of the closest approach, `searched_until`, and whether the "
             "search was `complete`.",
     .access = EP_ACCESS_ANYONE,
     .params = &APPROACH,
     .answer = get_approach,
     .is_costly = true},
    {.name = "plan.circularize",
     .help = "Plans one burn into a circular orbit.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_plan_schemas[EP_PLAN_CIRCULARIZE],
     .answer = plan,
     .is_costly = true},
    {.name = "plan.hohmann",
     .help = "Plans half an ellipse to another orbit, waiting for the window if there is a target.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_plan_schemas[EP_PLAN_HOHMANN],
     .answer = plan,
     .is_costly = true},
    {.name = "plan.plane_change",
     .help = "Plans one burn that turns the orbit where that is cheapest.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_plan_schemas[EP_PLAN_PLANE_CHANGE],
     .answer = plan,
     .is_costly = true},
    {.name = "plan.intercept",
     .help = "Plans the cheapest Lambert transfer with that flight time, of any number of revolutions.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_plan_schemas[EP_PLAN_INTERCEPT],
     .answer = plan,
     .is_costly = true},
    {.name = "plan.match_velocity",
     .help = "Plans one burn that takes the target's velocity.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_plan_schemas[EP_PLAN_MATCH_VELOCITY],
     .answer = plan,
     .is_costly = true},
    {.name = "plan.transfer",
     .help = "Plans the burns to a circular orbit around any body of the system, from its best window.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_plan_schemas[EP_PLAN_TRANSFER],
     .answer = ep_answer_transfer,
     .is_costly = true},
    {.name = "plan.porkchop",
     .help = "Returns `departure_times`, `flight_times`, and a transfer's estimated `delta_v` for each pair of them.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_porkchop_schema,
     .answer = ep_answer_porkchop,
     .is_costly = true},
    {0},
};
