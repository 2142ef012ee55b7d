#include "epicycle/terrain.h"

#include "epicycle/query.h"
#include "proto/client/definition.h"
#include "proto/json/value.h"
#include "sim/math/vector.h"

#include <string.h>

enum {
    BATCH = 128
};

struct ep_terrain_sampler {
    ep_world *world; ///< With no entity in it.
};

ep_terrain_sampler *ep_terrain_sampler_create(const char *definition, ep_error *error)
{
    // These shape no ground, and a class's meshes take long to build.
    static const char *const UNUSED[] = {"classes", "players", "script", "commands"};
    cJSON *json = ep_json_parse(definition, strlen(definition), error);
    if (json == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < EP_COUNT(UNUSED); i++) {
        cJSON_Delete(cJSON_DetachItemViaPointer(json, ep_json_get(json, UNUSED[i])));
    }
    ep_world *world = ep_world_of_definition(json, error);
    cJSON_Delete(json);
    if (world == NULL) {
        return NULL;
    }
    ep_terrain_sampler *sampler = EP_NEW(ep_terrain_sampler);
    sampler->world = world;
    return sampler;
}

void ep_terrain_sampler_destroy(ep_terrain_sampler *sampler)
{
    if (sampler != NULL) {
        ep_world_destroy(sampler->world);
        free(sampler);
    }
}

bool ep_terrain_sampler_get(ep_terrain_sampler *sampler, const char *body, const ep_vec3 *directions,
                            ep_terrain_point *points, size_t count, ep_error *error)
{
    ep_ground grounds[BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = count - first < BATCH ? count - first : BATCH;
        if (!ep_world_get_ground(sampler->world, body, directions + first, grounds, size, error)) {
            return false;
        }
        for (size_t i = 0; i < size; i++) {
            points[first + i] = (ep_terrain_point){
                .height = grounds[i].height,
                .depth = grounds[i].depth,
                .normal = grounds[i].normal,
                .position = ep_scale(ep_unit(directions[first + i]), grounds[i].radius + grounds[i].height)};
        }
    }
    return true;
}
