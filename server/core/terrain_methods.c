// The methods that ask about the ground.
#include "server/core/methods.h"
#include "sim/universe/schemas.h"
#include "sim/universe/terrain.h"

typedef struct terrain_params {
    const char *body;
    double latitude_deg, longitude_deg;
    double spacing;
    int side;
    bool brief;
} terrain_params;

static const ep_field FIELDS[] = {
    EP_FIELD(terrain_params, body, "A planet or a moon.", .required = true, EP_ANY_REFERENCE),
    EP_FIELD(terrain_params, latitude_deg, "North is positive.", EP_PLUS_OR_MINUS(90)),
    EP_FIELD(terrain_params, longitude_deg, "East is positive.", EP_PLUS_OR_MINUS(360)),
    EP_FIELD(terrain_params, spacing, "Metres between samples, on the plane that touches the radius at the centre.",
             .required = true, .min = 1e-3, .max = 1e9),
    EP_FIELD(terrain_params, side, "Samples along each side, 33 by default.", .min = 1, .max = EP_MAX_PATCH_SIDE),
    EP_FIELD(terrain_params, brief, "Leave out the normals and positions, which are most of its size."),
};
static const ep_schema POINT = {sizeof(terrain_params), FIELDS, 3};
static const ep_schema PATCH = EP_SCHEMA(terrain_params, FIELDS);

/// The ground on a square grid, in rows from north to south, each from west to east.
typedef struct grid {
    size_t count;
    double radius;
    ep_vec3 *directions;
    ep_ground *grounds;
} grid;

/// Free both arrays either way.
static bool survey(const ep_call *call, int side, grid *out)
{
    const terrain_params *params = call->params;
    size_t count = (size_t)side * (size_t)side;
    *out = (grid){count, 0, ep_allocate(count * sizeof(ep_vec3)), ep_allocate(count * sizeof(ep_ground))};
    ep_vec3 up = ep_direction_at_deg(params->latitude_deg, params->longitude_deg);
    ep_vec3 east = ep_direction_at_deg(0, params->longitude_deg + 90);
    if (!ep_world_get_ground(call->world, params->body, &up, out->grounds, 1, call->error)) {
        return false;
    }
    out->radius = out->grounds[0].radius;
    double step = params->spacing / out->radius;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            ep_vec3 offset = ep_combine(east, column - (side - 1) / 2.0, ep_cross(east, up), row - (side - 1) / 2.0);
            out->directions[row * side + column] = ep_unit(ep_add_scaled(up, offset, step));
        }
    }
    return ep_world_get_ground(call->world, params->body, out->directions, out->grounds, count, call->error);
}

static cJSON *position_json(const grid *samples, size_t index)
{
    return ep_json_vector(ep_scale(samples->directions[index], samples->radius + samples->grounds[index].height));
}

static cJSON *point_json(const grid *samples)
{
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "height", samples->grounds[0].height);
    ep_json_set_number(result, "depth", samples->grounds[0].depth);
    ep_json_set(result, "normal", ep_json_vector(samples->grounds[0].normal));
    ep_json_set(result, "position", position_json(samples, 0));
    return result;
}

static cJSON *patch_json(const grid *samples, bool is_brief)
{
    cJSON *result = cJSON_CreateObject();
    cJSON *heights = ep_json_set(result, "heights", cJSON_CreateArray());
    cJSON *depths = ep_json_set(result, "depths", cJSON_CreateArray());
    for (size_t i = 0; i < samples->count; i++) {
        cJSON_AddItemToArray(heights, ep_json_number(samples->grounds[i].height));
        cJSON_AddItemToArray(depths, ep_json_number(samples->grounds[i].depth));
    }
    if (is_brief) {
        return result;
    }
    cJSON *normals = ep_json_set(result, "normals", cJSON_CreateArray());
    cJSON *positions = ep_json_set(result, "positions", cJSON_CreateArray());
    for (size_t i = 0; i < samples->count; i++) {
        cJSON_AddItemToArray(normals, ep_json_vector(samples->grounds[i].normal));
        cJSON_AddItemToArray(positions, position_json(samples, i));
    }
    return result;
}

static cJSON *get_terrain(const ep_call *call)
{
    const terrain_params *params = call->params;
    bool is_patch = call->type->params == &PATCH;
    grid samples;
    bool is_found = survey(call, !is_patch ? 1 : params->side > 0 ? params->side : 33, &samples);
    cJSON *result = !is_found ? NULL : is_patch ? patch_json(&samples, params->brief) : point_json(&samples);
    free(samples.directions);
    free(samples.grounds);
    return result;
}

const ep_query_type ep_terrain_methods[] = {
    {"terrain.get",
     "Returns the `height` of the ground or the sea over the radius, the sea's `depth`, and the `normal` and "
     "`position` in the body's fixed frame.",
     EP_ACCESS_ANYONE, &POINT, get_terrain},
    {"terrain.patch",
     "Returns `heights`, `depths`, `normals` and `positions` on a square grid: rows from north to south, "
     "each from west to east.",
     EP_ACCESS_ANYONE, &PATCH, get_terrain, true},
    {0},
};
