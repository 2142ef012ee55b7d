// The methods that ask what is in a place: along a ray, or within a radius.
#include "server/rpc/call.h"
#include "server/rpc/methods.h"
#include "sim/base/error.h"
#include "sim/query/rewind.h"
#include "sim/universe/schemas.h"

enum {
    DEFAULT_NEIGHBOURS = 100
};

typedef struct ray_params {
    ep_ray_query ray;
    const double *time;
} ray_params;

static const ep_field RAY_FIELDS[] = {
    EP_FIELD_AS("frame", ray_params, ray.frame, "By default only what is in it can be hit, with its ground or walls.",
                .required = true, EP_A_FRAME),
    EP_FIELD_AS("origin", ray_params, ray.origin, "In the frame.", EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD_AS("direction", ray_params, ray.direction, "Of any length.", .required = true,
                EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD_AS("range", ray_params, ray.range, "100 by default.", .min = 1e-3, .max = EP_MAX_RAY),
    EP_FIELD_AS("ignore", ray_params, ray.ignore, "An entity to pass through.", EP_AN_ENTITY),
    EP_FIELD_AS("through_frames", ray_params, ray.through_frames, "Hit whatever is in the way, in any frame."),
    EP_FIELD(ray_params, time,
             "Cast through frames as things were at this recent world time. The result has the `time` that was used.",
             EP_PLUS_OR_MINUS(EP_MAX_TIME)),
};
static const ep_schema RAY = EP_SCHEMA(ray_params, RAY_FIELDS);

static bool cast_at(const ep_call *call, const ep_ray_query *ray, double *time, ep_ray_hit *hit)
{
    // A script's call has a context of its own, since what it sees must follow from the saved state alone.
    if (call->context->scripting == NULL) {
        return EP_INVALID(call->error, "time", "neither a script nor a replay has past poses");
    }
    return ep_cast_past_ray(&call->context->poses, call->world, ray, time, hit, call->error);
}

static cJSON *cast_ray(const ep_call *call)
{
    ray_params *params = call->params;
    double time = params->time != NULL ? *params->time : 0;
    ep_ray_hit hit;
    params->ray.viewer = ep_viewer_of(call->session);
    if (!(params->time != NULL ? cast_at(call, &params->ray, &time, &hit)
                               : ep_world_cast_ray(call->world, &params->ray, &hit, call->error))) {
        return NULL;
    }
    cJSON *result = cJSON_CreateObject();
    ep_json_set(result, "hit", cJSON_CreateBool(hit.is_hit));
    if (hit.is_hit) {
        ep_json_set(result, "entity", hit.entity != 0 ? ep_json_id(hit.entity) : cJSON_CreateNull());
        ep_json_set_number(result, "distance", hit.distance);
        ep_json_set(result, "position", ep_json_vector(hit.position));
        ep_json_set(result, "normal", ep_json_vector(hit.normal));
    }
    if (params->time != NULL) {
        ep_json_set_number(result, "time", time);
    }
    return result;
}

typedef struct near_params {
    ep_near_query query;
    int limit;
} near_params;

static const ep_field NEAR_FIELDS[] = {
    EP_FIELD_AS("frame", near_params, query.frame, "The frame of the positions.", EP_A_FRAME),
    EP_FIELD_AS("entity", near_params, query.entity, "In place of a frame: positions are in this one's own axes.",
                EP_AN_ENTITY),
    EP_FIELD_AS("position", near_params, query.position, "The middle of the search.",
                EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD_AS("radius", near_params, query.radius, "Within which their centres are. At most 100 km.",
                .required = true, .min = 1e-3, .max = EP_MAX_NEAR_RADIUS),
    EP_FIELD(near_params, limit, "100 by default.", .min = 1, .max = EP_MAX_NEIGHBOURS_LISTED),
};
static const ep_schema NEAR = EP_SCHEMA(near_params, NEAR_FIELDS);

static cJSON *list_near(const ep_call *call)
{
    near_params *params = call->params;
    size_t count = params->limit > 0 ? (size_t)params->limit : DEFAULT_NEIGHBOURS;
    ep_neighbour *found = ep_allocate(count * sizeof *found);
    cJSON *result = NULL;
    params->query.viewer = ep_viewer_of(call->session);
    if (ep_world_entities_near(call->world, &params->query, found, &count, call->error)) {
        result = cJSON_CreateObject();
        cJSON *list = ep_json_set(result, "entities", cJSON_CreateArray());
        for (size_t i = 0; i < count; i++) {
            cJSON *item = cJSON_CreateObject();
            ep_json_set(item, "id", ep_json_id(found[i].id));
            ep_json_set_number(item, "distance", found[i].distance);
            ep_json_set(item, "position", ep_json_vector(found[i].position));
            cJSON_AddItemToArray(list, item);
        }
    }
    free(found);
    return result;
}

const ep_server_method ep_spatial_methods[] = {
    {.name = "ray.cast",
     .help = "Returns whether there is a `hit`, and its `distance`, `position`, `normal` and `entity`, which is null "
             "for the ground.",
     .access = EP_ACCESS_ANYONE,
     .params = &RAY,
     .answer = cast_ray},
    {.name = "entity.near",
     .help = "Returns the `entities` within a radius, in any frame and the nearest first, each with its `id`, "
             "`distance` and `position`.",
     .access = EP_ACCESS_ANYONE,
     .params = &NEAR,
     .answer = list_near},
    {0},
};
