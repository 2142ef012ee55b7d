// The definition that a client is sent, for its terrain and for its prediction. No world file's reader has seen it.
#include <math.h>
#include <string.h>

#include "epicycle/terrain.h"
#include "proto/client/definition.h"
#include "proto/json/value.h"
#include "sim/math/vector.h"
#include "tests/fuzz/target.h"

static bool sample_terrain(const char *definition)
{
    static const ep_vec3 DIRECTIONS[] = {{1, 0, 0}, {0, -1, 0}, {0.9, 0.1, -0.2}};
    ep_error error;
    ep_terrain_point points[EP_COUNT(DIRECTIONS)];
    ep_terrain_sampler *sampler = ep_terrain_sampler_create(definition, &error);
    bool is_sampled =
        sampler != NULL && ep_terrain_sampler_get(sampler, "B", DIRECTIONS, points, EP_COUNT(points), &error);
    if (!is_sampled) {
        insist_on_explanation(&error);
    }
    for (size_t i = 0; is_sampled && i < EP_COUNT(points); i++) {
        INSIST(isfinite(points[i].height) && fabs(ep_length(points[i].normal) - 1) < 1e-6, "the ground is no surface");
    }
    ep_terrain_sampler_destroy(sampler);
    return is_sampled;
}

static bool create_world(const char *definition)
{
    ep_error error;
    cJSON *json = ep_json_parse(definition, strlen(definition), &error);
    ep_world *world = json != NULL ? ep_world_of_definition(json, &error) : NULL;
    cJSON_Delete(json);
    if (world == NULL) {
        insist_on_explanation(&error);
        return false;
    }
    insist_on_health(world);
    ep_world_destroy(world);
    return true;
}

static bool run(ep_reader input)
{
    char *definition = text_of(input);
    bool is_sampled = sample_terrain(definition);
    bool is_created = create_world(definition);
    free(definition);
    return is_sampled && is_created;
}

#define SYSTEMS                                                                                                        \
    "'systems':[{'id':'A','gm':4e14,'radius':6e6,'bodies':[{'name':'B','gm':5e12,'radius':2e6,'relief':900,"           \
    "'sea_level':9,'orbit':{'periapsis':4e8},'pads':[{'name':'P','latitude_deg':6,'longitude_deg':12,'radius':90}]}]}" \
    "]"

static void sow(seed_taker *take, void *context)
{
    static const char *const SEEDS[] = {
        "{'tick_hz':60,'seed':'a','generator':1," SYSTEMS ",'players':{'sensor_range':9}}",
        "{" SYSTEMS ",'classes':[{'name':'rock','kind':'prop','points':[[1,1,1],[1,-1,-1],[-1,1,-1],[-1,-1,1]]},"
        "{'name':'tower','kind':'structure','size':[10,20,10],'zones':[{'name':'near','radius':500}],'interior':{"
        "'colliders':[{'vertices':[[-5,0,-5],[5,0,-5],[0,0,5],[0,3,0]],'triangles':[[0,2,1],[0,1,3]]},"
        "{'points':[[0,0,0],[1,0,0],[0,1,0],[0,0,1]],'copies':3}],'seats':[{'name':'s','position':[0,0,0]}],"
        "'parts':[{'name':'lift','colliders':[{'size':[3,0.2,3]}],'speed':2,'stops':[{'name':'down'},"
        "{'name':'up','position':[0,5,0],'rotation_deg':[0,90,0]}]}]},"
        "'weapons':[{'name':'gun','speed':900,'range':5000,'arc_deg':30,'seat':'s','part':'lift'}]}]}",
    };
    for (size_t i = 0; i < EP_COUNT(SEEDS); i++) {
        sow_json(SEEDS[i], take, context);
    }
}

const fuzz_target definition_target = {"definition", run, sow};
