// The methods that ask about the ground.
#include "server/rpc/methods.h"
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
    EP_FIELD(terrain_params, body, "A planet or a moon.", .required = true, EP_A_BODY),
    EP_FIELD(terrain_params, latitude_deg, "North is positive.", EP_PLUS_OR_MINUS(90)),
    EP_FIELD(terrain_params, longitude_deg, "East is positive.", EP_PLUS_OR_MINUS(360)),
    EP_FIELD(terrain_params, spacing, "Metres between samples, on the plane that touches the radius at the centre.",
             .required = true, .min = 1e-3, .max = 1e9),
    EP_FIELD(terrain_params, side, "Samples along each side, 33 by default.", .min = 1, .max = EP_MAX_PATCH_SIDE),
    EP_FIELD(terrain_params, brief, "Leave out the normals and positions, which are most of its size."),
};
static const ep_schema POINT = {.size = sizeof(terrain_params), .fields = FIELDS, .field_count = 3};
static const ep_schema PATCH = EP_SCHEMA(terrain_params, FIELDS);

enum {
    SAMPLES_A_STEP = 128
};

/// The ground on a square grid, in rows from north to south, each from west to east.
typedef struct grid {
    ep_job job;
    const char *body;
    size_t count, sampled;
    double radius;
    ep_vec3 *directions;
    ep_ground *grounds;
    size_t lists, written; ///< How many of `LISTS` it has, and how many items of them all are written.
} grid;

static cJSON *height_json(const grid *samples, size_t index)
{
    return ep_json_number(samples->grounds[index].height);
}

static cJSON *depth_json(const grid *samples, size_t index)
{
    return ep_json_number(samples->grounds[index].depth);
}

static cJSON *normal_json(const grid *samples, size_t index)
{
    return ep_json_vector(samples->grounds[index].normal);
}

static cJSON *position_json(const grid *samples, size_t index)
{
    return ep_json_vector(ep_scale(samples->directions[index], samples->radius + samples->grounds[index].height));
}

static const struct {
    const char *opening;
    cJSON *(*item)(const grid *samples, size_t index);
} LISTS[] = {
    {"{\"heights\":[", height_json},
    {"],\"depths\":[", depth_json},
    {"],\"normals\":[", normal_json},
    {"],\"positions\":[", position_json},
};

static ep_job_status write_patch(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    grid *samples = (grid *)job;
    if (samples->sampled < samples->count) {
        size_t first = samples->sampled;
        samples->sampled = samples->count - first > SAMPLES_A_STEP ? first + SAMPLES_A_STEP : samples->count;
        bool is_found = ep_world_get_ground(world, samples->body, samples->directions + first, samples->grounds + first,
                                            samples->sampled - first, error);
        return is_found ? EP_JOB_GOING_ON : EP_JOB_FAILED;
    }
    for (int i = 0; i < SAMPLES_A_STEP; i++, samples->written++) {
        size_t list = samples->written / samples->count;
        size_t index = samples->written % samples->count;
        if (list == samples->lists) {
            ep_json_append(out, "]}", NULL);
            return EP_JOB_DONE;
        }
        ep_json_append(out, index == 0 ? LISTS[list].opening : ",", LISTS[list].item(samples, index));
    }
    return EP_JOB_GOING_ON;
}

/// A grid with its directions, and nothing sampled yet. NULL if the body has no ground.
static grid *lay_out(const ep_call *call, int side)
{
    const terrain_params *params = call->params;
    ep_vec3 up = ep_direction_at_deg(params->latitude_deg, params->longitude_deg);
    ep_vec3 east = ep_direction_at_deg(0, params->longitude_deg + 90);
    ep_ground centre;
    if (!ep_world_get_ground(call->world, params->body, &up, &centre, 1, call->error)) {
        return NULL;
    }
    grid *samples = ep_job_create(sizeof *samples, write_patch);
    samples->body = ep_job_keep_text(&samples->job, params->body);
    samples->count = (size_t)side * (size_t)side;
    samples->radius = centre.radius;
    samples->directions = ep_job_allocate(&samples->job, samples->count * sizeof(ep_vec3));
    samples->grounds = ep_job_allocate(&samples->job, samples->count * sizeof(ep_ground));
    double step = params->spacing / centre.radius;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            ep_vec3 offset = ep_combine(east, column - (side - 1) / 2.0, ep_cross(east, up), row - (side - 1) / 2.0);
            samples->directions[row * side + column] = ep_unit(ep_add_scaled(up, offset, step));
        }
    }
    return samples;
}

static cJSON *get_point(const ep_call *call)
{
    grid *samples = lay_out(call, 1);
    cJSON *result = NULL;
    if (samples != NULL &&
        ep_world_get_ground(call->world, samples->body, samples->directions, samples->grounds, 1, call->error)) {
        result = cJSON_CreateObject();
        ep_json_set(result, "height", height_json(samples, 0));
        ep_json_set(result, "depth", depth_json(samples, 0));
        ep_json_set(result, "normal", normal_json(samples, 0));
        ep_json_set(result, "position", position_json(samples, 0));
    }
    ep_job_free((ep_job *)samples);
    return result;
}

static cJSON *get_patch(const ep_call *call)
{
    const terrain_params *params = call->params;
    grid *samples = lay_out(call, params->side > 0 ? params->side : 33);
    if (samples != NULL) {
        samples->lists = params->brief ? 2 : EP_COUNT(LISTS);
        *call->job = &samples->job;
    }
    return NULL;
}

const ep_server_method ep_terrain_methods[] = {
    {.name = "terrain.get",
     .help = "Returns the `height` of the ground or the sea over the radius, the sea's `depth`, and the `normal` and "
             "`position` in the body's fixed frame.",
     .access = EP_ACCESS_ANYONE,
     .params = &POINT,
     .answer = get_point},
    {.name = "terrain.patch",
     .help = "Returns `heights`, `depths`, `normals` and `positions` on a square grid: rows from north to south, "
             "each from west to east.",
     .access = EP_ACCESS_ANYONE,
     .params = &PATCH,
     .answer = get_patch,
     .is_costly = true},
    {0},
};
