// The methods that ask about the future.
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "sim/plan/plan_schemas.h"
#include "sim/universe/schemas.h"

typedef struct path_params {
    const char *entity;
    double duration;
    const char *target;
} path_params;

static const ep_field FIELDS[] = {
    EP_ENTITY_FIELD(path_params),
    EP_FIELD(path_params, duration, "Seconds to look ahead. By default, until one orbit after the last thing happens.",
             .max = EP_MAX_TIME),
    EP_FIELD(path_params, target, "An entity or a body.", .required = true, EP_A_TARGET),
};
static const ep_schema PATH = {sizeof(path_params), FIELDS, 2};
static const ep_schema APPROACH = EP_SCHEMA(path_params, FIELDS);

static cJSON *get_path(const ep_call *call)
{
    const path_params *params = call->params;
    ep_path *path = EP_NEW(ep_path);
    bool is_found = ep_world_get_path(call->world, params->entity, params->duration, path, call->error);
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
    {"path.get", "Returns the `segments` of an entity's path through its queued burns and future spheres.",
     EP_ACCESS_ANYONE, &PATH, get_path, true},
    {"path.approach", "Returns the `time`, `distance` and `speed` of the closest approach, and `searched_until`.",
     EP_ACCESS_ANYONE, &APPROACH, get_approach, true},
    {"plan.circularize", "Plans one burn into a circular orbit.", EP_ACCESS_ANYONE,
     &ep_plan_schemas[EP_PLAN_CIRCULARIZE], plan, true},
    {"plan.hohmann", "Plans half an ellipse to another orbit, waiting for the window if there is a target.",
     EP_ACCESS_ANYONE, &ep_plan_schemas[EP_PLAN_HOHMANN], plan, true},
    {"plan.plane_change", "Plans one burn at the cheaper node.", EP_ACCESS_ANYONE,
     &ep_plan_schemas[EP_PLAN_PLANE_CHANGE], plan, true},
    {"plan.intercept", "Plans a Lambert transfer of less than one revolution.", EP_ACCESS_ANYONE,
     &ep_plan_schemas[EP_PLAN_INTERCEPT], plan, true},
    {"plan.match_velocity", "Plans one burn that takes the target's velocity.", EP_ACCESS_ANYONE,
     &ep_plan_schemas[EP_PLAN_MATCH_VELOCITY], plan, true},
    {0},
};
